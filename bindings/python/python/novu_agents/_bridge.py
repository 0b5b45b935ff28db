"""The bridge: the HTTP endpoint at which Novu calls your agents."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal, NoReturn

from . import _asyncio, _native, _threads
from ._agent import Agent
from ._dispatch import Dispatch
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


class Bridge:
    """Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.

    It answers at any path. Threads may share it, and it survives a fork.
    """

    asgi: Callable[..., Awaitable[Any]]
    """An ASGI application. Handlers run on the server's event loop, and its shutdown waits for them."""

    def __init__(
        self,
        agents: Iterable[Agent],
        *,
        turn_deadline: float | None = None,
        finish_before_response: bool = False,
        wait_until: Callable[[Any], object] | None = None,
        secret_key: str | None = None,
        api_url: str | None = None,
        region: Literal["us", "eu"] | None = None,
        timeout: float | None = None,
        max_retries: int | None = None,
        resend_when_unsure: bool = False,
        ca_file: str | PathLike[str] | None = None,
        max_delivery_bytes: int | None = None,
    ) -> None:
        """Checks the options, and raises `ConfigError` for a wrong one. The rest are `Client`'s.

        :param turn_deadline: How many seconds a turn may run before it is cancelled. The default is 600.
        :param finish_before_response: Acknowledge only once the turn is over, for a host that freezes
            after the response. Novu gives up after about 90 seconds.
        :param wait_until: Is given each turn's end: an `asyncio.Future` under ASGI, and else a
            `concurrent.futures.Future`. For a host that stays awake until such a future is done.
        :param max_delivery_bytes: The largest delivery to take. The default is 64 MiB, since Novu 3.19.0
            repeats a conversation's inline files in each of its deliveries.
        """
        self._agents = list(agents)
        if not all(isinstance(agent, Agent) for agent in self._agents):
            raise TypeError("A bridge takes a list of `Agent`.")
        self._agent_by_id = {agent.id: agent for agent in self._agents}
        self._client = _native.Client(
            secret_key, api_url, region, timeout, max_retries, resend_when_unsure, ca_file, None
        )
        self._limits = (turn_deadline, max_delivery_bytes)
        self._finish_before_response = finish_before_response
        self._wait_until = wait_until
        # By process id: a forked child must not wait for its parent's turns.
        self._cores: dict[int, _native.Bridge] = {}
        self._is_closed = False
        self._turns: set[asyncio.Task[Any]] = set()
        self._max_delivery_bytes = self._new_core().max_delivery_bytes()
        self.asgi = AsgiApp(self)

    def wsgi(self, environ: Mapping[str, Any], start_response: Callable[..., Any]) -> list[bytes]:
        """A WSGI application. See `handle`."""
        return answer_wsgi(self, environ, start_response)

    def handle(self, request: BridgeRequest) -> BridgeResponse:
        """Answers a request from blocking code, such as a Django view.

        The turn runs in the background, and the process waits for it before it exits.
        """
        response, steps = self._core().receive(request._parts())
        if steps:
            turn = _threads.start(self._follow(steps))
            if self._wait_until:
                self._wait_until(turn)
            if self._finish_before_response:
                turn.result()
        return _response(*response)

    def accept(self, request: BridgeRequest) -> Accepted:
        """Verifies a request for a queue, and neither runs nor remembers it."""
        response, delivery = self._core().accept(request._parts())
        return Accepted(response=_response(*response), delivery=delivery)

    def run(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """Verifies a delivery again, its age aside, and runs its turn.

        A handler's exception comes out of this call, so that the queue can retry. Only a
        `final_attempt` calls `on_error` and shows the user a notice.
        """
        _threads.wait(self.run_async(delivery, final_attempt=final_attempt))

    async def run_async(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """`run`, with handlers on the caller's event loop. Cancelling it cancels the turn."""
        await Dispatch(self._agent_by_id).run(self._core().run(delivery, final_attempt))

    def close(self, timeout: float | None = None) -> list[CutOff]:
        """Refuses new deliveries, and waits for the accepted ones.

        Any that outlast `timeout` seconds are cancelled, their users get Novu's notice, and they are
        returned.
        """
        if any(turn.get_loop() is asyncio._get_running_loop() for turn in self._turns.copy()):
            raise RuntimeError("`close` would block the loop that runs the turns. Await `close_async`.")
        return _cut_off(self._start_closing(timeout).wait())

    async def close_async(self, timeout: float | None = None) -> list[CutOff]:
        """`close` for asyncio."""
        return _cut_off(await _asyncio.run(self._start_closing(timeout)))

    async def _handle_async(
        self, request: _native._Request
    ) -> tuple[_native._Response, asyncio.Task[None] | None]:
        response, steps = self._core().receive(request)
        if not steps:
            return response, None
        # A task of its own, because a server may cancel a request whose caller has left.
        turn = asyncio.create_task(self._follow(steps))
        self._turns.add(turn)
        turn.add_done_callback(self._turns.discard)
        if self._wait_until:
            self._wait_until(asyncio.shield(turn))
        if self._finish_before_response:
            await asyncio.shield(turn)
        return response, turn

    async def _follow(self, steps: _native.Call) -> None:
        await Dispatch(self._agent_by_id).follow(steps)

    def _new_core(self) -> _native.Bridge:
        agents = [(agent.id, list(agent._handlers)) for agent in self._agents]
        return _native.Bridge(self._client, agents, *self._limits)

    def _core(self) -> _native.Bridge:
        """Made at first use, so that handlers may be added below the line that makes the bridge."""
        if core := self._cores.get(os.getpid()):
            return core
        for agent in self._agents:
            agent._is_serving = True
        return self._cores.setdefault(os.getpid(), self._new_core())

    def _start_closing(self, timeout: float | None) -> _native.Call:
        closing = self._core().close(timeout)
        self._is_closed = True
        return closing

    def _reopen(self) -> None:
        """A test suite starts and stops one application many times."""
        if self._is_closed:
            self._cores.pop(os.getpid(), None)
            self._is_closed = False

    def __repr__(self) -> str:
        return f"Bridge({self._agents!r})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A bridge holds a secret key, so it cannot be pickled or copied. Make another.")


def _response(status: int, headers: list[tuple[str, str]], body: bytes) -> BridgeResponse:
    return BridgeResponse(status=status, headers=dict(headers), body=body)


def _cut_off(turns: list[dict[str, str]]) -> list[CutOff]:
    return [
        CutOff(
            agent_id=turn["agentId"], conversation_id=turn["conversationId"], delivery_id=turn["deliveryId"]
        )
        for turn in turns
    ]
