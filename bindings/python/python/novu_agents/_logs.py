"""Hands the core's records to `logging`, and to OpenTelemetry and Sentry where the program uses them."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native

if TYPE_CHECKING:
    from logging import Logger

    from .otel import _Telemetry

Record: TypeAlias = tuple[str, str, str, dict[str, Any], BaseException | None]
"""Its level, its name, its line, its fields and its error."""

IDS = ("agent_id", "conversation_id", "delivery_id")
_LEVELS = {"debug": 10, "info": 20, "warn": 30, "error": 40}

telemetry: _Telemetry | None = None


class Log:
    """A client's or a bridge's logger."""

    def __init__(self, logger: Logger | None = None) -> None:
        if logger is not None and not hasattr(logger, "makeRecord"):
            raise TypeError(f"`logger` must be a `logging.Logger`, not {type(logger).__name__}.")
        self._logger = logger

    def follow_level(self) -> None:
        """The core makes no debug records until a logger wants them."""
        if (logger := self._logger or self._default()) and logger.isEnabledFor(_LEVELS["debug"]):
            _native.log_debug()

    def write(self, level: str, line: str, error: BaseException | None = None, **fields: object) -> None:
        """For the binding's own lines."""
        _native.log(self, (level, "", line, fields, error))

    def emit(self, record: Record) -> bool:
        """Only `_native.log` calls this. Says whether there was a logger."""
        level_name, name, line, fields, error = record
        if telemetry:
            telemetry.observe(name, fields, error)
        logger, level = self._logger or self._default(), _LEVELS[level_name]
        if logger and logger.isEnabledFor(level):
            # A turn's last debug record has the error that was logged already.
            exc_info = (type(error), error, error.__traceback__) if error and level_name != "debug" else None
            made = logger.makeRecord(logger.name, level, __file__, 0, line, (), exc_info, "emit")
            # `extra` would raise on a name that the program's record factory has set.
            for field, value in fields.items():
                vars(made).setdefault(field, value)
            logger.handle(made)
            if error and level_name == "error":
                _tell_sentry(error, fields)
        return logger is not None

    def _default(self) -> Logger | None:
        # Without `logging`, nobody has configured it. A fork during its import could hang the child.
        if get_logger := getattr(sys.modules.get("logging"), "getLogger", None):
            self._logger = get_logger("novu_agents")
        return self._logger


def _tell_sentry(error: BaseException, fields: dict[str, Any]) -> None:
    """Sentry's defaults see only what a request raises, and a turn fails after its response."""
    if capture := getattr(sys.modules.get("sentry_sdk"), "capture_exception", None):
        capture(error, tags={f"novu.{name}": fields[name] for name in IDS if name in fields})


DEFAULT = Log()
