"""Crosses between blocking code and asyncio, taking the caller's context variables along."""

from __future__ import annotations

import asyncio
import atexit
import collections
import concurrent.futures
import concurrent.futures.thread  # Registers its exit hook now, so that ours runs before it.
import contextlib
import contextvars
import os
import queue
import threading
import weakref
from collections.abc import Callable, Coroutine
from functools import cache, partial
from typing import Any, TypeVar, cast

from . import _gevent
from ._logs import DEFAULT, Log

_T = TypeVar("_T")
_HANDLER_THREADS = 256

clean_ups: set[Callable[[], None]] = set()
"""Each is called on a thread of ours after the user's code, for a framework that keeps things by thread."""


def running_future() -> concurrent.futures.Future[_T]:
    """A future that nobody who waits for it can cancel."""
    future: concurrent.futures.Future[_T] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()
    return future


def _run_and_clean_up(work: Callable[[], object]) -> None:
    try:
        work()
    finally:
        for clean_up in clean_ups.copy():
            try:
                clean_up()
            except Exception as error:
                DEFAULT.write("error", f"the clean-up after a handler failed: {error!r}", error)


def start_thread(work: Callable[[], object]) -> None:
    """Runs blocking code on a thread of its own.

    It is a daemon, so that code that was cut off does not hold up the exit.
    """
    _start(partial(contextvars.copy_context().run, _run_and_clean_up, work))


def _start(job: Callable[[], object]) -> None:
    try:
        threading.Thread(target=job, name="novu-agents handler", daemon=True).start()
    except RuntimeError:
        if os.getpid() not in _own_loops:
            raise
        _own_loops[os.getpid()].spare_jobs.put(job)


class Pool:
    """The threads of plain `def` handlers. Unlike an executor's, they are daemons, and none stays idle."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._lock, self._threads, self._has_warned = threading.Lock(), 0, False
        self._waiting = collections.deque[Callable[[], object]]()

    def run(self, work: Callable[[], object]) -> None:
        job = partial(contextvars.copy_context().run, _run_and_clean_up, work)
        with self._lock:
            has_room = self._threads < _HANDLER_THREADS
            if has_room:
                _start(partial(self._work, job))
                self._threads += 1
            else:
                self._waiting.append(job)
        if not has_room and not self._has_warned:
            self._has_warned = True
            problem = (
                f"{_HANDLER_THREADS} plain `def` handlers are running, so further turns wait for a thread"
            )
            self._log.write("warn", f"{problem}. Use `async def`, or more workers with a store")

    def _work(self, job: Callable[[], object] | None) -> None:
        while job:
            job()
            with self._lock:
                job = self._waiting.popleft() if self._waiting else None
                self._threads -= job is None


class Job:
    """Blocking code that one thread runs and a task waits for."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work
        # asyncio would swap some exceptions for its own, so they travel as a result.
        self._ended: concurrent.futures.Future[tuple[object, BaseException | None]] = running_future()

    def run(self) -> None:
        try:
            self._ended.set_result((self._work(), None))
        except BaseException as error:
            self._ended.set_result((None, error))

    async def wait(self) -> None:
        await asyncio.wrap_future(self._ended)

    def result(self) -> object:
        value, error = self._ended.result()
        if error is not None:
            raise error
        return value


class _OwnLoop:
    """The event loop for a host that has none."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.unfinished: set[concurrent.futures.Future[Any]] = set()
        threading.Thread(target=self._run, name="novu-agents loop", daemon=True).start()
        # Python 3.12.0 to 3.12.2 start no thread once the main one has ended, when turns may still wait.
        self.spare_jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        threading.Thread(target=self._run_spare_jobs, name="novu-agents spare", daemon=True).start()
        _register_drain()

    def hold_exit(self, future: concurrent.futures.Future[Any]) -> None:
        """The process waits for `future` before it exits."""
        self.unfinished.add(future)
        future.add_done_callback(self.unfinished.discard)

    def _run_spare_jobs(self) -> None:
        while True:
            self.spare_jobs.get()()

    def _run(self) -> None:
        if _gevent.is_active():
            _gevent.hide_loop()
        while True:
            # asyncio lets these out of any task, and they must not end the other turns.
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                self.loop.run_forever()


# By process id. A child keeps its parent's, because closing that would disturb the parent's selector.
_own_loops: dict[int, _OwnLoop] = {}
_locks: dict[int, threading.Lock] = {}
_exit_methods: list[weakref.WeakMethod[Callable[[], None]]] = []


def own_loop() -> _OwnLoop:
    process = os.getpid()
    with _locks.setdefault(process, threading.Lock()):
        if process not in _own_loops:
            _own_loops[process] = contextvars.Context().run(_OwnLoop)
    return _own_loops[process]


def own_loop_if_started() -> asyncio.AbstractEventLoop | None:
    return own.loop if (own := _own_loops.get(os.getpid())) else None


def wait(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """Runs `coroutine` on our own event loop. An exception from a signal handler cancels it."""
    own = own_loop()
    if own.loop is asyncio._get_running_loop():
        coroutine.close()
        raise RuntimeError("This call would block its own event loop. In an `async def`, use its async form.")

    async def capture() -> tuple[Any, BaseException | None]:
        # asyncio would swap some exceptions for its own, so they travel as a result.
        try:
            return await coroutine, None
        except (Exception, SystemExit) as error:
            return None, error

    future = asyncio.run_coroutine_threadsafe(capture(), own.loop)
    own.hold_exit(future)
    try:
        value, error = future.result()
    finally:
        future.cancel()
    if error is not None:
        raise error
    return cast(_T, value)


def at_exit(method: Callable[[], None]) -> None:
    """Calls a method as the process exits, if its object is still there."""
    _register_drain()
    _exit_methods[:] = [*(earlier for earlier in _exit_methods if earlier()), weakref.WeakMethod(method)]


@cache
def _register_drain() -> None:
    atexit.register(_drain)
    # By the time of `atexit`, Python starts no threads and its executors refuse work.
    with contextlib.suppress(AttributeError, RuntimeError):
        threading._register_atexit(_drain)  # type: ignore[attr-defined]


def _drain() -> None:
    for reference in _exit_methods.copy():
        if method := reference():
            method()
    if own := _own_loops.get(os.getpid()):
        for future in own.unfinished.copy():
            with contextlib.suppress(concurrent.futures.CancelledError):
                future.exception()
