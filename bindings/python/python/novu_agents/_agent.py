"""An agent: its identifier and its handlers."""

from __future__ import annotations

import enum
from collections.abc import Awaitable, Callable
from typing import Any, Final, TypeAlias, TypeVar

from ._context import (
    ActionContext,
    AsyncActionContext,
    AsyncContext,
    AsyncMessageContext,
    AsyncReactionContext,
    AsyncToolApprovalContext,
    Context,
    MessageContext,
    ReactionContext,
    ToolApprovalContext,
)
from ._errors import ConfigError
from ._turn import AsyncMessageHandle, MessageHandle
from ._verbs import Showable


class Suppress(enum.Enum):
    """The type of `SUPPRESS`."""

    SUPPRESS = "SUPPRESS"


SUPPRESS: Final = Suppress.SUPPRESS
"""Returned by `on_error`, it shows the user nothing in place of Novu's notice."""

_Answer: TypeAlias = "Showable | MessageHandle | AsyncMessageHandle | None"
_Plain = TypeVar("_Plain")
_Async = TypeVar("_Async")
_Handler: TypeAlias = Callable[[_Plain], _Answer] | Callable[[_Async], Awaitable[_Answer]]

_OnMessage = TypeVar("_OnMessage", bound="_Handler[MessageContext, AsyncMessageContext]")
_OnAction = TypeVar("_OnAction", bound="_Handler[ActionContext, AsyncActionContext]")
_OnReaction = TypeVar("_OnReaction", bound="_Handler[ReactionContext, AsyncReactionContext]")
_OnApproval = TypeVar("_OnApproval", bound="_Handler[ToolApprovalContext, AsyncToolApprovalContext]")
_OnResolve = TypeVar("_OnResolve", bound="_Handler[Context, AsyncContext]")
_OnError = TypeVar(
    "_OnError",
    bound="Callable[[Exception, Context], _Answer | Suppress]"
    " | Callable[[Exception, AsyncContext], Awaitable[_Answer | Suppress]]",
)
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Agent:
    """The handlers of one of Novu's agents, which its methods add as decorators.

    An `async def` runs on the host's event loop. A plain `def` runs on a thread, and its verbs block.
    Returned content is the turn's last reply; a returned message handle or `None` posts nothing.
    """

    def __init__(self, id: str) -> None:
        """`id` is the agent's identifier in Novu."""
        self._id = id
        self._handlers: dict[str, Callable[..., Any]] = {}
        self._is_serving = False

    @property
    def id(self) -> str:
        """The agent's identifier in Novu."""
        return self._id

    def on_message(self, handler: _OnMessage) -> _OnMessage:
        """A user wrote."""
        return self._add("on_message", handler)

    def on_action(self, handler: _OnAction) -> _OnAction:
        """A user clicked a button, or chose from a select."""
        return self._add("on_action", handler)

    def on_reaction(self, handler: _OnReaction) -> _OnReaction:
        """A user added or removed a reaction."""
        return self._add("on_reaction", handler)

    def on_resolve(self, handler: _OnResolve) -> _OnResolve:
        """The agent resolved the conversation. Resolving it again from here does nothing."""
        return self._add("on_resolve", handler)

    def on_tool_approval(self, handler: _OnApproval) -> _OnApproval:
        """A user approved or denied a tool call. Without this handler the click goes to `on_action`."""
        return self._add("on_tool_approval", handler)

    def on_message_updated(self, handler: _OnMessage) -> _OnMessage:
        """A user edited a message."""
        return self._add("on_message_updated", handler)

    def on_message_deleted(self, handler: _OnMessage) -> _OnMessage:
        """A user deleted a message."""
        return self._add("on_message_deleted", handler)

    def on_error(self, handler: _OnError) -> _OnError:
        """Another handler failed, or an effect that it queued did. It takes `(error, ctx)`.

        Return content to show in place of Novu's notice, `SUPPRESS` to show nothing, or `None` to let
        the notice through.
        """
        return self._add("on_error", handler)

    def _add(self, name: str, handler: _Function) -> _Function:
        if not callable(handler):
            raise TypeError(f"`{name}` takes a function, not {type(handler).__name__}.")
        if self._is_serving and name not in self._handlers:
            raise ConfigError(f"A bridge is already serving `{self.id}`. Add `{name}` before it starts.")
        self._handlers[name] = handler
        return handler

    def __repr__(self) -> str:
        return f"Agent({self.id!r})"
