"""The two ways to wait for the core. Everything else is the same for blocking code and asyncio."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import cache
from typing import Any, TypeAlias, TypeVar

from . import _native

_T = TypeVar("_T")

Wait: TypeAlias = Callable[[_native.Call, Any], Any]
"""Waits for a call, and then gives the second argument, or for `RESULT` the call's own result."""

RESULT = object()


def blocking(call: _native.Call, value: Any) -> Any:
    result = call.wait()
    return result if value is RESULT else value


def awaitable(call: _native.Call, value: Any) -> Any:
    async def wait() -> Any:
        result = await runner()(call)
        return result if value is RESULT else value

    return Pending(wait)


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


@cache
def runner() -> Callable[[_native.Call], Awaitable[Any]]:
    # asyncio takes longer to import than all of this package.
    from ._asyncio import run

    return run
