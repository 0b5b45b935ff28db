"""Calls `on_turn_end`, where it cannot hold up the event loop or harm a turn."""

from __future__ import annotations

import asyncio
import inspect
from functools import partial
from typing import Any, cast

from ._handler_call import ENDS_A_TASK
from ._handlers import Function
from ._logs import IDS
from ._middleware import Hooks
from ._reports import TurnReport
from ._threads import Job, Pool

_PATIENCE_SECONDS = 5


class Reporter:
    def __init__(self, hooks: Hooks, threads: Pool) -> None:
        self._hooks, self._threads = hooks, threads
        self._hook = hooks.on_turn_end and Function(hooks.on_turn_end)
        # An event loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, fields: dict[str, Any], error: BaseException | None) -> asyncio.Task[None]:
        """The task ends with the hook, or else once that has taken too long to wait for."""
        members = {name: fields[name] for name in TurnReport.__annotations__ if name != "error"}
        call = asyncio.create_task(self._call(TurnReport(**members, error=error)))
        self._tasks.add(call)
        call.add_done_callback(self._tasks.discard)

        async def wait() -> None:
            await asyncio.wait([call], timeout=_PATIENCE_SECONDS)

        return asyncio.create_task(wait())

    async def _call(self, report: TurnReport) -> None:
        hook = cast(Function, self._hook)
        try:
            if hook.is_async:
                result = hook.call(report)
            else:
                job = Job(partial(hook.call, report))
                self._threads.run(job.run)
                await job.wait()
                result = job.result()
            if inspect.isawaitable(result):
                async with self._hooks.around_task():
                    await result
        except ENDS_A_TASK:
            raise
        except BaseException as error:
            self._hooks.log_failure("on_turn_end", error, **{name: getattr(report, name) for name in IDS})
