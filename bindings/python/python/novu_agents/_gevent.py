"""Under gevent our threads are greenlets on the host's one thread, which they must not block or mark."""

from __future__ import annotations

import socket
import sys
from collections.abc import Callable
from typing import Any

from . import _native


def is_active() -> bool:
    is_patched = getattr(sys.modules.get("gevent.monkey"), "is_module_patched", None)
    return bool(is_patched and is_patched("socket"))


def wait(call: _native.Call) -> Any:
    """`call.wait()`, while the other greenlets run. Killing this greenlet drops the work."""
    reader, bell = socket.socketpair()
    with reader:
        reader.settimeout(None)
        task = _native.Mailbox(bell).spawn(call, 0)
        try:
            reader.recv(1)
        except BaseException:
            task.cancel()
            raise
    return task.result()


def hide_loop() -> None:
    """Lets only the calling greenlet see the event loop that it is about to run.

    asyncio notes the running loop for a whole thread. Django would take every page for async code, and
    refuse its queries.
    """
    import asyncio

    import greenlet

    owner = greenlet.getcurrent()
    hidden: asyncio.AbstractEventLoop | None = None

    def on_switch(event: str, greenlets: tuple[object, object]) -> None:
        nonlocal hidden
        if owner in greenlets:
            running = asyncio._get_running_loop()
            asyncio._set_running_loop(hidden)
            hidden = running
        if earlier:
            earlier(event, greenlets)

    earlier: Callable[[str, Any], object] | None = greenlet.settrace(on_switch)
