"""A turn with blocking verbs, and one with awaitable verbs."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Coroutine, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from . import _native
from ._api.verbs import MessageVerbs, TurnVerbs
from ._failures import Keeper
from ._streams import Producer, RunEvent, RunProducer
from ._verbs import _Handle
from ._waiting import Pending, awaitable, blocking, run
from ._writer import AsyncStreamWriter, StreamWriter

_T = TypeVar("_T")
Later: TypeAlias = Coroutine[Any, Any, _T]


class MessageHandle(MessageVerbs[None]):
    """A message that you can edit or delete. `reply` and `message_handle` return one."""

    _wait = staticmethod(blocking)


class AsyncMessageHandle(MessageVerbs[Later[None]]):
    """A message that you can edit or delete, with methods to await. `reply` returns one."""

    _wait = staticmethod(awaitable)


@dataclass(frozen=True)
class Relayed(Generic[_Handle]):
    """What `relay` showed the user. A handler that returns it posts nothing more."""

    text: str
    """All of the run's text."""
    message: _Handle | None
    """The last message, or `None` if the text was blank."""


class Turn(TurnVerbs[None, MessageHandle, MessageHandle]):
    """What an agent says and does in a conversation at one go. It comes from `client.turn`, or is a `ctx`.

    Its calls reach Novu in the order that you make them. One that is queued, such as `trigger`, returns at
    once and goes with the next request, or at the turn's end.
    """

    _wait = staticmethod(blocking)
    _handle = MessageHandle

    def stream(self, chunks: Iterable[str | None] | AsyncIterable[str | None]) -> MessageHandle | None:
        """Shows markdown as it is produced, and gives the last message, or `None` for blank text.

        A chunk that is `None` is skipped. If `chunks` raises, the text so far stays and the exception
        comes out of this call.
        """
        id = Producer(self._core, chunks, self._keeper).run_blocking()
        return None if id is None else self.message_handle(id)

    def stream_writer(self) -> StreamWriter:
        """Starts a stream that you feed yourself, as from a callback."""
        return StreamWriter(self._core.stream_writer(), self.message_handle)

    def relay(self, events: Iterable[RunEvent] | AsyncIterable[RunEvent]) -> Relayed[MessageHandle]:
        """Shows a model's answer as it happens: its text, its tool calls, and a card for each approval.

        An event is text, an event of the AG-UI protocol as a camelCase dict, or one of `ag_ui.core`'s. If
        `events` raises, the text so far stays and the exception comes out of this call.
        """
        producer = RunProducer(self._core, events, self._keeper)
        id = producer.run_blocking()
        return Relayed(producer.stream.text(), None if id is None else self.message_handle(id))


class AsyncTurn(TurnVerbs[Later[None], Later[AsyncMessageHandle], AsyncMessageHandle]):
    """What an agent says and does in a conversation at one go, as `Turn` is, but for asyncio.

    Its calls reach Novu in the order that you make them. One that you do not await is still sent, and its
    failure is reported when the turn ends.
    """

    _wait = staticmethod(awaitable)
    _handle = AsyncMessageHandle

    def stream(
        self, chunks: Iterable[str | None] | AsyncIterable[str | None]
    ) -> Later[AsyncMessageHandle | None]:
        """Shows markdown as it is produced, and gives the last message, or `None` for blank text.

        A plain iterable is read on a thread, so it may block.
        """
        producer = Producer(self._core, chunks, self._keeper)
        producer.start()

        async def wait() -> AsyncMessageHandle | None:
            id = await producer.wait()
            return None if id is None else self.message_handle(id)

        return Pending(wait)

    def stream_writer(self) -> AsyncStreamWriter:
        """Starts a stream that you feed yourself, as from a callback."""
        return AsyncStreamWriter(self._core.stream_writer(), self.message_handle)

    def relay(
        self, events: Iterable[RunEvent] | AsyncIterable[RunEvent]
    ) -> Later[Relayed[AsyncMessageHandle]]:
        """Shows a model's answer as it happens, from text and AG-UI events, as `Turn.relay` does.

        A plain iterable is read on a thread, so it may block.
        """
        producer = RunProducer(self._core, events, self._keeper)
        producer.start()

        async def wait() -> Relayed[AsyncMessageHandle]:
            id = await producer.wait()
            return Relayed(producer.stream.text(), None if id is None else self.message_handle(id))

        return Pending(wait)


@contextmanager
def open_turn(client: _native.Client, conversation: object, options: dict[str, Any]) -> Iterator[Turn]:
    core, keeper = client.turn(conversation, options), Keeper()
    try:
        yield Turn(core, keeper)
    except (Exception, SystemExit):
        core.fail().wait()
        raise
    else:
        core.finish().wait()
    finally:
        core.cancel()


@asynccontextmanager
async def open_async_turn(
    client: _native.Client, conversation: object, options: dict[str, Any]
) -> AsyncIterator[AsyncTurn]:
    core, keeper = client.turn(conversation, options), Keeper()
    try:
        yield AsyncTurn(core, keeper)
    except (Exception, SystemExit):
        await run(core.fail())
        raise
    else:
        await run(core.finish())
    finally:
        core.cancel()
