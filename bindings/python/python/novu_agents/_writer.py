"""A streamed answer that the turn's own code pushes text into."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Generic

from . import _native
from ._verbs import _Handle
from ._waiting import awaitable, blocking

if TYPE_CHECKING:
    from ._turn import AsyncMessageHandle, MessageHandle


class _Writer(Generic[_Handle]):
    def __init__(self, core: _native.Writer, handle: Callable[[str], _Handle]) -> None:
        self._core, self._handle = core, handle

    def push(self, text: str | None) -> None:
        """Adds markdown, without waiting, from any thread. `None` is skipped.

        It raises once the text can no longer reach the user.
        """
        if text is not None:
            self._core.push(text)

    def _last_message(self, id: str | None) -> _Handle | None:
        return None if id is None else self._handle(id)


class StreamWriter(_Writer["MessageHandle"]):
    """Takes a streamed answer piece by piece. The end of a `with` block finishes it.

    If the block raises, or the turn's code returns before `finish`, the text so far stays.
    """

    def finish(self) -> MessageHandle | None:
        """Shows the whole text, and gives the last message, or `None` for blank text."""
        return blocking(self._core.finish(), self._last_message)

    def __enter__(self) -> StreamWriter:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and self._core.is_open():
            self.finish()
        self._core.interrupt()


class AsyncStreamWriter(_Writer["AsyncMessageHandle"]):
    """Takes a streamed answer piece by piece. The end of an `async with` block finishes it."""

    def finish(self) -> Coroutine[Any, Any, AsyncMessageHandle | None]:
        """Shows the whole text, and gives the last message, or `None` for blank text."""
        return awaitable(self._core.finish(), self._last_message)

    async def __aenter__(self) -> AsyncStreamWriter:
        return self

    async def __aexit__(self, error_type: object, *_: object) -> None:
        if error_type is None and self._core.is_open():
            await self.finish()
        self._core.interrupt()
