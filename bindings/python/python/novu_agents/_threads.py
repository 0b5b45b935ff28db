"""Crosses between blocking code and asyncio, taking the caller's context variables along."""

from __future__ import annotations

import asyncio
import atexit
import concurrent.futures
import concurrent.futures.thread  # Registers its exit hook now, so that ours runs before it.
import contextlib
import contextvars
import os
import queue
import threading
from collections.abc import Callable, Coroutine
from functools import partial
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

    job = partial(contextvars.copy_context().run, run)
    try:
        threading.Thread(target=job, name="novu-agents handler", daemon=True).start()
    except RuntimeError:
        if os.getpid() not in _own_loops:
            raise
        _own_loops[os.getpid()].spare_jobs.put(job)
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
        # Python 3.12.0 to 3.12.2 start no thread once the main one has ended, when turns may still wait.
        self.spare_jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        threading.Thread(target=self._run_spare_jobs, name="novu-agents spare", daemon=True).start()
        atexit.register(_drain)
        # By the time of `atexit`, Python starts no threads and its executors refuse work.
        with contextlib.suppress(AttributeError, RuntimeError):
            threading._register_atexit(_drain)  # type: ignore[attr-defined]

    def _run_spare_jobs(self) -> None:
        while True:
            self.spare_jobs.get()()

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
    own = _own_loops.get(os.getpid())
    if own and own.loop is asyncio._get_running_loop():
        coroutine.close()
        raise RuntimeError("This call would block its own event loop. In an `async def`, use its async form.")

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
