"""Awaits any Rust future from asyncio.

Each event loop has one socket pair. Rust writes a byte to it when a future has finished, and the
loop's own thread collects the result, so no Rust thread ever needs the GIL.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import itertools
import os
import socket
import threading
import weakref
from typing import Any

from . import _native

_READ_SIZE = 4096
_A_DAY = 24 * 60 * 60


def running_loop() -> asyncio.AbstractEventLoop:
    if (loop := asyncio._get_running_loop()) is None:
        raise RuntimeError(
            "The async calls of novu-agents need asyncio, and do not run under trio or curio. "
            "Use asyncio, as with `hypercorn -k asyncio`, or else `Client` and `bridge.wsgi` on a thread."
        )
    return loop


async def run(call: _native.Call) -> Any:
    """Returns or raises what `call` does. Cancelling this drops the Rust future."""
    loop = running_loop()
    waker = _wakers.get(id(loop))
    if waker is None:
        # The loop keeps the context that a callback was added in, and should not keep this caller's.
        waker = _wakers[id(loop)] = contextvars.Context().run(_Waker, loop)
    ticket = next(waker.tickets)
    task = waker.mailbox.spawn(call, ticket)
    try:
        finished = waker.waiting[ticket] = loop.create_future()
        await finished
    except BaseException:
        waker.waiting.pop(ticket, None)
        task.cancel()
        raise
    return task.result()


class _Waker:
    """One loop's socket pair. Only the loop holds on to it, so closing the loop closes the pair."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.tickets = itertools.count()
        self.waiting: dict[int, asyncio.Future[None]] = {}
        reader, bell = socket.socketpair()
        bell.setblocking(False)
        self.mailbox = _native.Mailbox(bell)
        try:
            loop.add_reader(reader.fileno(), self._on_readable, reader)
        except NotImplementedError:
            # Windows' proactor loop cannot watch a socket, so a Python thread does.
            arguments = (reader, weakref.ref(self))
            threading.Thread(target=_relay, args=arguments, name="novu-agents", daemon=True).start()
            self._stay_with_loop()
        else:
            reader.setblocking(False)
            weakref.finalize(self, reader.close).atexit = False

    def deliver(self) -> None:
        for ticket in self.mailbox.collect():
            finished = self.waiting.pop(ticket, None)
            if finished is not None and not finished.done():
                finished.set_result(None)

    def _on_readable(self, reader: socket.socket) -> None:
        try:
            reader.recv(_READ_SIZE)
        except BlockingIOError:
            return
        self.deliver()

    def _stay_with_loop(self) -> None:
        self.loop.call_later(_A_DAY, self._stay_with_loop)


def _relay(reader: socket.socket, reference: weakref.ref[_Waker]) -> None:
    # `RuntimeError` means that the loop has closed.
    with reader, contextlib.suppress(OSError, RuntimeError):
        reader.setblocking(True)
        while reader.recv(_READ_SIZE) and (waker := reference()):
            waker.loop.call_soon_threadsafe(waker.deliver)
            del waker


# A waker holds its loop, so the loop's id is not reused while the entry lasts.
_wakers: weakref.WeakValueDictionary[int, _Waker] = weakref.WeakValueDictionary()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_wakers.clear)
