"""What a handler is given: a turn, and the event that started it. Each member is decoded when first read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, Literal, TypedDict, TypeVar, cast

from . import _native
from ._turn import AsyncMessageHandle, AsyncTurn, Later, MessageHandle, Turn
from ._verbs import TurnVerbs
from ._waiting import RESULT, Wait
from ._wire import read
from .generated.deliveries_results import (
    Action,
    Attachment,
    Conversation,
    HistoryEntry,
    HumanResponse,
    Message,
    PlatformContext,
    Reaction,
    Subscriber,
    WorkflowNotification,
)
from .generated.turns import Platform, ToolCall

_T = TypeVar("_T")
_Bytes = TypeVar("_Bytes")
_Handle = TypeVar("_Handle")


class LlmMessage(TypedDict):
    """A message as the OpenAI and Anthropic SDKs take it."""

    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class ToolDecision(Generic[_Handle]):
    """A user's answer to `request_tool_approval`."""

    approved: bool
    """Whether the call may go ahead."""
    tool_call: ToolCall
    """The call. Its name is empty if the request has left the history that Novu sends."""
    approval_message: _Handle | None
    """The card that was clicked, to edit or delete, if Novu named it."""


def _download(wait: Wait, event: _native.Event, url: str | None) -> Any:
    return wait(event.download(url), RESULT)


class _Event:
    def __init__(self, event: _native.Event) -> None:
        self._event = event
        super().__init__(event.turn())  # type: ignore[call-arg]  # The next base is a turn.

    def _read(self, record: type[_T], name: str) -> _T:
        return cast(_T, read(record, self._event.member(name)))

    def _downloader(self, attachment: Attachment) -> partial[Any]:
        return partial(_download, cast(Any, type(self))._wait, self._event, attachment.url)

    def _with_downloads(self, message: Message | None) -> None:
        for attachment in message.attachments if message else ():
            object.__setattr__(attachment, "_download", self._downloader(attachment))


class _AnyEvent(_Event, Generic[_Bytes]):
    @cached_property
    def conversation(self) -> Conversation:
        """The conversation."""
        return self._read(Conversation, "conversation")

    @cached_property
    def subscriber(self) -> Subscriber | None:
        """The user, if they are linked to a subscriber."""
        return self._read(Subscriber, "subscriber")

    @cached_property
    def history(self) -> list[HistoryEntry]:
        """The newest entries, oldest first. The message being delivered is among them."""
        return self._read(list[HistoryEntry], "history")

    @cached_property
    def human_response(self) -> HumanResponse | None:
        """The answer to a human request, if this event carries one."""
        return self._read(HumanResponse, "humanResponse")

    @cached_property
    def context(self) -> Any:
        """What was bound when the channel was connected, or `None`."""
        return self._event.member("context")

    @cached_property
    def notification(self) -> WorkflowNotification | None:
        """The workflow message that this conversation answers."""
        return self._read(WorkflowNotification, "notification")

    @property
    def platform(self) -> Platform:
        """Where the conversation is."""
        return self._read(str, "platform")

    @cached_property
    def platform_context(self) -> PlatformContext:
        """Where on that platform."""
        return self._read(PlatformContext, "platformContext")

    @property
    def cancelled(self) -> bool:
        """Whether the user's Stop, the deadline or a forced close has cut the turn off."""
        return self._event.is_cancelled()

    def llm_messages(self) -> list[LlmMessage]:
        """The history's messages as a language model takes them, with the current one once, last."""
        return self._event.llm_messages()

    def download(self, attachment: Attachment) -> _Bytes:
        """`attachment.download()`, with a result whose type is known."""
        return cast(_Bytes, self._downloader(attachment)())


class _MessageEvent(_Event):
    @cached_property
    def message(self) -> Message:
        """The message that was written, edited or deleted."""
        message = self._read(Message, "message")
        self._with_downloads(message)
        return message

    @cached_property
    def previous_message(self) -> Message | None:
        """An edited message as it was, if the platform tells."""
        message = self._read(Message, "previousMessage")
        self._with_downloads(message)
        return message


class _ActionEvent(_Event):
    @cached_property
    def action(self) -> Action:
        """The click."""
        return self._read(Action, "action")


class _ReactionEvent(_Event):
    @cached_property
    def reaction(self) -> Reaction:
        """The reaction."""
        reaction = self._read(Reaction, "reaction")
        self._with_downloads(reaction.message)
        return reaction


class _DecisionEvent(_ActionEvent, Generic[_Handle]):
    @cached_property
    def decision(self) -> ToolDecision[_Handle]:
        """The user's decision."""
        decision, card = self._event.member("decision"), self.action.source_message_id
        handle = cast(TurnVerbs[Any, Any, _Handle], self).message_handle(card) if card else None
        return ToolDecision(decision["approved"], read(ToolCall, decision["toolCall"]), handle)


class Context(_AnyEvent[bytes], Turn):
    """What every plain `def` handler has. `on_resolve` and `on_error` take this."""


class MessageContext(_MessageEvent, Context):
    """For `on_message`, `on_message_updated` and `on_message_deleted`."""


class ActionContext(_ActionEvent, Context):
    """For `on_action`."""


class ReactionContext(_ReactionEvent, Context):
    """For `on_reaction`."""


class ToolApprovalContext(_DecisionEvent[MessageHandle], Context):
    """For `on_tool_approval`."""


class AsyncContext(_AnyEvent[Later[bytes]], AsyncTurn):
    """What every `async def` handler has. `on_resolve` and `on_error` take this."""


class AsyncMessageContext(_MessageEvent, AsyncContext):
    """For `on_message`, `on_message_updated` and `on_message_deleted`."""


class AsyncActionContext(_ActionEvent, AsyncContext):
    """For `on_action`."""


class AsyncReactionContext(_ReactionEvent, AsyncContext):
    """For `on_reaction`."""


class AsyncToolApprovalContext(_DecisionEvent[AsyncMessageHandle], AsyncContext):
    """For `on_tool_approval`."""


CONTEXTS: dict[str, tuple[type[Context], type[AsyncContext]]] = {
    "on_message": (MessageContext, AsyncMessageContext),
    "on_message_updated": (MessageContext, AsyncMessageContext),
    "on_message_deleted": (MessageContext, AsyncMessageContext),
    "on_action": (ActionContext, AsyncActionContext),
    "on_reaction": (ReactionContext, AsyncReactionContext),
    "on_tool_approval": (ToolApprovalContext, AsyncToolApprovalContext),
    "on_resolve": (Context, AsyncContext),
}
"""By handler. `on_error` gets the sort that the failed handler had."""
