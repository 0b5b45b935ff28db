"""Feeds a stream from an iterable of either kind. The core decides what a failure means."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator, Mapping
from contextlib import aclosing, closing, contextmanager, nullcontext
from typing import Any, Protocol, TypeAlias, cast

from . import _native
from ._failures import Keeper
from ._lazy import load
from ._waiting import run


class _Model(Protocol):
    """One of `ag_ui.core`'s events."""

    def model_dump(self, *, mode: str, by_alias: bool) -> dict[str, Any]: ...


RunEvent: TypeAlias = str | Mapping[str, Any] | _Model | None


class Producer:
    def __init__(self, turn: _native.Turn, chunks: object, keeper: Keeper) -> None:
        self.stream, self._turn = self._open(turn, chunks), turn
        self._chunks, self._keeper = cast("Iterable[object] | AsyncIterable[object]", chunks), keeper

    def _open(self, turn: _native.Turn, chunks: object) -> _native.Stream:
        if not isinstance(chunks, Iterable | AsyncIterable):
            raise TypeError(f"`stream` takes an iterable or async iterable, not {type(chunks).__name__}.")
        return turn.stream()

    def run_blocking(self) -> Any:
        """Gives the last message's id, if any."""
        if not isinstance(self._chunks, Iterable):
            return load("_threads").wait(self.run())
        self._pump(self._chunks)
        return self.stream.wait().wait()

    def _pump(self, chunks: Iterable[object]) -> None:
        with self._ending(), closing(chunks) if isinstance(chunks, Generator) else nullcontext():
            for chunk in chunks:
                self._push(chunk)

    async def _pump_async(self, chunks: AsyncIterable[object]) -> None:
        with self._ending():
            async with aclosing(chunks) if isinstance(chunks, AsyncGenerator) else nullcontext():
                async for chunk in chunks:
                    self._push(chunk)

    def start(self) -> None:
        """Produces beside the running event loop's other work, until the core ends the stream."""
        import asyncio

        if isinstance(chunks := self._chunks, AsyncIterable):
            task = asyncio.create_task(self._pump_async(chunks))
            task.add_done_callback(lambda _: self.stream.interrupt())
            asyncio.create_task(run(self.stream.ended())).add_done_callback(lambda _: task.cancel())
        else:
            # It may block, as a model's synchronous client does.
            load("_threads").start_thread(lambda: self._pump(chunks))

    async def wait(self) -> Any:
        """Gives the last message's id, if any. Cancelling this stops the producer."""
        try:
            return await run(self.stream.wait())
        finally:
            self.stream.interrupt()

    async def run(self) -> Any:
        self.start()
        return await self.wait()

    @contextmanager
    def _ending(self) -> Iterator[None]:
        try:
            yield
            self.stream.finish()
        except Exception as error:
            self.stream.fail(self._keeper.keep(error, self._turn), f"a stream's producer raised {error!r}")
        finally:
            self.stream.interrupt()

    def _push(self, chunk: object) -> None:
        if not isinstance(chunk, str | None):
            raise TypeError(f"A chunk must be a str, not {type(chunk).__name__}. Yield only the text.")
        self.stream.push(chunk)


class RunProducer(Producer):
    """Feeds a stream that also takes AG-UI events."""

    def _open(self, turn: _native.Turn, chunks: object) -> _native.Stream:
        # Iterating over one event would show the user its keys.
        is_one_event = isinstance(chunks, Mapping) or hasattr(chunks, "model_dump")
        if is_one_event or not isinstance(chunks, Iterable | AsyncIterable):
            kind = type(chunks).__name__
            raise TypeError(f"`relay` takes an iterable or async iterable of events, not {kind}.")
        return turn.relay()

    def _push(self, chunk: Any) -> None:
        if isinstance(chunk, str | None):
            self.stream.push(chunk)
        elif hasattr(chunk, "model_dump"):
            self.stream.push_event(chunk.model_dump(mode="json", by_alias=True))
        else:
            self.stream.push_event(chunk)
