"""Exceptions on their way to and from the core. The native module calls `from_json` and `kept`."""

import itertools
import weakref
from typing import TYPE_CHECKING, Any

from ._api import errors
from ._errors import FailedEffect, NovuError, Violation

if TYPE_CHECKING:
    from ._native import Turn

_CLASS_OF_KIND = {cls.kind: cls for cls in NovuError.__subclasses__()}
_numbers = itertools.count()
_kept: "weakref.WeakValueDictionary[int, Keeper]" = weakref.WeakValueDictionary()


class Keeper:
    """Holds a turn's exceptions, which the core knows only by number, for as long as the turn lasts."""

    def __init__(self) -> None:
        self.errors: dict[int, BaseException] = {}

    def keep(self, error: BaseException, turn: "Turn") -> int:
        turn.explain(lambda: _describe(error))
        number = next(_numbers)
        self.errors[number], _kept[number] = error, self
        return number


def _describe(error: BaseException) -> tuple[str, str]:
    """Its message, and its traceback from the first frame of the user's own."""
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    message = "".join(traceback.format_exception_only(error)).strip()
    return message, "".join(traceback.format_exception(type(error), error, frames)).strip()


def kept(number: int) -> BaseException:
    keeper = _kept.get(number)
    return keeper.errors[number] if keeper else errors.TurnEndedError("Another run of this turn failed.")


def from_json(members: dict[str, Any]) -> NovuError:
    return _CLASS_OF_KIND[members["kind"]](
        members["message"],
        outcome=members["outcome"],
        status=members["status"],
        error_id=members["errorId"],
        retry_after=members["retryAfterSeconds"],
        violations=(Violation(**violation) for violation in members["violations"]),
        failed_effects=(FailedEffect(**effect) for effect in members["failedEffects"]),
    )
