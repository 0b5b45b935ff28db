"""The bridge inside real web servers, and the examples that mount it."""

import json
import os
import signal
import subprocess

import pytest
import trio

from deliveries import PATIENCE, event, post, serving
from novu_agents import AsyncClient, BridgeRequest
from support import AGENT, HELLO, finish, start_script

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
EXAMPLES = [
    ("uvicorn", "serve_fastapi:app"),
    ("gunicorn", "serve_flask:app"),
    ("gunicorn", "serve_django:app"),
]
GATED = [
    ("uvicorn", "gated_app:asgi"),
    ("uvicorn", "gated_app:fastapi"),
    ("uvicorn", "gated_app:with_lifespan"),
    ("gunicorn", "gated_app:wsgi"),
]


@pytest.mark.parametrize(("server", "app"), EXAMPLES)
def test_the_support_agent_holds_its_conversation(server, app, novu):
    with serving(novu, server, app) as (_, port):
        health = BridgeRequest(method="GET", query="action=health-check", headers={})
        assert [post(port, health, path) for path in ("/api/novu", "/api/novu/")] == [200, 200]

        novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu"})
        novu.act("say", text="Where is order 88?")
        novu.control("PUT", f"/agents/{AGENT}/bridge", {"url": f"http://127.0.0.1:{port}/api/novu/"})
        novu.act("click", target="refund")
        novu.act("approve")

        conversation = novu.conversation()
        history = {entry["type"]: entry for entry in conversation["history"]}
        assert novu.texts()[1] == "Order **88** is two days late. Sorry about that."
        assert novu.texts()[-1] == "Refunded."
        assert {"type": "channel.typing", "state": "on", "status": "Looking it up"} in novu.events()
        assert history["toolApprovalRequest"]["input"] == {"order": "88"}
        assert history["toolResult"]["toolCallId"] == "refund-88"
        assert history["resolve"]["summary"] == "Refunded order 88"
        assert (conversation["status"], conversation["dropped"]) == ("resolved", [])

        entry = {"role": "subscriber", "type": "message", "content": "x" * 3_000_000, "createdAt": ""}
        assert post(port, event(novu, history=[entry])) == 200
        assert post(port, BridgeRequest(headers={"Content-Length": str(64 * 1024 * 1024 + 1)})) == 413


@pytest.mark.parametrize(("server", "app"), GATED)
def test_sigterm_loses_no_acknowledged_turn(server, app, novu):
    with serving(novu, server, app, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as (
        process,
        port,
    ):
        assert [post(port, event(novu, str(number))) for number in range(20)] == [200] * 20
        process.send_signal(signal.SIGTERM)
        next(line for line in process.stderr if "Shutting down" in line or "Worker exiting" in line)
        assert novu.texts() == []
        process.communicate(timeout=PATIENCE)
    assert novu.texts() == [str(number) for number in range(20)]


@pytest.mark.parametrize(("server", "app"), GATED[1:])
def test_with_finish_before_response_a_host_may_freeze_at_the_response(server, app, novu):
    with serving(novu, server, app, environment={"FINISH_FIRST": "1"}, stdin=subprocess.DEVNULL) as (
        process,
        port,
    ):
        assert post(port, event(novu, "in time")) == 200
        os.killpg(process.pid, signal.SIGKILL)
    assert novu.texts() == ["in time"]


def test_with_the_lifespan_open_turns_do_not_count_against_the_servers_limit(novu):
    app = "gated_app:with_lifespan"
    ids = novu.control("POST", "/conversations/many", {"count": 15, "conversation": {"platform": "slack"}})[
        "ids"
    ]
    with serving(novu, "uvicorn", app, "--limit-concurrency=10", stdin=subprocess.PIPE) as (process, port):
        assert [post(port, event(novu, conversationId=id)) for id in ids] == [200] * 15
        process.terminate()
        process.communicate(timeout=PATIENCE)
    assert [len(novu.control("GET", f"/conversations/{id}")["messages"]) for id in ids] == [1] * 15


def test_under_trio_the_first_error_says_what_is_supported(novu):
    options = {"stderr": subprocess.PIPE, "text": True}
    with serving(novu, "hypercorn", "charging_app:asgi", "-k", "trio", "--workers=0", **options) as (
        process,
        _,
    ):
        assert "need asyncio, and do not run under trio" in process.communicate(timeout=PATIENCE)[1]
    with pytest.raises(RuntimeError, match="need asyncio"):
        trio.run(AsyncClient(**novu.options).send_reply, AGENT, HELLO)
    assert novu.requests() == []


def test_gunicorn_forks_workers_from_a_parent_that_has_sent(novu):
    options = {"environment": {"SEND_AT_IMPORT": "1", "FINISH_FIRST": "1"}, "stdin": subprocess.DEVNULL}
    with serving(novu, "gunicorn", "gated_app:wsgi", "--preload", "--workers=2", **options) as (_, port):
        assert [post(port, event(novu, str(number))) for number in range(6)] == [200] * 6
    assert novu.texts() == ["loaded", *"012345"]


def test_a_child_does_not_wait_for_a_turn_that_ran_at_the_fork(novu):
    requests = [event(novu, text) for text in ("parent", "child")]
    script = f"""
        import os, sys, threading, warnings, novu_agents as na
        warnings.filterwarnings("ignore", ".*multi-threaded")
        agent, started, gate = na.Agent(AGENT), threading.Event(), threading.Event()
        bridge = na.Bridge([agent])

        @agent.on_message
        def answer(ctx):
            if ctx.message.text == "parent":
                started.set()
                gate.wait()
            return ctx.message.text

        first, second = {json.dumps([[each.headers, each.body.decode()] for each in requests])}
        bridge.handle(na.BridgeRequest(headers=first[0], body=first[1].encode()))
        started.wait()
        if child := os.fork():
            status = os.waitpid(child, 0)[1]
            gate.set()
            sys.exit(os.waitstatus_to_exitcode(status))
        bridge.handle(na.BridgeRequest(headers=second[0], body=second[1].encode()))
    """
    finish(start_script(novu, script))
    assert novu.texts() == ["child", "parent"]
