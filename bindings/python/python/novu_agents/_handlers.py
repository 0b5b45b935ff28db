"""What an agent's generated decorators stand on."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

from ._api.errors import ConfigError
from ._api.verbs import Showable
from ._logs import DEFAULT
from ._streams import RunEvent
from ._turn import AsyncMessageHandle, MessageHandle, Relayed

_Chunks: TypeAlias = Iterator[str | None] | AsyncIterable[str | None]
_Answer: TypeAlias = "Showable | _Chunks | MessageHandle | AsyncMessageHandle | Relayed[Any] | None"
_Plain = TypeVar("_Plain")
_Async = TypeVar("_Async")
_Handler: TypeAlias = (
    Callable[[_Plain], _Answer] | Callable[[_Async], Awaitable[_Answer] | AsyncIterable[str | None]]
)
_RunAnswer: TypeAlias = "_Answer | Iterable[RunEvent] | AsyncIterable[RunEvent]"
_RunHandler: TypeAlias = (
    Callable[[_Plain], _RunAnswer] | Callable[[_Async], Awaitable[_RunAnswer] | AsyncIterable[RunEvent]]
)
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Function:
    """One of the user's, which runs on the event loop or else on a thread."""

    def __init__(self, call: Callable[..., Any]) -> None:
        forms = (call, inspect.unwrap(call), type(call).__call__)
        self.call = call
        self.is_async = any(map(inspect.iscoroutinefunction, forms)) or any(
            map(inspect.isasyncgenfunction, forms)
        )


class Handlers:
    def __init__(
        self,
        id: str,
        *,
        overlap: Literal["queue", "merge", "interrupt"] = "queue",
        quiet: float | None = None,
    ) -> None:
        """Defines an agent, for a `Bridge` to serve. Add its handlers with decorators such as `on_message`.

        :param id: The agent's identifier in Novu.
        :param overlap: What happens to a message that arrives while a handler is running. With `queue` it is
            handled afterwards. With `merge`, all that waited are handled together. With `interrupt` it
            cancels a handler that is answering a message, and the next call gets both.
        :param quiet: Waits until the user has paused for this many seconds before it handles a message. By
            default there is no wait.
        """
        self._id, self._overlap, self._quiet = id, overlap, quiet
        # By the core's names, such as `onMessage`.
        self._handlers: dict[str, Function] = {}
        self._is_serving = False

    def _add(self, event: str, handler: _Function) -> _Function:
        name = self._describe(event)
        if not callable(handler):
            raise TypeError(f"{name} must be a function, not {type(handler).__name__}.")
        if self._is_serving and event not in self._handlers:
            raise ConfigError(f"A bridge is already serving this agent. Add {name} before it starts.")
        if event in self._handlers:
            DEFAULT.write("warn", f"{name} is set twice, and only the last runs. Have one call the other")
        arguments = ["error", "ctx"] if event == "onError" else ["ctx"]
        try:
            # Some built-in functions have no signature.
            with contextlib.suppress(ValueError):
                inspect.signature(handler, follow_wrapped=False).bind(*arguments)
        except TypeError:
            fix = f"make it take `({', '.join(arguments)})`. The event is in `ctx`, as in `ctx.message`"
            DEFAULT.write("warn", f"{name} will fail when it is called; {fix}")
        self._handlers[event] = Function(handler)
        return handler

    def _outline(self) -> tuple[str, list[str], str | None, float | None]:
        return self._id, list(self._handlers), self._overlap, self._quiet

    def _describe(self, event: str) -> str:
        return f"`{re.sub('(?=[A-Z])', '_', event).lower()}` of the agent `{self._id}`"
