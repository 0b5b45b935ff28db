"""Signed deliveries that the tests make themselves, and servers that host a bridge."""

import contextlib
import hashlib
import hmac
import http.client
import itertools
import json
import os
import socket
import subprocess
import sys
import time

from novu_agents import BridgeRequest
from support import AGENT, CONVERSATION, ROOT

PATIENCE = 60
_TEMPLATE = json.loads((ROOT / "tests/conformance/turns/return-string.json").read_bytes())["inbound"]
_serials = itertools.count()


def payload(novu, text="hello", **members):
    """A new `onMessage` in the emulator's conversation."""
    return {
        **json.loads(json.dumps(_TEMPLATE).replace("{{api}}", novu.url)),
        "agentId": AGENT,
        "conversationId": CONVERSATION,
        "deliveryId": f"delivery-{next(_serials)}",
        "message": _TEMPLATE["message"] | {"text": text},
        **members,
    }


def signed(key, body, *, seconds_ago=0):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    stamp = round((time.time() - seconds_ago) * 1000)
    digest = hmac.new(key.encode(), f"{stamp}.".encode() + body, hashlib.sha256).hexdigest()
    headers = {"Novu-Signature": f"t={stamp},v1={digest}", "Content-Type": "application/json"}
    return BridgeRequest(query="action=agent-event", headers=headers, body=body)


def event(novu, text="hello", **members):
    return signed(novu.key, payload(novu, text, **members))


def post(port, request, path="/api/novu"):
    """The status of the answer. No redirect is followed."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request(request.method, f"{path}?{request.query}", request.body, request.headers)
        response = connection.getresponse()
        response.read()
        return response.status


def get(port, path):
    """The JSON of one of the host's own pages."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        assert response.status == 200
        return json.load(response)


@contextlib.contextmanager
def running(*arguments, environment, **options):
    """`python -m …` in a process group of its own, which can import the examples and the tests' apps."""
    folders = os.pathsep.join([str(ROOT / "examples/python"), os.path.dirname(__file__)])
    environment = os.environ | environment | {"PYTHONPATH": folders}
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, env=environment, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, 9)


@contextlib.contextmanager
def serving(novu, server, app, *flags, environment=None, **options):
    """Yields the server's process and its port, which takes connections from the start."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, descriptor = listener.getsockname()[1], listener.fileno()
        address = {
            "uvicorn": ["--fd", str(descriptor)],
            "gunicorn": ["--bind", f"fd://{descriptor}", "--no-control-socket"],
            "hypercorn": ["--bind", f"fd://{descriptor}"],
        }[server]
        environment = novu.environment | (environment or {})
        options |= {"environment": environment, "pass_fds": [descriptor]}
        with running(server, *address, *flags, app, **options) as process:
            listener.close()
            yield process, port
