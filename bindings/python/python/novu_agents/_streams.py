"""Feeds a stream from an iterable of either kind. The core decides what a failure means."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from contextlib import aclosing, closing, contextmanager, nullcontext
from typing import Any

from . import _native
from ._failures import Keeper
from ._lazy import load
from ._waiting import run


class Producer:
    def __init__(self, turn: _native.Turn, chunks: object, keeper: Keeper) -> None:
        if not isinstance(chunks, Iterable | AsyncIterable):
            raise TypeError(f"`stream` takes an iterable or async iterable, not {type(chunks).__name__}.")
        self.stream, self._chunks, self._keeper = turn.stream(), chunks, keeper

    def pump(self, chunks: Iterable[str | None]) -> None:
        with self._ending(), closing(chunks) if isinstance(chunks, Generator) else nullcontext():
            for chunk in chunks:
                self._push(chunk)

    async def _pump_async(self, chunks: AsyncIterable[str | None]) -> None:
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
            load("_threads").start_thread(lambda: self.pump(chunks))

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
            self.stream.fail(self._keeper.keep(error), f"a stream's producer raised {error!r}")
        finally:
            self.stream.interrupt()

    def _push(self, chunk: object) -> None:
        if not isinstance(chunk, str | None):
            raise TypeError(f"A chunk must be a str, not {type(chunk).__name__}. Yield only the text.")
        self.stream.push(chunk)
