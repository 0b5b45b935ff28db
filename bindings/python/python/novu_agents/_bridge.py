"""The bridge: the HTTP endpoint at which Novu calls your agents."""

from __future__ import annotations

import asyncio
import concurrent.futures
import os
import weakref
from asyncio import AbstractEventLoop
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

from . import _asyncio, _native, _threads
from ._agent import Agent
from ._api.bridge import BridgeOptions
from ._dispatch import Dispatcher, Work
from ._http import AsgiApp, BridgeRequest, BridgeResponse, answer_wsgi


@dataclass(frozen=True, kw_only=True)
class Accepted:
    """What `Bridge.accept` made of a request."""

    response: BridgeResponse
    """Send this once the delivery is safely on the queue."""
    delivery: dict[str, Any] | None = field(repr=False)
    """The event to run, if the request was one. It is plain JSON, and holds no secret.

    Its `id` is the same for Novu's retries. It also has an `agentId` and a `conversationId`.
    """


@dataclass(frozen=True, kw_only=True)
class CutOff:
    """A delivery that was acknowledged, and whose turn `Bridge.close` had to cut off."""

    agent_id: str
    """The agent that it was for."""
    conversation_id: str
    """Its conversation."""
    delivery_id: str
    """Novu's id of the delivery."""


class _Serving:
    """A bridge in one process. A forked child has its own, and so does not wait for its parent's turns."""

    def __init__(self, core: _native.Bridge, agents: list[Agent]) -> None:
        self.core, self._agents = core, agents
        self._dispatchers = weakref.WeakKeyDictionary[AbstractEventLoop, Dispatcher]()

    def dispatcher(self, loop: AbstractEventLoop) -> Dispatcher:
        known = self._dispatchers.get(loop) or self._dispatchers.setdefault(loop, Dispatcher(self._agents))
        if known.is_closed:
            known = self._dispatchers[loop] = Dispatcher(self._agents)
        return known

    def receive(
        self, request: _native._Request, loop: AbstractEventLoop
    ) -> tuple[_native._Response, bool, Work | None]:
        """The response, whether to send it only after the turn, and any turn."""
        received: list[_native._Received] = []

        def give(link: _native.Link, ticket: int) -> bool | None:
            received.append(self.core.receive(request, link, ticket))
            return received[0][2]

        work = self.dispatcher(loop).start(give, loop)
        return *received[0][:2], work

    def ends_on(self, loop: AbstractEventLoop | None) -> list[concurrent.futures.Future[None]]:
        dispatcher = self._dispatchers.get(loop) if loop else None
        return [work.end for work in dispatcher.open.copy().values()] if dispatcher else []


class Bridge(BridgeOptions):
    """Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.

    It answers at any path. Threads may share it, and it survives a fork.
    """

    asgi: Callable[..., Awaitable[Any]]
    """An ASGI application. Handlers run on the server's event loop, and its shutdown waits for them."""

    def _configure(self, agents: Iterable[Agent], options: dict[str, Any]) -> None:
        self._agents = list(agents)
        if not all(isinstance(agent, Agent) for agent in self._agents):
            raise TypeError("A bridge takes a list of `Agent`.")
        options["finish_before_response"] = bool(options["finish_before_response"])
        self._client = _native.Client(options, False)
        self._options = options | {"secret_key": None, "api_url": None}
        self._by_process: dict[int, _Serving] = {}
        self._is_closed = False
        self._max_delivery_bytes = self._new_core().max_delivery_bytes()
        self.asgi = AsgiApp(self)

    def wsgi(self, environ: Mapping[str, Any], start_response: Callable[..., Any]) -> list[bytes]:
        """A WSGI application. See `handle`."""
        return answer_wsgi(self, environ, start_response)

    def handle(self, request: BridgeRequest) -> BridgeResponse:
        """Answers a request from blocking code, such as a Django view.

        The turn runs in the background, and the process waits for it before it exits.
        """
        own = _threads.own_loop()
        response, waits, work = self._serving().receive(request._parts(), own.loop)
        if work:
            own.hold_exit(work.end)
            self._call_hook(lambda: work.end)
            if waits:
                work.end.result()
        return _response(*response)

    def accept(self, request: BridgeRequest) -> Accepted:
        """Verifies a request for a queue, and neither runs nor remembers it."""
        response, delivery = self._serving().core.accept(request._parts())
        return Accepted(response=_response(*response), delivery=delivery)

    def run(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """Verifies a delivery again, its age aside, and runs its turn.

        A handler's exception comes out of this call, so that the queue can retry. Only a
        `final_attempt` calls `on_error` and shows the user a notice.
        """
        _threads.wait(self.run_async(delivery, final_attempt=final_attempt))

    async def run_async(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """`run`, with handlers on the caller's event loop. Cancelling it cancels the turn."""
        serving = self._serving()
        dispatcher = serving.dispatcher(asyncio.get_running_loop())
        await dispatcher.run(partial(serving.core.run, delivery, final_attempt))

    def close(self, timeout: float | None = None) -> list[CutOff]:
        """Refuses new deliveries, and waits for the accepted ones.

        Any that outlast `timeout` seconds are cancelled, their users get Novu's notice, and they are
        returned.
        """
        serving = self._serving()
        if serving.ends_on(asyncio._get_running_loop()):
            raise RuntimeError("`close` would block the loop that runs the turns. Await `close_async`.")
        cut_off = self._start_closing(timeout).wait()
        # The turns' last log lines come with their ends.
        concurrent.futures.wait(serving.ends_on(_threads.own_loop_if_started()))
        return _cut_off(cut_off)

    async def close_async(self, timeout: float | None = None) -> list[CutOff]:
        """`close` for asyncio."""
        serving, cut_off = self._serving(), await _asyncio.run(self._start_closing(timeout))
        await asyncio.gather(*map(asyncio.wrap_future, serving.ends_on(asyncio.get_running_loop())))
        return _cut_off(cut_off)

    async def _handle_async(self, request: _native._Request) -> tuple[_native._Response, Work | None]:
        response, waits, work = self._serving().receive(request, asyncio.get_running_loop())
        if work:
            self._call_hook(lambda: asyncio.wrap_future(work.end))
            if waits:
                await asyncio.wrap_future(work.end)
        return response, work

    def _call_hook(self, end: Callable[[], object]) -> None:
        try:
            if hook := self._options["wait_until"]:
                hook(end())
        except Exception as error:
            _native.hook_failed("wait_until", repr(error))

    def _new_core(self) -> _native.Bridge:
        agents = [(agent.id, list(agent._handlers)) for agent in self._agents]
        return _native.Bridge(self._client, agents, self._options)

    def _serving(self) -> _Serving:
        """Made at first use, so that handlers may be added below the line that makes the bridge."""
        if serving := self._by_process.get(os.getpid()):
            return serving
        for agent in self._agents:
            agent._is_serving = True
        return self._by_process.setdefault(os.getpid(), _Serving(self._new_core(), self._agents))

    def _start_closing(self, timeout: float | None) -> _native.Call:
        closing = self._serving().core.close(timeout)
        self._is_closed = True
        return closing

    def _reopen(self) -> None:
        """A test suite starts and stops one application many times."""
        if self._is_closed:
            self._by_process.pop(os.getpid(), None)
            self._is_closed = False

    def __repr__(self) -> str:
        return f"Bridge({self._agents!r})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A bridge holds a secret key, so it cannot be pickled or copied. Make another.")


def _response(status: int, headers: list[tuple[str, str]], body: bytes) -> BridgeResponse:
    return BridgeResponse(status=status, headers=dict(headers), body=body)


def _cut_off(turns: list[dict[str, str]]) -> list[CutOff]:
    names = {"agent_id": "agentId", "conversation_id": "conversationId", "delivery_id": "deliveryId"}
    return [CutOff(**{name: turn[wire_name] for name, wire_name in names.items()}) for turn in turns]
