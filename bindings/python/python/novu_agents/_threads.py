"""Crosses between blocking code and asyncio, taking the caller's context variables along."""

from __future__ import annotations

import asyncio
import atexit
import concurrent.futures
import concurrent.futures.thread  # Registers its exit hook now, so that ours runs before it.
import contextlib
import contextvars
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

_T = TypeVar("_T")


async def in_thread(work: Callable[[], _T]) -> _T:
    """Runs blocking code on a thread of its own.

    In a pool, one conversation would wait for another, and code that was cut off would hold up the exit.
    """
    ended: concurrent.futures.Future[Callable[[], _T]] = concurrent.futures.Future()
    ended.set_running_or_notify_cancel()

    def run() -> None:
        # asyncio would swap some exceptions for its own, so they travel as a result.
        try:
            value = work()
        except BaseException as error:
            ended.set_result(_raising(error))
        else:
            ended.set_result(lambda: value)

    name = "novu-agents handler"
    threading.Thread(target=contextvars.copy_context().run, args=(run,), name=name, daemon=True).start()
    return (await asyncio.wrap_future(ended))()


def _raising(error: BaseException) -> Callable[[], Any]:
    def throw() -> None:
        raise error

    return throw


class _OwnLoop:
    """The event loop for a host that has none."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.unfinished: set[concurrent.futures.Future[Any]] = set()
        threading.Thread(target=self._run, name="novu-agents loop", daemon=True).start()
        atexit.register(_drain)
        # By the time of `atexit`, Python starts no threads and its executors refuse work.
        with contextlib.suppress(AttributeError, RuntimeError):
            threading._register_atexit(_drain)  # type: ignore[attr-defined]

    def _run(self) -> None:
        while True:
            # asyncio lets these out of any task, and they must not end the other turns.
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                self.loop.run_forever()


# By process id. A child keeps its parent's, because closing that would disturb the parent's selector.
_own_loops: dict[int, _OwnLoop] = {}
_locks: dict[int, threading.Lock] = {}


def start(coroutine: Coroutine[Any, Any, _T]) -> concurrent.futures.Future[_T]:
    """Starts `coroutine` on our own event loop. The process waits for it before it exits."""
    process = os.getpid()
    with _locks.setdefault(process, threading.Lock()):
        if process not in _own_loops:
            _own_loops[process] = contextvars.Context().run(_OwnLoop)
    own = _own_loops[process]
    future = asyncio.run_coroutine_threadsafe(coroutine, own.loop)
    own.unfinished.add(future)
    future.add_done_callback(own.unfinished.discard)
    return future


def wait(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """Runs `coroutine` on our own event loop. An exception from a signal handler cancels it."""

    async def capture() -> Callable[[], _T]:
        try:
            value = await coroutine
        except (Exception, SystemExit) as error:
            return _raising(error)
        return lambda: value

    future = start(capture())
    try:
        return future.result()()
    finally:
        future.cancel()


def _drain() -> None:
    if own := _own_loops.get(os.getpid()):
        for future in own.unfinished.copy():
            with contextlib.suppress(concurrent.futures.CancelledError):
                future.exception()
