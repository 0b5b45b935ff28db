"""Calls a handler inside its middleware, and answers the core's invocation.

The `async def` functions among them run on the event loop. The plain ones all share one thread, even with an
`async def` between them, so what a plain middleware opens on its thread is open for a plain handler.
"""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterable, Callable, Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._agent import SUPPRESS, Agent
from ._api.contexts import CONTEXTS
from ._api.errors import TurnEndedError
from ._asyncio import run
from ._failures import Keeper
from ._threads import Job
from ._turn import Relayed
from ._verbs import MessageBase

if TYPE_CHECKING:
    from ._dispatch import Dispatcher

ENDS_A_TASK = (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)
_PRODUCERS = (Iterator, AsyncIterable)
_POSTED = (MessageBase, Relayed)
_CANCELLED = "The handler was cancelled."

_Jobs: TypeAlias = "SimpleQueue[Callable[[], object] | None]"
"""For the thread of a plain middleware that is waiting in `next`."""


class HandlerCall:
    def __init__(
        self,
        dispatcher: Dispatcher,
        invocation: _native.Invocation,
        agent: Agent,
        keeper: Keeper,
        locals: dict[str, Any],
    ) -> None:
        self._dispatcher, self._invocation, self._agent = dispatcher, invocation, agent
        self._id, _, self._name, self._event, _ = invocation.names()
        self._keeper, self._locals = keeper, locals
        middleware = () if self._name == "onError" else dispatcher.hooks.middleware
        self._layers = (*middleware, agent._handlers[self._name])
        self._loop = asyncio.get_running_loop()

    def start(self) -> None:
        try:
            if self._layers[0].is_async:
                self._start_task(self._run_async(), self._fail_if_cancelled)
            else:
                # A thread cannot be cancelled, so the core counts it as running until it answers.
                self._dispatcher.threads.run(self._run)
        except ENDS_A_TASK:
            raise
        except BaseException as error:
            self._report(error)

    def _run(self) -> None:
        try:
            self._answer(self._call(0))
        except BaseException as error:
            self._report(error)

    async def _run_async(self) -> None:
        try:
            self._answer(await self._as_task(0, None))
        except ENDS_A_TASK:
            raise
        except BaseException as error:
            self._report(error)

    def _call(self, depth: int) -> object:
        """Calls a plain function, and streams any producer that it returns."""
        if self._invocation.is_cancelled():
            raise TurnEndedError("The turn was cut off before its handler started.")
        ctx = CONTEXTS[self._event][0](self._invocation, self._keeper, self._locals)
        answer = self._enter(depth, ctx, self._next)
        if inspect.iscoroutine(answer):
            answer.close()
            raise TypeError("A plain function returned a coroutine. Make it an `async def`.")
        return self._show(ctx, answer) if self._is_producer(answer) else answer

    async def _call_async(self, depth: int, jobs: _Jobs | None) -> object:
        if depth and self._invocation.is_cancelled():
            raise TurnEndedError("The turn was cut off before its handler started.")
        ctx = CONTEXTS[self._event][1](self._invocation, self._keeper, self._locals)
        answer = self._enter(depth, ctx, self._next_async, jobs)
        # Twice for `return ctx.reply(...)`.
        while inspect.isawaitable(answer):
            answer = await answer
        return await self._show(ctx, answer) if self._is_producer(answer) else answer

    async def _as_task(self, depth: int, jobs: _Jobs | None) -> object:
        if (around := self._dispatcher.hooks.around_task) is nullcontext:
            return await self._call_async(depth, jobs)
        async with around():
            return await self._call_async(depth, jobs)

    def _enter(self, depth: int, ctx: object, inner: Callable[..., object], *arguments: object) -> Any:
        function = self._layers[depth].call
        if depth + 1 < len(self._layers):
            return function(ctx, _only_once(partial(inner, depth + 1, *arguments)))
        return function(self._invocation.error(), ctx) if self._name == "onError" else function(ctx)

    def _next(self, depth: int) -> None:
        self._send(self._on_loop(depth) if self._layers[depth].is_async else self._call(depth)).wait()

    async def _next_async(self, depth: int, jobs: _Jobs | None) -> None:
        call = self._call_async if self._layers[depth].is_async else self._on_thread
        await run(self._send(await call(depth, jobs)))

    def _on_loop(self, depth: int) -> object:
        """Waits for an `async def`, and meanwhile runs the plain functions inside it."""
        jobs: _Jobs = SimpleQueue()
        outcome: Future[object] = Future()

        async def call() -> None:
            try:
                outcome.set_result(await self._as_task(depth, jobs))
            except ENDS_A_TASK:
                raise
            except BaseException as error:
                outcome.set_exception(error)

        self._loop.call_soon_threadsafe(lambda: self._start_task(call(), lambda _: jobs.put(None)))
        while job := jobs.get():
            job()
        if not outcome.done():
            raise TurnEndedError(_CANCELLED)
        return outcome.result()

    async def _on_thread(self, depth: int, jobs: _Jobs | None) -> object:
        job = Job(partial(self._call, depth))
        if jobs:
            jobs.put(partial(copy_context().run, job.run))
        else:
            self._dispatcher.threads.run(job.run)
        try:
            await job.wait()
        except asyncio.CancelledError:
            # A thread cannot be cancelled, and its middleware must not clean up underneath it.
            await job.wait()
            raise
        return job.result()

    def _start_task(
        self, work: Coroutine[Any, Any, None], on_done: Callable[[asyncio.Task[None]], None]
    ) -> None:
        task, running = asyncio.create_task(work), self._dispatcher.tasks
        running.setdefault(self._id, []).append(task)

        def forget(task: asyncio.Task[None]) -> None:
            running[self._id].remove(task)
            if not running[self._id]:
                del running[self._id]
            on_done(task)

        task.add_done_callback(forget)

    def _is_producer(self, answer: object) -> bool:
        if answer is None or isinstance(answer, str):
            return False
        if self._name == "onRun" and isinstance(answer, Iterable):
            # These are content, though Python can iterate over them.
            return not (isinstance(answer, bytes | Mapping) or hasattr(answer, "model_dump"))
        return isinstance(answer, _PRODUCERS)

    def _show(self, ctx: Any, producer: object) -> Any:
        return ctx.relay(producer) if self._name == "onRun" else ctx.stream(producer)

    def _send(self, answer: object) -> _native.Call:
        posts_nothing = answer is SUPPRESS or isinstance(answer, _POSTED)
        return self._invocation.send_answer(None if posts_nothing else answer)

    def _answer(self, answer: object) -> None:
        if answer is SUPPRESS:
            self._invocation.suppress()
        else:
            self._invocation.answer(None if isinstance(answer, _POSTED) else answer)

    def _fail_if_cancelled(self, task: asyncio.Task[None]) -> None:
        if task.cancelled() or task.exception():
            # If the whole loop is stopping, the link closes first, and a store gets the turn back.
            self._loop.call_soon(self._fail, TurnEndedError(_CANCELLED))

    def _describe(self, error: BaseException) -> str:
        or_middleware = ", or its middleware," if len(self._layers) > 1 else ""
        return f"{self._agent._describe(self._name)}{or_middleware} raised {type(error).__name__}"

    def _fail(self, error: BaseException) -> None:
        self._invocation.fail(self._keeper.keep(error, self._invocation.turn()), self._describe(error))

    def _report(self, error: BaseException) -> None:
        # The core logs the failure of any turn that is still running.
        if self._invocation.is_cancelled() and not isinstance(error, TurnEndedError):
            self._dispatcher.hooks.log.write(
                "error",
                f"{self._describe(error)} after its turn was cut off",
                error,
                agent_id=self._agent.id,
                conversation_id=self._invocation.turn().conversation_ref()["conversationId"],
                delivery_id=self._invocation.names()[-1],
            )
        self._fail(error)


def _only_once(inner: Callable[[], object]) -> Callable[[], object]:
    unused = [inner]

    def next() -> object:
        if not unused:
            raise RuntimeError("A middleware called `next` a second time. A turn runs its handler only once.")
        return unused.pop()()

    return next
