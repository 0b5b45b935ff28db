"""A scripted model, for the tests and for trying the agent with no key."""

import json
from collections.abc import AsyncIterator

from pydantic_ai import ModelMessage, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

import shop


async def respond(messages: list[ModelMessage], _: AgentInfo) -> AsyncIterator[str | DeltaToolCalls]:
    last = messages[-1].parts[-1]
    if isinstance(last, ToolReturnPart):
        yield str(last.content)
    elif isinstance(last, UserPromptPart) and (order := shop.find_order(str(last.content))) is not None:
        yield {0: DeltaToolCall("refund", json.dumps({"order": order}))}
    else:
        yield "Which order should I refund? I only follow a script until you set MODEL."


def stand_in() -> FunctionModel:
    return FunctionModel(stream_function=respond)
