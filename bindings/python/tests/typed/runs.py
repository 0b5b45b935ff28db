"""Is type-checked and never run: a model's messages go to the providers' SDKs with no cast."""

from collections.abc import AsyncIterator, Iterator

from ag_ui.core import BaseEvent, TextMessageChunkEvent
from anthropic import Anthropic, AsyncAnthropic
from anthropic.types import MessageParam
from openai import AsyncOpenAI, OpenAI
from openai.types.chat import ChatCompletionMessageParam
from typing_extensions import assert_type

from novu_agents import Agent, AsyncMessageHandle, AsyncRunContext, Relayed, RunContext, remote_runner

agent = Agent("helpdesk")
agent.on_run(remote_runner("http://127.0.0.1:8000", {"Authorization": "Bearer t0ken"}, timeout=5))


@agent.on_run
def blocking(ctx: RunContext) -> Iterator[str | None]:
    assert_type(ctx.model_messages("openai"), list[ChatCompletionMessageParam])
    assert_type(ctx.model_messages("anthropic"), list[MessageParam])
    Anthropic().messages.create(model="m", max_tokens=9, messages=ctx.model_messages("anthropic"))
    answer = OpenAI().chat.completions.create(model="m", messages=ctx.model_messages("openai", files="url"))
    yield answer.choices[0].message.content


@agent.on_run
async def awaiting(ctx: AsyncRunContext) -> Relayed[AsyncMessageHandle]:
    await AsyncOpenAI().chat.completions.create(model="m", messages=await ctx.model_messages("openai"))
    messages = assert_type(await ctx.model_messages("anthropic"), list[MessageParam])
    async with AsyncAnthropic().messages.stream(model="m", max_tokens=9, messages=messages) as stream:
        return await ctx.relay(stream.text_stream)


@agent.on_run
async def yielding(ctx: AsyncRunContext) -> AsyncIterator[BaseEvent]:
    yield TextMessageChunkEvent(delta=(await ctx.run_input())["threadId"])


@agent.on_run
def listing(ctx: RunContext) -> list[dict[str, str]]:
    return [{"type": "TEXT_MESSAGE_CHUNK", "delta": ctx.platform}]
