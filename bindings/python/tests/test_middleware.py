"""Where middleware runs. The lifecycle scenarios say what it does."""

import asyncio
import contextvars
import threading

import pytest

from deliveries import PATIENCE, event
from novu_agents import Agent, Bridge, TurnEndedError
from novu_agents.testing import TestKit
from support import AGENT

tenant = contextvars.ContextVar("tenant")


@pytest.fixture
def agent():
    return Agent(AGENT)


def test_a_turns_plain_functions_share_a_thread_and_see_what_the_outer_ones_set(agent):
    local = threading.local()

    def transaction(ctx, next):
        local.name = "open"
        next()

    async def sign_in(ctx, next):
        tenant.set("acme")
        await next()

    agent.on_message(lambda ctx: f"{local.name} {tenant.get()}")
    for middleware in ([transaction, sign_in], [sign_in, transaction]):
        with TestKit(agent, middleware=middleware) as kit:
            assert kit.say("Hi")[0].markdown == "open acme"


def test_an_async_middleware_shares_its_task_with_an_async_handler(agent):
    async def note_task(ctx, next):
        ctx.locals["task"] = asyncio.current_task()
        await next()

    @agent.on_message
    async def answer(ctx):
        return str(ctx.locals["task"] is asyncio.current_task())

    with TestKit(agent, middleware=[note_task]) as kit:
        assert kit.say("Hi")[0].markdown == "True"


def test_each_turn_starts_with_empty_locals(agent):
    agent.on_message(lambda ctx: ctx.locals.setdefault("first", ctx.message.text))
    with TestKit(agent) as kit:
        assert [kit.say(text)[0].markdown for text in "ab"] == ["a", "b"]


def test_a_second_call_of_next_is_refused(agent):
    def twice(ctx, next):
        next()
        next()

    agent.on_message(lambda ctx: "Once")
    with TestKit(agent, middleware=[twice]) as kit, pytest.raises(RuntimeError, match="a second time"):
        kit.say("Hi")
    assert [message.markdown for message in kit.messages].count("Once") == 1


def test_the_deadline_cancels_an_async_handler_inside_a_plain_middleware(agent):
    seen, ended = [], threading.Event()

    def outer(ctx, next):
        try:
            next()
        except TurnEndedError:
            seen.append(ctx.cancel_reason)
            ended.set()

    @agent.on_message
    async def hang(ctx):
        seen.append(ctx.cancel_reason)
        await asyncio.Event().wait()

    with TestKit(agent, middleware=[outer], turn_deadline=1) as kit, pytest.raises(TurnEndedError):
        kit.say("Hi")
    assert ended.wait(PATIENCE)
    assert seen == [None, "deadline"]


def test_an_async_middleware_cleans_up_only_once_a_plain_handler_that_was_cut_off_has_ended(agent, novu):
    order, started, gate, ended = [], threading.Event(), threading.Event(), threading.Event()
    bridge = Bridge([agent], **novu.options)

    @bridge.use
    async def outer(ctx, next):
        try:
            await next()
        finally:
            order.append("middleware")
            ended.set()

    @agent.on_message
    def slow(ctx):
        started.set()
        gate.wait(PATIENCE)
        order.append(ctx.cancel_reason)

    bridge.handle(event(novu))
    assert started.wait(PATIENCE)
    assert len(bridge.close(0)) == 1
    gate.set()
    assert ended.wait(PATIENCE)
    assert order == ["closed", "middleware"]


def test_a_middleware_must_be_a_function(agent, novu):
    with pytest.raises(TypeError, match=r"function of `\(ctx, next\)`, not list"):
        Bridge([agent], **novu.options).use([])
