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
"""Return this from `on_error` to show the user nothing, not even Novu's error message."""

_OnError = TypeVar(
    "_OnError",
    bound="Callable[[Exception, Context], _Answer | Suppress]"
    " | Callable[[Exception, AsyncContext], Awaitable[_Answer | Suppress]]",
)


class Agent(EventHandlers):
    """An agent's handlers, which you add with decorators. A `Bridge` serves them.

        helpdesk = Agent("helpdesk")

        @helpdesk.on_message
        async def answer(ctx: AsyncMessageContext) -> str:
            return f"You said {ctx.message.text}"

    Handling one event is called a turn. Returned markdown or a card is the turn's last reply, and text that
    is yielded or returned as an iterator is streamed. `None`, blank text and what `ctx.reply` returned post
    nothing.

    An `async def` runs on the server's event loop. A plain `def` runs on a thread, where the methods of `ctx`
    block.
    """

    @property
    def id(self) -> str:
        """The agent's identifier in Novu."""
        return self._id

    def on_error(self, handler: _OnError) -> _OnError:
        """Another handler raised, or a call that it did not wait for failed. It takes `(error, ctx)`.

        Return markdown or a card to show the user, `SUPPRESS` to show nothing, or `None` for Novu's own error
        message.
        """
        return self._add("onError", handler)

    def __repr__(self) -> str:
        return f"Agent({self.id!r})"
