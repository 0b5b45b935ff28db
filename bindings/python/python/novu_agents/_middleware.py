"""The types of middleware, and all else that a bridge runs around its handlers."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ._api.contexts import AsyncContext, Context
from ._handlers import Function, _Answer
from ._logs import DEFAULT, Log

Next: TypeAlias = Callable[[], None]
"""Runs any later middleware and the handler, and sends its answer. It raises what they raise."""
AsyncNext: TypeAlias = Callable[[], Awaitable[None]]
"""`Next`, for an `async def` middleware."""
Middleware: TypeAlias = (
    Callable[[Context, Next], _Answer] | Callable[[AsyncContext, AsyncNext], Awaitable[_Answer]]
)
"""A function of `(ctx, next)` that runs around each handler."""


@dataclass
class Hooks:
    log: Log = DEFAULT
    middleware: list[Function] = field(default_factory=list)
    on_turn_end: Callable[[Any], object] | None = None
    around_task: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
    """A web framework's set-up and clean-up for the user's async code."""

    def use(self, middleware: Middleware) -> None:
        if not callable(middleware):
            kind = type(middleware).__name__
            raise TypeError(f"A middleware must be a function of `(ctx, next)`, not {kind}.")
        self.middleware.append(Function(middleware))

    def log_failure(self, hook: str, error: BaseException, **fields: object) -> None:
        self.log.write("error", f"the hook `{hook}` failed: {error!r}", error, **fields)
