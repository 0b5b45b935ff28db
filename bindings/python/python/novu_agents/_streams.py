"""Feeds a stream from an iterable of either kind. Each pump returns the last message's id, if any."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from typing import cast

from . import _native
from ._waiting import runner


def pump(stream: _native.Stream, chunks: Iterable[str]) -> str | None:
    try:
        for chunk in chunks:
            _push(stream, chunk)
    except Exception:
        stream.interrupt().wait()
        raise
    else:
        return cast("str | None", stream.finish().wait())
    finally:
        stream.interrupt()
        if isinstance(chunks, Generator):
            chunks.close()


async def pump_async(stream: _native.Stream, chunks: Iterable[str] | AsyncIterable[str]) -> str | None:
    from ._threads import in_thread

    try:
        if not isinstance(chunks, AsyncIterable):
            # It may block, as a model's synchronous client does.
            return await in_thread(lambda: pump(stream, chunks))
        async for chunk in chunks:
            _push(stream, chunk)
    except Exception:
        await runner()(stream.interrupt())
        raise
    else:
        return cast("str | None", await runner()(stream.finish()))
    finally:
        stream.interrupt()
        if isinstance(chunks, AsyncGenerator):
            await chunks.aclose()


def check_iterable(chunks: object) -> None:
    if not isinstance(chunks, Iterable | AsyncIterable):
        raise TypeError(f"`stream` takes an iterable or async iterable of str, not {type(chunks).__name__}.")


def _push(stream: _native.Stream, chunk: object) -> None:
    if not isinstance(chunk, str):
        raise TypeError(f"A stream's chunk must be a str, not {type(chunk).__name__}. Yield only the text.")
    stream.push(chunk)
