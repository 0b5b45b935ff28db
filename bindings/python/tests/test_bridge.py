"""Acknowledging, ordering, closing and queueing."""

import asyncio
import contextvars
import json
import pickle
import queue
import threading

import pytest

from deliveries import PATIENCE, event, payload, signed
from novu_agents import (
    Agent,
    AuthenticationError,
    Bridge,
    BridgeRequest,
    ConfigError,
    CutOff,
    ValidationError,
)
from support import AGENT, CONVERSATION

tenant = contextvars.ContextVar("tenant")


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


@pytest.fixture
def agent(gate):
    """Echoes. The text `slow` waits at the gate first."""
    agent = Agent(AGENT)
    agent.heard = queue.Queue()

    @agent.on_message
    def echo(ctx):
        agent.heard.put(ctx.message.text)
        if ctx.message.text == "slow":
            gate.wait(PATIENCE)
        return ctx.message.text

    return agent


@pytest.fixture
def bridge(agent, novu):
    return Bridge([agent], **novu.options)


def test_a_returned_answer_costs_one_request(bridge, novu):
    bridge.handle(event(novu))
    assert bridge.close() == []
    assert (novu.texts(), len(novu.requests())) == (["hello"], 1)


def test_a_slow_turn_is_acknowledged_runs_once_and_keeps_its_conversations_order(bridge, agent, gate, novu):
    slow, elsewhere = event(novu, "slow"), novu.control("POST", "/conversations", {"platform": "slack"})["id"]
    requests = [
        slow,
        slow,
        *(event(novu, text) for text in "123"),
        event(novu, "other", conversationId=elsewhere),
    ]
    assert [bridge.handle(request).status for request in requests] == [200] * 6
    assert {agent.heard.get(timeout=PATIENCE) for _ in range(2)} == {"slow", "other"}
    gate.set()
    assert bridge.close() == []
    assert bridge.handle(slow).status == 200
    assert (novu.texts(), agent.heard.qsize()) == (["slow", "1", "2", "3"], 3)


def test_no_conversation_waits_for_a_thread(bridge, agent, gate, novu):
    for _ in range(64):
        elsewhere = novu.control("POST", "/conversations", {"platform": "slack"})["id"]
        bridge.handle(event(novu, "slow", conversationId=elsewhere))
    assert [agent.heard.get(timeout=PATIENCE) for _ in range(64)] == ["slow"] * 64
    gate.set()
    assert bridge.close() == []


def test_turns_go_on_when_python_refuses_new_threads(bridge, agent, novu, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    bridge.run(bridge.accept(event(novu, "before")).delivery)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    bridge.handle(event(novu, "after"))
    assert bridge.close() == []
    assert novu.texts() == ["before", "after"]


def test_a_blocking_run_inside_an_async_handler_is_refused(bridge, agent, novu):
    delivery = bridge.accept(event(novu)).delivery

    @agent.on_message
    async def nest(ctx):
        bridge.run(delivery)

    with pytest.raises(RuntimeError, match="async form"):
        bridge.run(delivery)


def test_arrivals_as_a_turn_ends_are_not_stranded(agent, novu):
    bridge = Bridge([agent], **novu.options)
    for number in range(300):
        bridge.handle(event(novu, str(number)))
        assert agent.heard.get(timeout=PATIENCE) == str(number)
    assert bridge.close() == []
    assert len(novu.texts()) == 300


def test_a_refused_delivery_runs_when_it_comes_again(bridge, agent, novu):
    request = event(novu)
    bridge.close()
    assert bridge.handle(request).status == 503
    assert Bridge([agent], finish_before_response=True, **novu.options).handle(request).status == 200
    assert novu.texts() == ["hello"]


def test_bad_requests_are_refused_and_logged(bridge, agent, novu, caplog):
    good = event(novu)
    rewritten = BridgeRequest(headers=good.headers, body=json.dumps(json.loads(good.body), indent=1).encode())
    requests = [
        signed(novu.key, {}),
        signed(novu.key, payload(novu), seconds_ago=310),
        signed(novu.key, payload(novu), seconds_ago=-400),
        BridgeRequest(headers={"novu-signature": "t=soon,v1=00"}, body=good.body),
        rewritten,
    ]
    assert [bridge.handle(request).status for request in requests] == [400, 401, 401, 401, 401]
    assert "raw body" in caplog.records[4].message
    assert agent.heard.empty()
    with pytest.raises(TypeError, match="raw bytes"):
        bridge.handle(BridgeRequest(headers=good.headers, body=json.loads(good.body)))


def test_close_reports_the_turns_that_it_cut_off(bridge, agent, novu):
    bridge.handle(event(novu, "slow", deliveryId="stuck"))
    agent.heard.get(timeout=PATIENCE)
    assert bridge.close(0) == [CutOff(agent_id=AGENT, conversation_id=CONVERSATION, delivery_id="stuck")]
    assert "run-error" in [each["type"] for each in novu.events()]


def test_wait_until_is_given_the_turns_end_and_context_variables_reach_it(agent, novu):
    ends = []
    agent.on_message(lambda ctx: tenant.get())
    bridge = Bridge([agent], wait_until=ends.append, **novu.options)
    contextvars.Context().run(lambda: (tenant.set("acme"), bridge.handle(event(novu))))
    ends[0].result(PATIENCE)
    assert novu.texts() == ["acme"]


async def call_asgi(app, request):
    pieces = [request.body[:10], request.body[10:]]
    headers = [(name.lower().encode(), value.encode()) for name, value in request.headers.items()]
    sent = []

    async def receive():
        return {"type": "http.request", "body": pieces.pop(0), "more_body": bool(pieces)}

    async def send(event):
        sent.append(event)

    await app({"type": "http", "method": "POST", "query_string": b"", "headers": headers}, receive, send)
    return sent[0]["status"]


def test_asgi_refuses_a_body_by_its_stated_length_or_by_its_size(agent, novu):
    app, limit = Bridge([agent], max_delivery_bytes=2**20, **novu.options).asgi, 2**20

    def status(headers, body):
        return asyncio.run(call_asgi(app, BridgeRequest(headers=headers, body=body)))

    assert status({"Content-Length": str(limit + 1)}, b"") == 413
    assert status({"Content-Length": str(limit)}, b" " * limit) == 401
    assert status(event(novu).headers, b" " * (limit + 1)) == 413


def test_asgi_runs_handlers_on_the_hosts_loop_through_several_lifespans(agent, novu):
    ends = []
    bridge = Bridge([agent], wait_until=ends.append, **novu.options)

    async def live():
        loop, inbox, outbox, gate = (
            asyncio.get_running_loop(),
            asyncio.Queue(),
            asyncio.Queue(),
            asyncio.Event(),
        )

        @agent.on_message
        async def answer(ctx):
            await gate.wait()
            return f"{asyncio.get_running_loop() is loop} {tenant.get()}"

        lifespan = asyncio.create_task(bridge.asgi({"type": "lifespan"}, inbox.get, outbox.put))
        await inbox.put({"type": "lifespan.startup"})
        assert await outbox.get() == {"type": "lifespan.startup.complete"}
        tenant.set("acme")
        assert await call_asgi(bridge.asgi, event(novu)) == 200
        with pytest.raises(RuntimeError, match="close_async"):
            bridge.close()
        await inbox.put({"type": "lifespan.shutdown"})
        gate.set()
        assert await outbox.get() == {"type": "lifespan.shutdown.complete"}
        await asyncio.gather(lifespan, ends.pop())

    asyncio.run(live())
    asyncio.run(live())
    assert novu.texts() == ["True acme"] * 2


def test_a_loop_that_ends_in_mid_turn_fails_the_turn_at_once(agent, novu):
    async def main():
        started = asyncio.Event()

        @agent.on_message
        async def hang(ctx):
            started.set()
            await asyncio.Event().wait()

        call = asyncio.create_task(call_asgi(bridge.asgi, event(novu)))
        await started.wait()
        call.cancel()

    bridge = Bridge([agent], **novu.options)
    asyncio.run(main())
    assert bridge.close(PATIENCE) == []
    assert "run-error" in [each["type"] for each in novu.events()]


@pytest.fixture(params=["run", "run_async"])
def run(request, bridge):
    return bridge.run if request.param == "run" else lambda *a, **k: asyncio.run(bridge.run_async(*a, **k))


def test_a_queued_delivery_is_json_and_posts_once_however_often_it_runs(bridge, run, agent, novu):
    entry = {"role": "subscriber", "type": "message", "content": "x" * 9_000_000, "createdAt": ""}
    accepted = bridge.accept(event(novu, history=[entry]))
    stored = json.dumps(accepted.delivery)
    assert (accepted.response.status, agent.heard.qsize(), novu.key in stored) == (200, 0, False)
    run(json.loads(stored))
    run(json.loads(stored))
    assert (novu.texts(), agent.heard.qsize()) == (["hello"], 2)


def test_run_rethrows_and_only_a_final_attempt_tells_the_user(bridge, run, agent, novu):
    agent.on_message(lambda ctx: 1 / 0)
    agent.on_error(lambda error, ctx: "Sorry")
    delivery = bridge.accept(event(novu)).delivery
    for final_attempt, shown in [(False, []), (True, ["Sorry"])]:
        with pytest.raises(ZeroDivisionError):
            run(delivery, final_attempt=final_attempt)
        assert novu.texts() == shown
    with pytest.raises(AuthenticationError):
        run(delivery | {"body": delivery["body"] + " "})
    with pytest.raises(ValidationError, match="not a delivery"):
        run({})


def test_cancelling_run_async_cancels_the_handler(bridge, agent, novu):
    async def main():
        started, cancelled = asyncio.Event(), asyncio.Event()

        @agent.on_message
        async def hang(ctx):
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()

        running = asyncio.create_task(
            bridge.run_async(bridge.accept(event(novu)).delivery, final_attempt=False)
        )
        await started.wait()
        running.cancel()
        await asyncio.wait_for(cancelled.wait(), PATIENCE)
        assert await bridge.close_async(PATIENCE) == []

    asyncio.run(main())
    assert novu.texts() == []


def test_set_up_mistakes_are_named_and_the_key_is_never_shown(bridge, agent, novu):
    with pytest.raises(ConfigError, match="Two agents"):
        Bridge([agent, Agent(AGENT)], **novu.options)
    with pytest.raises(ConfigError):
        Bridge([agent], turn_deadline=-1, **novu.options)
    bridge.accept(event(novu))
    with pytest.raises(ConfigError, match="already serving"):
        agent.on_action(print)
    with pytest.raises(TypeError, match="secret key"):
        pickle.dumps(bridge)
    assert novu.key not in repr(vars(bridge))
