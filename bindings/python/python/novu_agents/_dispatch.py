"""Calls the handlers that the core asks for during one delivery."""

from __future__ import annotations

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._agent import SUPPRESS, Agent
from ._asyncio import run
from ._context import CONTEXTS
from ._errors import TurnEndedError
from ._threads import in_thread
from ._verbs import MessageVerbs

_logger = logging.getLogger("novu_agents")

# An event loop holds its tasks only weakly.
_handler_tasks: set[asyncio.Task[None]] = set()


class Dispatch:
    def __init__(self, agents: Mapping[str, Agent]) -> None:
        self._agents = agents
        self._handler = "on_resolve"
        self._raised: BaseException | None = None
        self._task: asyncio.Task[None] | None = None

    async def follow(self, steps: _native.Call) -> _native.End:
        """Returns when the turn is over."""
        try:
            while True:
                step, steps = await run(steps)
                if isinstance(step, _native.End):
                    return step
                if step is None:
                    self._cancel()
                else:
                    self._task = self._start(step)
        except asyncio.CancelledError:
            self._cancel()
            raise

    async def run(self, steps: _native.Call) -> Any:
        """`follow`, raising what the turn failed with."""
        end = await self.follow(steps)
        if end.has_failed():
            raise self._cause(end.error())
        return end.value()

    def _cancel(self) -> None:
        # Only once, so that the handler can clean up.
        task, self._task = self._task, None
        if task:
            task.cancel()

    def _start(self, invocation: _native.Invocation) -> asyncio.Task[None]:
        task = asyncio.create_task(self._invoke(invocation))
        _handler_tasks.add(task)
        task.add_done_callback(_handler_tasks.discard)
        task.add_done_callback(lambda _: invocation.fail("its handler was cancelled"))
        return task

    def _cause(self, from_core: BaseException | None) -> BaseException:
        if from_core is not None:
            return from_core
        return TurnEndedError("The handler was cancelled.") if self._raised is None else self._raised

    async def _invoke(self, invocation: _native.Invocation) -> None:
        name, event = invocation.handler, invocation.event()
        agent = self._agents[invocation.agent_id]
        if name == "on_error":
            arguments = [self._cause(invocation.error())]
        else:
            arguments, self._handler = [], name
        try:
            answer = await self._call(agent._handlers[name], arguments, event)
            if answer is SUPPRESS:
                invocation.suppress()
            else:
                invocation.answer(None if isinstance(answer, MessageVerbs) else answer)
        except (asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:
            if name != "on_error":
                self._raised = error
            if not (event.is_cancelled() and isinstance(error, TurnEndedError)):
                _logger.exception("`%s` of the agent `%s` raised", name, agent.id)
            invocation.fail(f"`{name}` raised {type(error).__name__}")

    async def _call(self, handler: Callable[..., Any], arguments: list[Any], event: _native.Event) -> Any:
        plain_context, async_context = CONTEXTS[self._handler]
        if not _is_async(handler):
            answer = await in_thread(lambda: handler(*arguments, plain_context(event)))
            if inspect.iscoroutine(answer):
                answer.close()
                raise TypeError("A plain function returned a coroutine. Make the handler an `async def`.")
            return answer
        ctx = async_context(event)
        try:
            answer = handler(*arguments, ctx)
            # Twice for `return ctx.reply(...)`.
            while inspect.isawaitable(answer):
                answer = await answer
            await ctx._finish_streams()
            return answer
        finally:
            ctx._cancel_streams()


def _is_async(handler: Callable[..., Any]) -> bool:
    is_async = inspect.iscoroutinefunction
    return is_async(handler) or is_async(inspect.unwrap(handler)) or is_async(type(handler).__call__)
