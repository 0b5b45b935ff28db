"""AWS Lambda, and the other hosts that freeze a process after its response."""

import base64
import contextlib
import json
import queue
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from deliveries import PATIENCE, event, running
from novu_agents import Agent, Bridge
from support import AGENT


def version_1(request):
    return {
        "httpMethod": request.method,
        "queryStringParameters": {"action": "agent-event"},
        "headers": request.headers,
        "body": request.body.decode(),
        "isBase64Encoded": False,
    }


def version_2(request):
    """A function URL's events have this form too."""
    return {
        "version": "2.0",
        "requestContext": {"http": {"method": request.method}},
        "rawQueryString": request.query,
        "headers": {name.lower(): value for name, value in request.headers.items()},
        "body": base64.b64encode(request.body).decode(),
        "isBase64Encoded": True,
    }


@contextlib.contextmanager
def runtime_api():
    """Yields the address that AWS's runtime client polls, and a function that invokes it."""
    events, results = queue.Queue(), queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (body := events.get()) is None:
                return
            self.send_response(200)
            self.send_header("Lambda-Runtime-Aws-Request-Id", "1")
            self.send_header("Lambda-Runtime-Deadline-Ms", str(round((time.time() + PATIENCE) * 1000)))
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_POST(self):
            results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(202)
            self.end_headers()

        def log_message(self, *_):
            pass

    def invoke(event):
        events.put(json.dumps(event).encode())
        return results.get(timeout=PATIENCE)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}", invoke
        finally:
            events.put(None)
            server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="AWS's runtime client is for Linux")
def test_the_example_has_answered_by_the_time_that_lambda_freezes_it(novu):
    with runtime_api() as (address, invoke):
        environment = novu.environment | {"AWS_LAMBDA_RUNTIME_API": address}
        with running("awslambdaric", "serve_lambda.handler", environment=environment):
            for count, form in enumerate([version_1, version_2], 1):
                assert invoke(form(event(novu, "Grüße")))["statusCode"] == 200
                assert novu.texts() == ["Which order is it about?"] * count
            health = {"httpMethod": "GET", "queryStringParameters": {"action": "health-check"}}
            response = invoke(health | {"headers": None, "body": None})
            assert (response["statusCode"], json.loads(response["body"])["status"]) == (200, "ok")
            assert invoke(version_2(event(novu)) | {"headers": {}})["statusCode"] == 401
            assert "not an HTTP request" in invoke({"Records": []})["errorMessage"]


def test_a_turn_that_would_outlast_the_function_tells_its_user_and_the_next_one_runs(novu):
    agent, gate = Agent(AGENT), threading.Event()
    agent.on_message(lambda ctx: str(ctx.message.text == "quick" or gate.wait(PATIENCE)))
    handler = Bridge([agent], **novu.options).lambda_handler
    context = SimpleNamespace(get_remaining_time_in_millis=lambda: 300)
    assert handler(version_2(event(novu, "slow")), context)["statusCode"] == 200
    assert handler(version_2(event(novu, "quick")))["statusCode"] == 200
    gate.set()
    assert novu.texts() == ["The agent could not finish that. Please try again.", "True"]


def test_a_bridge_that_may_be_frozen_warns_once(novu, monkeypatch, caplog):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "helpdesk")
    agent = Agent(AGENT)
    agent.on_message(lambda ctx: "Answer")
    Bridge([agent], **novu.options).lambda_handler(version_1(event(novu)))
    Bridge([agent], finish_before_response=True, **novu.options).handle(event(novu))
    assert caplog.messages == []

    bridge = Bridge([agent], **novu.options)
    for _ in range(2):
        bridge.handle(event(novu))
    bridge.close()
    (warning,) = caplog.messages
    assert "AWS Lambda may freeze" in warning
    assert "`bridge.lambda_handler`" in warning
