"""What a handler gives its model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, cast, overload

from ._context import Event
from ._turn import Later
from ._waiting import run

if TYPE_CHECKING:
    # A type checker takes these for `Any` where an SDK is not installed.
    from anthropic.types import MessageParam  # type: ignore[import-not-found, unused-ignore]
    from openai.types.chat import ChatCompletionMessageParam  # type: ignore[import-not-found, unused-ignore]

FileMode: TypeAlias = Literal["inline", "url", "none"]
MessageFormat: TypeAlias = Literal["ag-ui", "openai", "anthropic"]


# With these overloads on the method itself, strict pyright refuses every call unless both SDKs are installed.
class _ModelMessages(Protocol):
    @overload
    def __call__(
        self, format: Literal["openai"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> list[ChatCompletionMessageParam]: ...
    @overload
    def __call__(
        self, format: Literal["anthropic"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> list[MessageParam]: ...
    @overload
    def __call__(
        self, format: Literal["ag-ui"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> list[dict[str, Any]]: ...


class _AsyncModelMessages(Protocol):
    @overload
    def __call__(
        self, format: Literal["openai"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> Later[list[ChatCompletionMessageParam]]: ...
    @overload
    def __call__(
        self, format: Literal["anthropic"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> Later[list[MessageParam]]: ...
    @overload
    def __call__(
        self, format: Literal["ag-ui"], *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> Later[list[dict[str, Any]]]: ...


def _overloaded(method: Callable[..., Any]) -> _ModelMessages:
    return method


def _overloaded_async(method: Callable[..., Any]) -> _AsyncModelMessages:
    return method


def _options(files: FileMode, max_bytes: int | None) -> dict[str, object]:
    return {"files": files, "maxBytes": max_bytes}


class ModelInput(Event):
    def run_input(self, *, files: FileMode = "inline", max_bytes: int | None = None) -> dict[str, Any]:
        """The input for an agent that speaks the AG-UI protocol: its `RunAgentInput`, as a dict.

        It has the messages, the last state, and in `resume` the user's answers to any approvals. An approved
        call is given to one run only. The options are those of `model_messages`.
        """
        return cast("dict[str, Any]", self._event.run_input(_options(files, max_bytes)).wait())

    @_overloaded
    def model_messages(
        self, format: MessageFormat, *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> list[Any]:
        """The conversation in a model's format, with its files, its tool calls and this turn's run so far.

        The messages start with the user, end with the user or a tool's result, and leave no call unanswered.

        :param format: `"openai"` is for Chat Completions, and `"anthropic"` for Messages. The result has the
            type that their SDK takes.
        :param files: Whether the model gets the bytes of pictures and PDFs, links to them, or neither.
        :param max_bytes: The most bytes that the messages may take, 20 MiB by default. The oldest are left
            out first.
        """
        return cast("list[Any]", self._event.model_messages(format, _options(files, max_bytes)).wait())


class AsyncModelInput(Event):
    async def run_input(self, *, files: FileMode = "inline", max_bytes: int | None = None) -> dict[str, Any]:
        """The input for an agent that speaks the AG-UI protocol. `Context.run_input` has the details."""
        return cast("dict[str, Any]", await run(self._event.run_input(_options(files, max_bytes))))

    @_overloaded_async
    async def model_messages(
        self, format: MessageFormat, *, files: FileMode = "inline", max_bytes: int | None = None
    ) -> list[Any]:
        """The conversation in a model's format. `Context.model_messages` has the options."""
        return cast("list[Any]", await run(self._event.model_messages(format, _options(files, max_bytes))))
