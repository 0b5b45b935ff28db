"""What the generated verbs stand on.

The type variables stand for what a verb gives: its result in a blocking turn, and a coroutine of it
in an async one.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar, cast

from . import _native
from ._failures import Keeper
from .generated.turns import ConversationRef

_Done = TypeVar("_Done")
_Posted = TypeVar("_Posted")
_Handle = TypeVar("_Handle")


class _Speaker(Generic[_Done]):
    _core: _native.Turn
    _wait: Callable[..., Any]

    def _send(self, verb: str, /, **arguments: object) -> _Done:
        return cast(_Done, self._wait(self._core.call(verb, arguments), lambda _: None))

    def _queue(self, verb: str, /, **arguments: object) -> None:
        self._core.call(verb, arguments)


class MessageBase(_Speaker[_Done]):
    id: str
    """The id for reactions, and for `message_handle` in a later turn."""

    def __init__(self, core: _native.Turn, id: str) -> None:
        self._core, self.id = core, id

    def __repr__(self) -> str:
        return f"{type(self).__name__}(id={self.id!r})"


class MetadataBase(_Speaker[None]):
    def __init__(self, core: _native.Turn) -> None:
        self._core = core

    @property
    def current(self) -> dict[str, Any]:
        """A copy of every value, with this turn's changes applied."""
        return cast("dict[str, Any]", self._core.metadata(None))

    def get(self, key: str, default: Any = None) -> Any:
        """A value, with this turn's changes applied."""
        value = self._core.metadata(key)
        return default if value is None else value


class TurnBase(_Speaker[_Done], Generic[_Done, _Posted, _Handle]):
    _handle: ClassVar[type[MessageBase[Any]]]

    def __init__(self, core: _native.Turn, keeper: Keeper) -> None:
        self._core, self._keeper = core, keeper

    @property
    def conversation_ref(self) -> ConversationRef:
        """Names this conversation, for a later `client.turn`. It is plain data, and holds no secret."""
        return ConversationRef.from_json(self._core.conversation_ref())

    def message_handle(self, id: str) -> _Handle:
        """Lets you edit or delete an earlier message, by the `id` that `reply` gave or the platform's id."""
        return cast(_Handle, self._handle(self._core, id))

    def _post(self, verb: str, /, **arguments: object) -> _Posted:
        return cast(_Posted, self._wait(self._core.call(verb, arguments), self.message_handle))

    def _ask(self, verb: str, /, **arguments: object) -> str:
        return cast(str, self._core.call(verb, arguments))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.conversation_ref!r})"
