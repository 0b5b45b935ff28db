"""What a handler's generated context stands on. Each member is decoded when it is first read."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, cast, overload

from . import _native
from ._api.errors import ValidationError
from ._failures import Keeper
from ._verbs import _Handle
from ._waiting import run
from ._wire import read
from .generated.deliveries_results import Attachment, Message, Reaction
from .generated.turns import ToolCall

_T = TypeVar("_T")
_Bytes = TypeVar("_Bytes")
_CancelReason: TypeAlias = Literal["stopped", "interrupted", "deadline", "closed"]


class LlmMessage(TypedDict):
    """A message as the OpenAI and Anthropic SDKs take it."""

    role: Literal["user", "assistant"]
    """Who wrote it."""
    content: str
    """Text that is not blank."""


@dataclass(frozen=True)
class ToolDecision(Generic[_Handle]):
    """A user's answer to `request_tool_approval`."""

    approved: bool
    """Whether the call may go ahead."""
    tool_call: ToolCall
    """The call. Its name is empty if the request has left the history that Novu sends."""
    approval_message: _Handle | None
    """The card that was clicked, to edit or delete, if Novu named it."""


class Event:
    """Its subclasses also inherit from a turn."""

    def __init__(self, event: _native.Invocation, keeper: Keeper, locals: dict[str, Any]) -> None:
        self._event, self._locals = event, locals
        super().__init__(event.turn(), keeper)  # type: ignore[call-arg]

    def _read(self, record: type[_T], name: str) -> _T:
        value = read(record, self._event.member(name))
        for each in value if isinstance(value, list) else [value]:
            message = each.message if isinstance(each, Reaction) else each
            for attachment in message.attachments if isinstance(message, Message) else ():
                object.__setattr__(attachment, "_download", partial(self._download, attachment.url))
        return cast(_T, value)

    def _download(self, url: str | None) -> Any:
        return cast(Any, self)._wait(self._event.download(url), lambda data: data)

    def _finish_once(self, key: str, result: object) -> _native.Call:
        try:
            return self._event.finish_once(key, result)
        except ValidationError as error:
            raise TypeError("The function of `once` has run, but its result has no JSON form.") from error

    def _decision(self) -> ToolDecision[Any]:
        decision, card = self._event.member("decision"), self._event.member("action").get("sourceMessageId")
        handle = cast(Any, self).message_handle(card) if card else None
        return ToolDecision(decision["approved"], read(ToolCall, decision["toolCall"]), handle)


class EventMethods(Event, Generic[_Bytes]):
    @property
    def cancelled(self) -> bool:
        """Whether the turn was cancelled: by the user's Stop, a newer message, its deadline or a shutdown."""
        return self._event.is_cancelled()

    @property
    def cancel_reason(self) -> Literal["stopped", "interrupted", "deadline", "closed"] | None:
        """Why the turn was cancelled, or `None` if it was not."""
        return cast("_CancelReason | None", self._event.cancel_reason())

    @property
    def locals(self) -> dict[str, Any]:
        """Values that the turn's middleware, its handler and `on_error` share."""
        return self._locals

    def llm_messages(self) -> list[Any]:
        """The conversation's text as `role` and `content` dicts for a model, with the current message last.

        Each is an `LlmMessage`. Only `Any` satisfies the types of every model's SDK.
        """
        return cast("list[Any]", self._event.llm_messages())

    def download(self, attachment: Attachment) -> _Bytes:
        """Downloads a file that the user sent, up to 25 MiB. In an `async def` handler, await it."""
        return cast(_Bytes, self._download(attachment.url))


class Once(Event):
    def once(self, key: str, function: Callable[[], _T]) -> _T:
        """Runs `function` at most once for this event and `key`, and gives its result, which must be JSON.

        Use it for what must not happen twice, such as a refund. If an earlier call raised or crashed, this
        raises `ConflictError` with the outcome `unknown`. To remember it from one attempt at the event to the
        next, the bridge's `store` must be a database.
        """
        if not callable(function) or inspect.iscoroutinefunction(function):
            raise TypeError("In a plain `def` handler, `once` takes a plain function, not its result.")
        remembered = self._event.begin_once(key).wait()
        return cast(_T, remembered[0] if remembered else self._finish_once(key, function()).wait())


class AsyncOnce(Event):
    # From the union alone, mypy cannot tell what an async function gives.
    @overload
    async def once(self, key: str, function: Callable[[], Awaitable[_T]]) -> _T: ...
    @overload
    async def once(self, key: str, function: Callable[[], _T]) -> _T: ...
    async def once(self, key: str, function: Callable[[], Awaitable[_T] | _T]) -> _T:
        """Runs `function` at most once for this event and `key`, and gives its result, which must be JSON.

        What `function` returns is awaited, if it can be. `Context.once` has the details.
        """
        if not callable(function):
            raise TypeError("`once` takes a function, not its result. Write `lambda: …`.")
        if remembered := await run(self._event.begin_once(key)):
            return cast(_T, remembered[0])
        result = function()
        return cast(
            _T, await run(self._finish_once(key, await result if inspect.isawaitable(result) else result))
        )
