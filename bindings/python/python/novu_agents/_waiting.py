"""The two ways to wait for the core. Everything else is the same for blocking code and asyncio."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeVar

from . import _native
from ._lazy import load

_T = TypeVar("_T")


def blocking(call: _native.Call, convert: Callable[[Any], _T]) -> _T:
    return convert(call.wait())


def awaitable(call: _native.Call, convert: Callable[[Any], _T]) -> Pending[_T]:
    async def wait() -> _T:
        return convert(await run(call))

    return Pending(wait)


def run(call: _native.Call) -> Any:
    # asyncio takes longer to import than all of this package.
    return load("_asyncio").run(call)


class Pending(Coroutine[Any, Any, _T]):
    """The wait for a verb that is already on its way. Unlike a plain coroutine, it may be dropped."""

    def __init__(self, wait: Callable[[], Coroutine[Any, Any, _T]]) -> None:
        self._wait = wait
        self._started: Coroutine[Any, Any, _T] | None = None

    def _coroutine(self) -> Coroutine[Any, Any, _T]:
        self._started = self._started or self._wait()
        return self._started

    def __await__(self) -> Generator[Any, None, _T]:
        return self._coroutine().__await__()

    def send(self, value: Any, /) -> Any:
        return self._coroutine().send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine().throw(*error)

    def close(self) -> None:
        self._coroutine().close()
