"""A scripted model, for the tests and for trying the agent with no key."""

from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

import shop


def respond(last: BaseMessage) -> AIMessage:
    if isinstance(last, ToolMessage):
        return AIMessage(last.text)
    if (order := shop.find_order(last.text)) is not None:
        return AIMessage("", tool_calls=[{"id": uuid4().hex, "name": "refund", "args": {"order": order}}])
    return AIMessage("Which order should I refund? I only follow a script until you set MODEL.")


class StandIn(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "stand-in"

    def bind_tools(self, *args: Any, **keywords: Any) -> "StandIn":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **keywords: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=respond(messages[-1]))])
