"""Exceptions on their way to and from the core. The native module calls `from_json` and `kept`."""

import itertools
import weakref
from typing import Any

from ._api import errors
from ._errors import FailedEffect, NovuError, Violation

_CLASS_OF_KIND = {cls.kind: cls for cls in NovuError.__subclasses__()}
_numbers = itertools.count()
_kept: "weakref.WeakValueDictionary[int, Keeper]" = weakref.WeakValueDictionary()


class Keeper:
    """Holds a turn's exceptions, which the core knows only by number, for as long as the turn lasts."""

    def __init__(self) -> None:
        self.errors: dict[int, BaseException] = {}

    def keep(self, error: BaseException) -> int:
        number = next(_numbers)
        self.errors[number], _kept[number] = error, self
        return number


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
