"""Pulls the steps of the core's link on an event loop, and calls the handlers that they ask for."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextvars import Context, copy_context
from functools import partial
from typing import Any, TypeAlias, cast

from . import _logs, _native
from ._agent import Agent
from ._api.errors import TurnEndedError
from ._asyncio import run, running_loop
from ._failures import Keeper
from ._handler_call import HandlerCall
from ._middleware import Hooks
from ._reporting import Reporter
from ._threads import Pool, running_future

Give: TypeAlias = Callable[[_native.Link, int], bool | None]
"""Hands work to a link under a ticket. Says whether to start pulling, or `None` if there was no work."""

_STOPPED = (503, [("content-type", "application/json")], b'{"message":"Its event loop stopped."}')
_tickets = itertools.count()


class Work:
    """A request, a run or a test kit's action. Its handlers and log lines see its context variables."""

    def __init__(self) -> None:
        self.ticket, self.context, self.keeper = next(_tickets), copy_context(), Keeper()
        self.outcome: object = None
        # Those of its latest turn, with that turn's delivery id.
        self.locals: tuple[str, dict[str, Any]] = ("", {})
        self.reporting: asyncio.Task[None] | None = None
        self.end: Future[None] = running_future()
        self._response: dict[None, Future[_native._Response]] = {}

    @property
    def response(self) -> Future[_native._Response]:
        """Only a database makes a request wait, so the first thread to ask for this makes it."""
        return self._response.setdefault(None, running_future())

    def after_report(self, action: Callable[[], None]) -> None:
        """A host may freeze or exit at the response or the end, so those wait for `on_turn_end`."""
        if self.reporting:
            self.reporting.add_done_callback(lambda _: action())
        else:
            action()

    def respond(self, response: _native._Response) -> None:
        if not self.response.done():
            self.response.set_result(response)


class Dispatcher:
    def __init__(self, agents: Iterable[Agent], hooks: Hooks) -> None:
        self.link, self.hooks, self.is_closed = _native.Link(), hooks, False
        self.open: dict[int, Work] = {}
        # For what has no ticket, such as the turns of a test kit.
        self.background = Context().run(Work)
        self._agents = {agent.id: agent for agent in agents}
        # By invocation.
        self.tasks: dict[int, list[asyncio.Task[None]]] = {}
        self.threads = Pool(hooks.log)
        self._reporter = Reporter(hooks, self.threads)
        # With OpenTelemetry, each running turn has a context in which its span is current.
        self._traced: dict[str, Context] = {}

    def start(self, give: Give, loop: asyncio.AbstractEventLoop) -> Work | None:
        """Gives work to the link, from any thread. Its handlers will run on `loop`."""
        self.hooks.log.follow_level()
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
        work = cast(Work, self.start(give, running_loop()))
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
            if isinstance(outcome, BaseException):
                work.respond(_STOPPED)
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
                    self._invoke(detail, work)
                elif name == "log":
                    self._log(detail, work)
                elif name == "cancel":
                    for task in self.tasks.get(detail, ()):
                        task.cancel()
                elif name == "begin":
                    self.hooks.log.follow_level()
                    self.open[ticket] = Context().run(Work)
                elif name == "respond":
                    work.after_report(partial(work.respond, detail))
                elif name == "end":
                    work.after_report(partial(self._end, ticket, detail))

    def _close_if_stopped(self, puller: asyncio.Task[None]) -> None:
        if puller.cancelled() or puller.exception():
            self.is_closed = True
            self.link.close()
            for task in itertools.chain(*self.tasks.values()):
                task.cancel()
            if self.open:
                self.hooks.log.write("error", f"an event loop stopped during {len(self.open)} of its turns")
            for ticket in list(self.open):
                self._end(ticket, TurnEndedError("Its event loop stopped.", outcome="unknown"))

    def _invoke(self, invocation: _native.Invocation, work: Work) -> None:
        _, agent_id, name, _, delivery_id = invocation.names()
        if name != "onError" or work.locals[0] != delivery_id:
            work.locals = (delivery_id, {})
        call = HandlerCall(self, invocation, self._agents[agent_id], work.keeper, work.locals[1])
        self._traced.get(delivery_id, work.context).run(call.start)

    def _log(self, record: _logs.Record, work: Work) -> None:
        _, name, _, fields, error = record
        delivery_id = fields.get("delivery_id", "")
        if name == "turn.start" and _logs.telemetry:
            self._traced[delivery_id] = work.context.copy()
        context = self._traced.get(delivery_id, work.context)
        context.run(_native.log, self.hooks.log, record)
        if name == "turn.end":
            self._traced.pop(delivery_id, None)
            if self.hooks.on_turn_end:
                work.reporting = context.run(self._reporter.start, fields, error)
