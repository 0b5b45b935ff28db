"""A bridge in one process. A forked child has its own, and so does not wait for its parent's turns."""

from __future__ import annotations

import asyncio
import concurrent.futures
import math
import weakref
from asyncio import AbstractEventLoop

from . import _asyncio, _logs, _native, _servers, _threads
from ._agent import Agent
from ._dispatch import Dispatcher, Work
from ._middleware import Hooks

_LAST_LINES_SECONDS = 5


class Serving:
    def __init__(
        self, core: _native.Bridge, agents: list[Agent], hooks: Hooks, shutdown_timeout: float | None
    ) -> None:
        self._hooks = hooks
        self.core, self._agents, self._shutdown_timeout = core, agents, shutdown_timeout
        self.server: _servers.Server | None = None
        self._dispatchers = weakref.WeakKeyDictionary[AbstractEventLoop, Dispatcher]()

    def dispatcher(self, loop: AbstractEventLoop) -> Dispatcher:
        known = self._dispatchers.get(loop) or self._dispatchers.setdefault(
            loop, Dispatcher(self._agents, self._hooks)
        )
        if known.is_closed:
            known = self._dispatchers[loop] = Dispatcher(self._agents, self._hooks)
        return known

    def receive(
        self, request: _native.Request, has_hook: bool, loop: AbstractEventLoop
    ) -> tuple[_native._Response | None, Work | None]:
        """The response, unless it is to come with the work, and any work."""
        if self.server is None:
            self.server = _servers.find()
            if self.server.workers > 1:
                self.core.note_several_workers(f"the server has {self.server.workers} workers")
        if _logs.telemetry:
            _logs.telemetry.carry(request)
        received: list[_native._Received] = []

        def give(link: _native.Link, ticket: int) -> bool | None:
            received.append(self.core.receive(request, has_hook, link, ticket))
            return received[0][1]

        work = self.dispatcher(loop).start(give, loop)
        return received[0][0], work

    def ends_on(self, loop: AbstractEventLoop | None) -> list[concurrent.futures.Future[None]]:
        dispatcher = self._dispatchers.get(loop) if loop else None
        return [work.end for work in dispatcher.open.copy().values()] if dispatcher else []

    def close(self, timeout: float | None) -> list[dict[str, str]]:
        cut_off: list[dict[str, str]] = self._start_closing(timeout).wait()
        # The turns' last log lines come with their ends.
        concurrent.futures.wait(self.ends_on(_threads.own_loop_if_started()), _LAST_LINES_SECONDS)
        return cut_off

    async def close_async(self, timeout: float | None) -> list[dict[str, str]]:
        cut_off: list[dict[str, str]] = await _asyncio.run(self._start_closing(timeout))
        if ends := self.ends_on(asyncio.get_running_loop()):
            await asyncio.wait(map(asyncio.wrap_future, ends), timeout=_LAST_LINES_SECONDS)
        return cut_off

    async def stop(self) -> None:
        """`close_async`, under a server that ends the process as soon as its own limit has passed."""
        try:
            await asyncio.wait_for(self.close_async(math.inf), self._timeout())
        except asyncio.TimeoutError:
            self.cut_off()

    def cut_off(self) -> None:
        """Blocks while the users are told, so that the server cannot end the process meanwhile."""
        self.core.close(0).wait()

    def _start_closing(self, timeout: float | None) -> _native.Call:
        return self.core.close(self._timeout() if timeout is None else timeout)

    def _timeout(self) -> float | None:
        given = self._shutdown_timeout
        return (self.server or _servers.find()).shutdown_timeout if given is None else given
