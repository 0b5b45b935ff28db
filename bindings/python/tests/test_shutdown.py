"""When a server stops with a turn open, its user and its log are told. A stalled sender stops nothing."""

import os
import socket
import subprocess
import threading

import pytest

from deliveries import PATIENCE, event, post, serving
from novu_agents import Agent, Bridge
from support import AGENT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")
NOTICE = "The agent could not finish that. Please try again."


@pytest.mark.parametrize(
    ("server", "app", "flags", "is_told_to_stop"),
    [
        ("gunicorn", "wsgi", ["--graceful-timeout=4"], True),
        ("gunicorn", "wsgi", ["--graceful-timeout=4", "--threads=8"], True),
        ("gunicorn", "wsgi", ["--timeout=6", "--max-requests=1"], False),
        ("uvicorn", "asgi", ["--timeout-graceful-shutdown=1"], True),
        ("uvicorn", "fastapi", ["--timeout-graceful-shutdown=1"], True),
    ],
)
def test_a_turn_that_outlasts_the_servers_limit_is_named_and_its_user_told(
    server, app, flags, is_told_to_stop, novu
):
    with serving(novu, server, f"charging_app:{app}", *flags, stderr=subprocess.PIPE, text=True) as (
        process,
        port,
    ):
        assert post(port, event(novu, "stuck", deliveryId="the-open-one")) == 200
        novu.requests(3)
        if is_told_to_stop:
            process.terminate()
        assert "the-open-one" in next(line for line in process.stderr if "cut off 1 turns" in line)
    assert novu.texts() == ["Charged", NOTICE]


@pytest.mark.parametrize(
    ("server", "app"), [("gunicorn", "serve_flask:app"), ("uvicorn", "serve_fastapi:app")]
)
def test_an_unsigned_body_that_stalls_is_refused_at_once(server, app, novu):
    with (
        serving(novu, server, app) as (_, port),
        socket.create_connection(("127.0.0.1", port), PATIENCE) as sender,
    ):
        sender.sendall(b"POST /api/novu HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n{")
        assert sender.recv(12) == b"HTTP/1.1 401"


def test_plain_handlers_share_256_threads(novu, caplog):
    agent, started, gate, threads = Agent(AGENT), threading.Semaphore(0), threading.Event(), set()

    @agent.on_message
    def answer(ctx):
        threads.add(threading.current_thread())
        started.release()
        gate.wait(PATIENCE)

    bridge, is_full = Bridge([agent], **novu.options), threading.Event()
    caplog.handler.addFilter(lambda record: "wait for a thread" not in record.msg or not is_full.set())
    for number in range(257):
        bridge.handle(event(novu, conversationId=f"{number:024x}", eventsUrl=None))
    assert all(started.acquire(timeout=PATIENCE) for _ in range(256))
    assert is_full.wait(PATIENCE)
    gate.set()
    assert bridge.close() == []
    assert started.acquire(blocking=False)
    assert len(threads) == 256
