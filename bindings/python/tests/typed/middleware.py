"""Checked by mypy and pyright, and never run."""

import anthropic
import openai
from typing_extensions import assert_type

import novu_agents as na
from novu_agents.testing import TestKit


def count(report: na.TurnReport) -> None:
    assert_type(report.duration, float)


bridge = na.Bridge([], client=na.AsyncClient(), on_turn_end=count, previous_secret_keys=["old"])
assert_type(bridge.stats().ready, bool)


@bridge.use
def plain(ctx: na.Context, next: na.Next) -> None:
    ctx.locals["event"] = assert_type(ctx.event, str)
    with ctx.stream_writer() as writer:
        writer.push("One moment")
        assert_type(writer.finish(), na.MessageHandle | None)
    next()


@bridge.use
async def awaiting(ctx: na.AsyncContext, next: na.AsyncNext) -> str | None:
    if ctx.subscriber is None:
        return "Sign in first."
    await next()
    return None


TestKit(middleware=[plain, awaiting]).client.agents.get("helpdesk", timeout=2.5)


def ask(ctx: na.MessageContext) -> None:
    openai.OpenAI().chat.completions.create(model="any", messages=ctx.llm_messages())
    anthropic.Anthropic().messages.create(model="any", max_tokens=1, messages=ctx.llm_messages())
