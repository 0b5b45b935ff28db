"""The bridge: the HTTP endpoint at which Novu calls your agents."""

from __future__ import annotations

import asyncio
import concurrent.futures
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

from . import _asyncio, _native, _serverless, _threads
from ._agent import Agent
from ._api.bridge import CONNECTION_OPTIONS, BridgeOptions
from ._api.errors import ConfigError
from ._client_base import ClientBase
from ._dispatch import Work
from ._http import AsgiApp, BridgeRequest, BridgeResponse, answer_wsgi, to_response
from ._logs import Log
from ._middleware import Hooks, Middleware
from ._reports import BridgeStats
from ._serving import Serving

_Middleware = TypeVar("_Middleware", bound=Middleware)

# A worker goes on although its program keeps no reference to it.
_started: set[Bridge] = set()


@dataclass(frozen=True, kw_only=True)
class Accepted:
    """The result of `Bridge.accept`: an event for your job queue, and the response for Novu."""

    response: BridgeResponse
    """Send this to Novu once `delivery` is safely on your queue."""
    delivery: dict[str, Any] | None = field(repr=False)
    """The event to give to `Bridge.run`, if the request was one. It is plain JSON, and holds no secret.

    Its `id` is the same for Novu's retries. It also has an `agentId` and a `conversationId`.
    """


@dataclass(frozen=True, kw_only=True)
class CutOff:
    """An event that the bridge had accepted, and that `Bridge.close` cancelled when its time ran out."""

    agent_id: str
    """The agent that it was for."""
    conversation_id: str
    """The id of its conversation."""
    delivery_id: str
    """Novu's id of the event."""


class Bridge(BridgeOptions):
    """The HTTP endpoint at which Novu calls your agents.

        bridge = Bridge([helpdesk])  # reads NOVU_SECRET_KEY
        app = bridge.asgi  # or bridge.wsgi

    It checks each request's signature, answers Novu at once, and then runs the handler. Handling one event is
    called a turn. It answers at any path. Threads may share it, and it survives a fork.
    """

    asgi: Callable[..., Awaitable[Any]]
    """An ASGI application. Handlers run on the server's event loop, and its shutdown waits for them."""

    def _configure(self, agents: Iterable[Agent], options: dict[str, Any]) -> None:
        self._agents = list(agents)
        if not all(isinstance(agent, Agent) for agent in self._agents):
            raise TypeError("A bridge takes a list of `Agent`.")
        options["finish_before_response"] = bool(options["finish_before_response"])
        if options["on_turn_end"] is not None and not callable(options["on_turn_end"]):
            raise TypeError("`on_turn_end` must be a function that takes a `TurnReport`.")
        self._client, log = _client_of(options)
        self._hooks = Hooks(log, on_turn_end=options["on_turn_end"])
        if options["on_turn_end"]:
            _native.log_reports()
        if isinstance(keys := options["previous_secret_keys"], list | tuple):
            options["previous_secret_keys"] = _Secrets(keys)
        self._must_check_host = not (options["finish_before_response"] or options["wait_until"])
        self._options = options | {"secret_key": None, "api_url": None}
        self._by_process: dict[int, Serving] = {}
        self._is_closed = False
        self._has_database = self._new_core().has_database()
        self.asgi = self._app = AsgiApp(self)
        _threads.at_exit(self._stop_at_exit)

    def use(self, middleware: _Middleware) -> _Middleware:
        """Adds `middleware(ctx, next)` around every handler but `on_error`. The first is outermost.

        `next()` runs the handler and sends its answer. What the middleware returns is posted as a handler's
        answer is, so it may answer without calling `next`. An `async def` awaits `next()`. A turn's plain
        functions all run on one thread, so a plain middleware's transaction covers a plain handler.
        """
        self._hooks.use(middleware)
        return middleware

    def stats(self) -> BridgeStats:
        """What the bridge is doing in this process. It asks no database, so it suits a readiness probe."""
        return BridgeStats(**self._serving().core.stats())

    def lifespan(self, app: object = None) -> AbstractAsyncContextManager[None]:
        """For `FastAPI(lifespan=bridge.lifespan)`, or for `async with` inside your own lifespan.

        At start-up it opens the `store`, if that is a database. At shutdown it waits for the running
        handlers.
        """
        return self._app.lifespan()

    def lambda_handler(self, event: Mapping[str, Any], context: object = None) -> dict[str, Any]:
        """A handler for AWS Lambda, behind a function URL or API Gateway.

        It answers once your handler has finished. One that would outlast the function's timeout is cancelled
        in time to tell its user.
        """
        serving, own = self._serving(), _threads.own_loop()
        response, work = serving.receive(
            _serverless.lambda_request(event)._read(serving.core), True, own.loop
        )
        if work and concurrent.futures.wait([work.end], _serverless.seconds_for_turn(context)).not_done:
            self._retire()
            serving.close(0)
        return _serverless.lambda_response(to_response(*(response or cast(Work, work).response.result())))

    def wsgi(self, environ: Mapping[str, Any], start_response: Callable[..., Any]) -> list[bytes]:
        """A WSGI application. Handlers run in the background, and the process waits for them at exit."""
        return answer_wsgi(self, environ, start_response)

    def handle(self, request: BridgeRequest) -> BridgeResponse:
        """Answers Novu's request from blocking code, such as a web framework's view.

        The handler runs in the background, and the process waits for it before it exits.
        """
        return self._handle(request._read(self._serving().core))

    def accept(self, request: BridgeRequest) -> Accepted:
        """Checks a request's signature, and gives its event for your own job queue. Pass that to `run` later.

        It does not detect repeats, so use the event's `id` as the job's id.
        """
        core = self._serving().core
        response, delivery = core.accept(request._read(core))
        return Accepted(response=to_response(*response), delivery=delivery)

    def start(self) -> None:
        """Opens the `store` database, and handles its waiting events in the background until `close`.

        A first request or an ASGI start-up does the same, so only a worker with no web server needs this.
        After an `UnavailableError` the bridge goes on trying. After any other error it is closed.
        """
        _threads.wait(self.start_async())

    async def start_async(self) -> None:
        """`start`, with handlers on the caller's event loop."""
        serving = self._serving()
        _started.add(self)
        await serving.dispatcher(_asyncio.running_loop()).run(serving.core.start)

    def forget(self, conversation_id: str) -> None:
        """Erases all that the `store` has of a conversation, including its waiting and running events."""
        self._serving().core.forget(conversation_id).wait()

    async def forget_async(self, conversation_id: str) -> None:
        """`forget` for asyncio."""
        await _asyncio.run(self._serving().core.forget(conversation_id))

    def run(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """Handles an event that `accept` gave. Its signature is checked again, but not its age.

        A handler's exception comes out of this call, so that your queue can retry.

        :param final_attempt: Pass `False` if the queue will retry. A failure then does not call `on_error`,
            and shows the user nothing.
        """
        _threads.wait(self.run_async(delivery, final_attempt=final_attempt))

    async def run_async(self, delivery: Mapping[str, Any], *, final_attempt: bool = True) -> None:
        """`run`, with handlers on the caller's event loop. Cancelling it cancels the turn."""
        serving = self._serving()
        dispatcher = serving.dispatcher(_asyncio.running_loop())
        await dispatcher.run(partial(serving.core.run, delivery, final_attempt))

    def close(self, timeout: float | None = None) -> list[CutOff]:
        """Refuses new events, waits for the accepted ones, and returns those that it had to cancel.

        Their users see Novu's error message. If the `store` is a database, they see none, and the unfinished
        events stay there for another process.

        :param timeout: How many seconds to wait. The default is `shutdown_timeout`, or else just under the
            limit of gunicorn or uvicorn, or else as long as it takes.
        """
        serving = self._serving()
        if serving.ends_on(asyncio._get_running_loop()):
            raise RuntimeError("`close` would block the loop that runs the turns. Await `close_async`.")
        self._mark_closed()
        return _cut_off(serving.close(timeout))

    async def close_async(self, timeout: float | None = None) -> list[CutOff]:
        """`close` for asyncio."""
        self._mark_closed()
        return _cut_off(await self._serving().close_async(timeout))

    def _handle(self, request: _native.Request) -> BridgeResponse:
        own = _threads.own_loop()
        response, work = self._serving().receive(request, bool(self._options["wait_until"]), own.loop)
        if work:
            own.hold_exit(work.end)
            self._stay_awake(lambda: work.end)
        return to_response(*(response or cast(Work, work).response.result()))

    async def _handle_async(self, request: _native.Request) -> tuple[_native._Response, Work | None]:
        loop = _asyncio.running_loop()
        response, work = self._serving().receive(request, bool(self._options["wait_until"]), loop)
        if work:
            self._stay_awake(lambda: asyncio.wrap_future(work.end))
        return response or await asyncio.wrap_future(cast(Work, work).response), work

    def _mark_closed(self) -> None:
        self._is_closed = True
        _started.discard(self)

    def _retire(self) -> Serving | None:
        """What has served so far, for the caller to close. A later request starts anew."""
        return None if self._is_closed else self._by_process.pop(os.getpid(), None)

    def _stop_at_exit(self) -> None:
        if serving := self._retire():
            # Only our own event loop is sure to be running still.
            serving.close(None if serving.ends_on(_threads.own_loop_if_started()) else 0)

    def _stay_awake(self, end: Callable[[], object]) -> None:
        if self._must_check_host:
            self._must_check_host = False
            if warning := _serverless.freeze_warning():
                self._hooks.log.write("warn", warning)
        try:
            if hook := self._options["wait_until"]:
                hook(end())
        except Exception as error:
            self._hooks.log_failure("wait_until", error)

    def _new_core(self) -> _native.Bridge:
        handlers = [agent._outline() for agent in self._agents]
        return _native.Bridge(self._client, handlers, self._options, self._hooks.log)

    def _serving(self) -> Serving:
        """Made at first use, so that handlers may be added below the line that makes the bridge."""
        if serving := self._by_process.get(os.getpid()):
            return serving
        for agent in self._agents:
            agent._is_serving = True
        serving = Serving(self._new_core(), self._agents, self._hooks, self._options["shutdown_timeout"])
        return self._by_process.setdefault(os.getpid(), serving)

    def _reopen(self) -> None:
        """A test suite starts and stops one application many times."""
        if self._is_closed:
            self._by_process.pop(os.getpid(), None)
            self._is_closed = False

    def __repr__(self) -> str:
        return f"Bridge({self._agents!r})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A bridge holds a secret key, so it cannot be pickled or copied. Make another.")


class _Secrets(tuple[str, ...]):
    def __repr__(self) -> str:
        return "(…)"


def _client_of(options: dict[str, Any]) -> tuple[_native.Client, Log]:
    client, log = options["client"], Log(options["logger"])
    if client is None:
        return _native.Client(options, False, log), log
    if not isinstance(client, ClientBase):
        raise TypeError(f"`client` must be a `Client` or an `AsyncClient`, not {type(client).__name__}.")
    for name in CONNECTION_OPTIONS:
        if options[name] is not None and options[name] is not False:
            raise ConfigError(f"A bridge takes `client` or `{name}`, not both. Give `{name}` to the client.")
    return client._core, client._log if options["logger"] is None else log


def _cut_off(turns: list[dict[str, str]]) -> list[CutOff]:
    names = {"agent_id": "agentId", "conversation_id": "conversationId", "delivery_id": "deliveryId"}
    return [CutOff(**{name: turn[wire_name] for name, wire_name in names.items()}) for turn in turns]
