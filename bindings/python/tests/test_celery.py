"""The Celery example, with prefork workers on a real Redis."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess

import pytest

from deliveries import running, serving
from support import AGENT, CONVERSATION

ANSWER = "Order **88** is two days late. Sorry about that."


@pytest.fixture
def broker(tmp_path):
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs `redis-server`")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as redis:
        try:
            assert any("Ready to accept" in line for line in redis.stdout)
            yield {"REDIS_URL": f"redis://127.0.0.1:{port}"}
        finally:
            redis.kill()


@contextlib.contextmanager
def worker(name, environment):
    arguments = [
        "--app=celery_app:queue",
        "worker",
        "--pool=prefork",
        "--concurrency=1",
        f"--hostname={name}",
    ]
    quiet = ["--without-mingle", "--without-gossip", "--loglevel=info"]
    with running(
        "celery", *arguments, *quiet, environment=environment, stderr=subprocess.PIPE, text=True
    ) as it:
        yield it


def test_killing_one_of_two_workers_in_mid_turn_loses_and_doubles_nothing(broker, novu):
    environment = broker | novu.environment
    with (
        serving(novu, "gunicorn", "serve_celery:app", environment=broker) as (_, port),
        worker("one", environment) as one,
        worker("other", environment) as other,
    ):
        for each in (one, other):
            assert any("ready." in line for line in each.stderr)
        novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu"})
        # The turn's first request is its typing. The second posts the start of the answer, and hangs.
        novu.inject("stall")
        novu.inject("hangAfterApplying")
        action = {"type": "say", "text": "Where is order 88?"}
        delivery = novu.control("POST", f"/conversations/{CONVERSATION}/actions", action)
        novu.requests(wait_for=1)
        novu.control("POST", "/faults/release")
        novu.requests(wait_for=2)

        (busy,), _, _ = select.select([one.stderr, other.stderr], [], [])
        assert "received" in busy.readline()
        os.killpg((one if busy is one.stderr else other).pid, signal.SIGKILL)

        novu.control("GET", f"/deliveries/{delivery['id']}/wait?timeoutMs=60000")
        assert novu.texts() == [action["text"], ANSWER, None]
        assert [each["type"] for each in novu.conversation()["history"]].count("runStart") == 2
        assert '"type": "message"' in json.dumps(novu.bodies()[1])

        novu.act("click", target="wait")
        assert (novu.texts()[-1], novu.conversation()["status"]) == (
            "Thank you for your patience.",
            "resolved",
        )
