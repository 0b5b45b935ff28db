"""A turn with blocking verbs, and one with awaitable verbs."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Coroutine, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _native
from ._streams import check_iterable, pump, pump_async
from ._verbs import MessageVerbs, TurnVerbs
from ._waiting import Pending, awaitable, blocking, runner

if TYPE_CHECKING:
    import asyncio

_T = TypeVar("_T")
Later: TypeAlias = Coroutine[Any, Any, _T]


class MessageHandle(MessageVerbs[None]):
    """A message that a `Turn` can change."""

    _wait = blocking


class AsyncMessageHandle(MessageVerbs[Later[None]]):
    """A message that an `AsyncTurn` can change."""

    _wait = awaitable


class Turn(TurnVerbs[None, MessageHandle, MessageHandle]):
    """One stretch of speaking in a conversation. Effects go out in the order of the calls."""

    _wait = blocking
    _handle = MessageHandle

    def stream(self, chunks: Iterable[str] | AsyncIterable[str]) -> MessageHandle | None:
        """Shows markdown as it is produced, and gives the last message, or `None` for blank text.

        If `chunks` raises, the text so far stays and the exception comes out of this call.
        """
        check_iterable(chunks)
        if isinstance(chunks, Iterable):
            id = pump(self._core.stream(), chunks)
        else:
            from ._threads import wait

            id = wait(pump_async(self._core.stream(), chunks))
        return None if id is None else self.message_handle(id)


class AsyncTurn(TurnVerbs[Later[None], Later[AsyncMessageHandle], AsyncMessageHandle]):
    """`Turn` for asyncio.

    A verb is checked and takes its place in the order when it is called. One that nobody awaits is
    still sent, and its failure is reported when the turn ends.
    """

    _wait = awaitable
    _handle = AsyncMessageHandle

    def __init__(self, core: _native.Turn) -> None:
        super().__init__(core)
        self._streams: list[asyncio.Task[str | None]] = []

    def stream(self, chunks: Iterable[str] | AsyncIterable[str]) -> Later[AsyncMessageHandle | None]:
        """See `Turn.stream`. A plain iterable is read on a thread, so it may block."""
        import asyncio

        check_iterable(chunks)
        task = asyncio.get_running_loop().create_task(pump_async(self._core.stream(), chunks))
        self._streams.append(task)

        async def wait() -> AsyncMessageHandle | None:
            try:
                id = await task
            finally:
                if task in self._streams:
                    self._streams.remove(task)
            return None if id is None else self.message_handle(id)

        return Pending(wait)

    async def _finish_streams(self) -> None:
        """Lets the streams that nobody has awaited run to their end."""
        while self._streams:
            await self._streams.pop(0)

    def _cancel_streams(self) -> None:
        for task in self._streams:
            task.cancel()


@contextmanager
def open_turn(
    client: _native.Client, conversation: object, key: str | None, allow_reply_route: bool
) -> Iterator[Turn]:
    core, own = client.turn(conversation, key, allow_reply_route)
    try:
        yield Turn(core)
    except (Exception, SystemExit):
        own.fail().wait()
        raise
    else:
        own.finish().wait()
    finally:
        own.cancel()


@asynccontextmanager
async def open_async_turn(
    client: _native.Client, conversation: object, key: str | None, allow_reply_route: bool
) -> AsyncIterator[AsyncTurn]:
    core, own = client.turn(conversation, key, allow_reply_route)
    turn = AsyncTurn(core)
    try:
        yield turn
        await turn._finish_streams()
    except (Exception, SystemExit):
        turn._cancel_streams()
        await runner()(own.fail())
        raise
    else:
        await runner()(own.finish())
    finally:
        turn._cancel_streams()
        own.cancel()
