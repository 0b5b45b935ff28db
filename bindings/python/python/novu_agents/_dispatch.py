"""Pulls the steps of the core's link on an event loop, and calls the handlers that they ask for."""

from __future__ import annotations

import asyncio
import inspect
import itertools
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextvars import Context, copy_context
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast

from . import _native
from ._agent import SUPPRESS, Agent
from ._api.contexts import CONTEXTS
from ._api.errors import TurnEndedError
from ._asyncio import run
from ._failures import Keeper
from ._threads import Pool
from ._turn import Relayed
from ._verbs import MessageBase

Give: TypeAlias = Callable[[_native.Link, int], bool | None]
"""Hands work to a link under a ticket. Says whether to start pulling, or `None` if there was no work."""

_ENDS_A_TASK = (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)
_PRODUCERS = (Iterator, AsyncIterable)
_STOPPED = (503, [("content-type", "application/json")], b'{"message":"Its event loop stopped."}')
_tickets = itertools.count()
_T = TypeVar("_T")


def _running() -> Future[_T]:
    """A future that nobody who waits for it can cancel."""
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()
    return future


class Work:
    """A request, a run or a test kit's action. Its handlers and log lines see its context variables."""

    def __init__(self) -> None:
        self.ticket, self.context, self.keeper = next(_tickets), copy_context(), Keeper()
        self.outcome: object = None
        self.end: Future[None] = _running()
        self._response: dict[None, Future[_native._Response]] = {}

    @property
    def response(self) -> Future[_native._Response]:
        """Only a database makes a request wait, so the first thread to ask for this makes it."""
        return self._response.setdefault(None, _running())


class Dispatcher:
    def __init__(self, agents: Iterable[Agent]) -> None:
        self.link, self.is_closed = _native.Link(), False
        self.open: dict[int, Work] = {}
        # For what has no ticket, such as the turns of a test kit.
        self.background = Context().run(Work)
        self._agents = {agent.id: agent for agent in agents}
        self._handlers: dict[int, asyncio.Task[None]] = {}
        self._threads = Pool()

    def start(self, give: Give, loop: asyncio.AbstractEventLoop) -> Work | None:
        """Gives work to the link, from any thread. Its handlers will run on `loop`."""
        work, must_pull = Work(), None
        self.open[work.ticket] = work
        try:
            must_pull = give(self.link, work.ticket)
        finally:
            if must_pull is None:
                self._end(work.ticket, None)
        if must_pull and loop is asyncio._get_running_loop():
            Context().run(self._start_pulling)
        elif must_pull:
            loop.call_soon_threadsafe(self._start_pulling, context=Context())
        return None if must_pull is None else work

    async def run(self, give: Give) -> Any:
        """Returns or raises what the work does. Cancelling this cancels a delivery's turn."""
        work = cast(Work, self.start(give, asyncio.get_running_loop()))
        try:
            await asyncio.wrap_future(work.end)
        finally:
            self.link.abandon(work.ticket)
        if isinstance(work.outcome, BaseException):
            raise work.outcome
        return work.outcome

    def _end(self, ticket: int, outcome: object) -> None:
        if work := self.open.pop(ticket, None):
            work.outcome = outcome
            if isinstance(outcome, BaseException) and not work.response.done():
                work.response.set_result(_STOPPED)
            work.end.set_result(None)

    def _start_pulling(self) -> None:
        asyncio.create_task(self._pull()).add_done_callback(self._close_if_stopped)

    async def _pull(self) -> None:
        has_more = True
        while has_more:
            steps, has_more = await run(self.link.next())
            for name, ticket, detail in steps:
                work = self.open.get(ticket, self.background)
                if name == "invoke":
                    work.context.run(self._invoke, detail, work.keeper)
                elif name == "log":
                    work.context.run(_native.log, detail[0], detail[1], None)
                elif name == "cancel" and detail in self._handlers:
                    self._handlers[detail].cancel()
                elif name == "begin":
                    self.open[ticket] = Context().run(Work)
                elif name == "respond":
                    work.response.set_result(detail)
                elif name == "end":
                    self._end(ticket, detail)

    def _close_if_stopped(self, puller: asyncio.Task[None]) -> None:
        if puller.cancelled() or puller.exception():
            self.is_closed = True
            self.link.close()
            for task in self._handlers.values():
                task.cancel()
            if self.open:
                _native.log("error", f"an event loop stopped during {len(self.open)} of its turns", None)
            for ticket in list(self.open):
                self._end(ticket, TurnEndedError("Its event loop stopped.", outcome="unknown"))

    def _invoke(self, invocation: _native.Invocation, keeper: Keeper) -> None:
        id, agent_id, name, event = invocation.names()
        call = _HandlerCall(invocation, self._agents[agent_id], name, keeper)
        try:
            is_async = _is_async(call.handler)
            ctx = CONTEXTS[event][is_async](invocation, keeper)
            if is_async:
                task = self._handlers[id] = asyncio.create_task(call.run_async(ctx))
                task.add_done_callback(lambda _: call.fail_if_cancelled(self._handlers.pop(id)))
            else:
                # A thread cannot be cancelled, so the core counts it as running until it answers.
                self._threads.run(lambda: call.run(ctx))
        except _ENDS_A_TASK:
            raise
        except BaseException as error:
            call.report(error)


class _HandlerCall:
    def __init__(self, invocation: _native.Invocation, agent: Agent, name: str, keeper: Keeper) -> None:
        self._invocation, self.handler, self._keeper = invocation, agent._handlers[name], keeper
        self._describe, self._is_run = partial(agent._describe, name), name == "onRun"
        self._arguments = [] if (error := invocation.error()) is None else [error]

    def run(self, ctx: Any) -> None:
        try:
            if self._invocation.is_cancelled():
                raise TurnEndedError("The turn was cut off while it waited for a thread.")
            answer = self.handler(*self._arguments, ctx)
            if inspect.iscoroutine(answer):
                answer.close()
                raise TypeError("A plain function returned a coroutine. Make the handler an `async def`.")
            self._answer(self._show(ctx, answer) if self._is_producer(answer) else answer)
        except BaseException as error:
            self.report(error)

    async def run_async(self, ctx: Any) -> None:
        try:
            answer = self.handler(*self._arguments, ctx)
            # Twice for `return ctx.reply(...)`.
            while inspect.isawaitable(answer):
                answer = await answer
            self._answer(await self._show(ctx, answer) if self._is_producer(answer) else answer)
        except _ENDS_A_TASK:
            raise
        except BaseException as error:
            self.report(error)

    def _is_producer(self, answer: object) -> bool:
        if self._is_run and isinstance(answer, Iterable):
            # These are content, though Python can iterate over them.
            return not (isinstance(answer, str | bytes | Mapping) or hasattr(answer, "model_dump"))
        return isinstance(answer, _PRODUCERS)

    def _show(self, ctx: Any, producer: object) -> Any:
        return ctx.relay(producer) if self._is_run else ctx.stream(producer)

    def _answer(self, answer: object) -> None:
        if answer is SUPPRESS:
            self._invocation.suppress()
        else:
            self._invocation.answer(None if isinstance(answer, (MessageBase, Relayed)) else answer)

    def fail_if_cancelled(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() or task.exception():
            # If the whole loop is stopping, the link closes first, and a store gets the turn back.
            task.get_loop().call_soon(self._fail, TurnEndedError("The handler was cancelled."))

    def _fail(self, error: BaseException) -> None:
        self._invocation.fail(self._keeper.keep(error), f"{self._describe()} raised {type(error).__name__}")

    def report(self, error: BaseException) -> None:
        if not (self._invocation.is_cancelled() and isinstance(error, TurnEndedError)):
            _native.log("error", f"{self._describe()} raised", error)
        self._fail(error)


def _is_async(handler: Callable[..., Any]) -> bool:
    if inspect.iscoroutinefunction(handler):
        return True
    forms = (handler, inspect.unwrap(handler), type(handler).__call__)
    return any(inspect.iscoroutinefunction(form) or inspect.isasyncgenfunction(form) for form in forms)
