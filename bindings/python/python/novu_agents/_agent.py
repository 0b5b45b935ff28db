"""An agent: its identifier and its handlers."""

from __future__ import annotations

import enum
from collections.abc import Awaitable, Callable
from typing import Final, TypeVar

from ._api.contexts import AsyncContext, Context
from ._api.handlers import EventHandlers
from ._handlers import _Answer


class Suppress(enum.Enum):
    """The type of `SUPPRESS`."""

    SUPPRESS = "SUPPRESS"


SUPPRESS: Final = Suppress.SUPPRESS
"""Returned by `on_error`, it shows the user nothing in place of Novu's notice."""

_OnError = TypeVar(
    "_OnError",
    bound="Callable[[Exception, Context], _Answer | Suppress]"
    " | Callable[[Exception, AsyncContext], Awaitable[_Answer | Suppress]]",
)


class Agent(EventHandlers):
    """The handlers of one of Novu's agents, which its methods add as decorators.

    An `async def` runs on the host's event loop. A plain `def` runs on a thread, and its verbs block.
    Returned content is the turn's last reply, and text that is yielded or returned as an iterator is
    streamed. `None`, blank text and what a verb gave post nothing.
    """

    @property
    def id(self) -> str:
        """The agent's identifier in Novu."""
        return self._id

    def on_error(self, handler: _OnError) -> _OnError:
        """Another handler failed, or an effect that it queued did. It takes `(error, ctx)`.

        Return content to show in place of Novu's notice, `SUPPRESS` to show nothing, or `None` to let
        the notice through.
        """
        return self._add("onError", handler)

    def __repr__(self) -> str:
        return f"Agent({self.id!r})"
