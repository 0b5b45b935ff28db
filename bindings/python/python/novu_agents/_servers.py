"""What can be learned of the web server that is calling. Neither WSGI nor ASGI tells any of it."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

_NOTICE_SECONDS = 5


@dataclass
class Server:
    workers: int = 1
    shutdown_limit: float | None = None
    """How long it lets a worker take to stop."""
    is_stopping: Callable[[], bool] | None = None
    tasks: set[asyncio.Task[None]] | None = None
    """Those that it waits for as it stops."""

    @property
    def shutdown_timeout(self) -> float | None:
        """Leaves time to tell the users of the turns that are cut off."""
        limit = self.shutdown_limit
        return None if limit is None else max(limit - _NOTICE_SECONDS, limit / 2)


def find() -> Server:
    """Looks among the callers for gunicorn's worker and uvicorn's server."""
    server, limits = Server(), list[Any]()
    for frame in _frames():
        if not frame.f_globals.get("__name__", "").startswith(("gunicorn.workers", "uvicorn")):
            continue
        owner = frame.f_locals.get("self")
        if hasattr(config := getattr(owner, "cfg", None), "graceful_timeout"):
            # A worker that leaves after `--max-requests` has only `--timeout`.
            limits += [getattr(config, "graceful_timeout", None), getattr(config, "timeout", None) or None]
        elif hasattr(owner, "should_exit") and hasattr(owner, "servers"):
            config = getattr(owner, "config", None)
            limits.append(getattr(config, "timeout_graceful_shutdown", None))
            server.is_stopping = _watching(owner)
            server.tasks = getattr(getattr(owner, "server_state", None), "tasks", None)
        server.workers = max(server.workers, getattr(config, "workers", None) or 1)
    server.shutdown_limit = min((limit for limit in limits if limit is not None), default=None)
    return server


def _watching(uvicorn: Any) -> Callable[[], bool]:
    # It may go on taking requests for a while after the signal.
    return lambda: bool(uvicorn.should_exit) and not any(each.is_serving() for each in uvicorn.servers)


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame
    for task in asyncio.all_tasks() if asyncio._get_running_loop() else ():
        awaited: object = task.get_coro()
        while frame := getattr(awaited, "cr_frame", None):
            yield frame
            awaited = getattr(awaited, "cr_await", None)
