"""Each log line reaches `logging` under the context of its own request, and harms nothing."""

import asyncio
import contextvars
import logging
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_bridge import call_asgi

from deliveries import event
from novu_agents import Agent, AsyncClient, Bridge, ConversationRef, OutgoingFile
from support import AGENT, CONVERSATION, HELLO

tenant = contextvars.ContextVar("tenant", default=None)


@pytest.fixture
def add_filter(caplog):
    caplog.set_level(logging.INFO, "novu_agents")
    logger = logging.getLogger("novu_agents")
    yield logger.addFilter
    logger.filters.clear()


@pytest.fixture
def lines(add_filter):
    """Each line, with the tenant that it was logged under."""
    lines = []
    add_filter(lambda record: lines.append((tenant.get(), record.getMessage())))
    return lines


@pytest.fixture
def agent():
    agent = Agent(AGENT)

    @agent.on_message
    async def answer(ctx):
        return "Answer"

    return agent


def test_every_turn_that_fails_in_an_outage_is_logged_under_its_own_request(agent, novu, lines):
    outage = {"rate": 1, "seed": 1, "faults": [{"type": "rateLimit", "retryAfter": 0}]}
    novu.control("POST", "/faults/random", outage)
    bridge = Bridge([agent], max_retries=4, **novu.options)
    for number in range(200):
        tenant.set(number)
        bridge.handle(event(novu, conversationId=f"{number:024x}"))
    tenant.set(None)
    assert bridge.close() == []
    failures = [(number, line) for number, line in lines if "the turn for onMessage failed" in line]
    assert sorted(number for number, _ in failures) == list(range(200))
    assert all(f"{number:024x}" in line for number, line in lines if "conversation_id" in line)


def test_a_calls_lines_come_out_under_its_own_context(novu, lines):
    async def main():
        client = AsyncClient(**novu.options)
        novu.inject("rateLimit", retryAfter=0)
        novu.inject("stall")
        tenant.set("retried")
        retried = asyncio.create_task(client.send_reply(AGENT, HELLO))
        await asyncio.to_thread(novu.requests, wait_for=2)
        tenant.set("other")
        await client.send_reply(AGENT, HELLO)
        novu.control("POST", "/faults/release")
        await retried

    asyncio.run(main())
    assert [name for name, _ in lines] == ["retried"]


def test_a_blocking_call_logs_while_it_still_waits(client, novu, add_filter):
    novu.inject("rateLimit", retryAfter=0)
    novu.inject("stall")
    with ThreadPoolExecutor() as threads:

        def release():
            novu.requests(wait_for=2)
            novu.control("POST", "/faults/release")

        add_filter(lambda _: threads.submit(release))
        assert client.send_reply(AGENT, HELLO)
    assert len(novu.requests()) == 2


def test_a_log_filter_that_raises_fails_no_call_and_no_turn(client, agent, novu, add_filter, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda failure: reported.append(failure.exc_type))
    add_filter(lambda _: 1 / 0)
    novu.inject("rateLimit", retryAfter=0)
    assert client.send_reply(AGENT, HELLO)
    with client.turn(ConversationRef(AGENT, CONVERSATION, platform="email")) as turn:
        turn.reply("See", files=[OutgoingFile.from_bytes("a.txt", b"a")])
    novu.inject("rateLimit", retryAfter=0)
    assert Bridge([agent], finish_before_response=True, **novu.options).handle(event(novu)).status == 200
    assert novu.texts() == ["Hello", "See", "Answer"]
    assert reported == [ZeroDivisionError] * 3


@pytest.mark.parametrize("host", ["blocking", "asgi"])
def test_a_wait_until_hook_that_raises_is_logged_and_fails_no_request(host, agent, novu, lines):
    bridge, request = Bridge([agent], wait_until=lambda _: 1 / 0, **novu.options), event(novu)
    status = asyncio.run(call_asgi(bridge.asgi, request)) if host == "asgi" else bridge.handle(request).status
    assert (status, bridge.close(), novu.texts()) == (200, [], ["Answer"])
    ((_, line),) = lines
    assert "`wait_until` failed: ZeroDivisionError" in line
