"""The core's one error, with a subclass for each kind."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Violation:
    """One way in which a request is invalid."""

    rule: str
    """The rule's id, such as `reply-edit-exclusive`."""
    path: str
    """Where in the request's JSON, such as `$.reply.files[0].url`."""
    message: str
    """What is wrong, and how to fix it."""

    def __str__(self) -> str:
        return f"{self.path}: {self.message} [{self.rule}]"


@dataclass(frozen=True, slots=True)
class FailedEffect:
    """An effect of a turn that failed while nobody was waiting for it."""

    verb: str
    """The verb, such as `trigger` or `metadata.set`."""
    subject: str
    """The workflow, key or id that it was about, if any."""
    kind: str
    """What sort of thing went wrong, as in `NovuError.kind`."""
    outcome: Literal["not_applied", "partial", "unknown"]
    """Whether it took effect in spite of failing."""
    message: str
    """The cause."""


class NovuError(Exception):
    """A call that failed. Look at `outcome` before trying it again."""

    kind: str = "api"
    """What sort of thing went wrong, by the name that every language uses, such as `not_found`."""
    outcome: Literal["not_applied", "partial", "unknown"]
    """Whether the call took effect in spite of failing."""
    status: int | None
    """The HTTP status, if there was a response. For a delivery error it may be the platform's."""
    error_id: str | None
    """The id to quote to Novu after a failure of its own."""
    retry_after: float | None
    """How many seconds Novu asked us to wait."""
    violations: list[Violation]
    """Everything that is wrong with an invalid request."""
    failed_effects: list[FailedEffect]
    """In a turn, each effect that failed while nobody was waiting for it."""

    def __init__(
        self,
        message: str,
        *,
        outcome: Literal["not_applied", "partial", "unknown"] = "not_applied",
        status: int | None = None,
        error_id: str | None = None,
        retry_after: float | None = None,
        violations: Iterable[Violation] = (),
        failed_effects: Iterable[FailedEffect] = (),
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.status = status
        self.error_id = error_id
        self.retry_after = retry_after
        self.violations = list(violations)
        self.failed_effects = list(failed_effects)


class ConfigError(NovuError):
    """An option of the client or of the call is missing or wrong."""

    kind = "config"


class ValidationError(NovuError):
    """The request is invalid. See `violations`."""

    kind = "validation"


class AuthenticationError(NovuError):
    """Novu refused the secret key."""

    kind = "authentication"


class PermissionDeniedError(NovuError):
    """The agent may not do this."""

    kind = "permission"


class NotFoundError(NovuError):
    """Novu has no such agent, conversation or integration."""

    kind = "not_found"


class ConflictError(NovuError):
    """The request clashes with another."""

    kind = "conflict"


class PlanLimitError(NovuError):
    """The organisation has reached a limit of its plan."""

    kind = "plan_limit"


class RateLimitError(NovuError):
    """Novu's rate limit. See `retry_after`."""

    kind = "rate_limit"


class DeliveryError(NovuError):
    """The message or its files did not reach the chat platform."""

    kind = "delivery"


class ApiError(NovuError):
    """Any other failure that Novu or a proxy reported."""

    kind = "api"


class ApiConnectionError(NovuError):
    """No connection, or one that broke."""

    kind = "connection"


class ApiTimeoutError(NovuError):
    """No answer in time."""

    kind = "timeout"


class TurnEndedError(NovuError):
    """The turn is over, so it can say no more."""

    kind = "turn_ended"


_CLASS_OF_KIND = {cls.kind: cls for cls in NovuError.__subclasses__()}

# Tracebacks and pickles name a class by its module, and should use the public one.
for _cls in (Violation, FailedEffect, NovuError, *_CLASS_OF_KIND.values()):
    _cls.__module__ = "novu_agents"


def error_from_json(members: dict[str, Any]) -> NovuError:
    """The exception for an error of the core. The native module calls this."""
    error = _CLASS_OF_KIND.get(members["kind"], NovuError)(
        members["message"],
        outcome=members["outcome"],
        status=members.get("status"),
        error_id=members.get("errorId"),
        retry_after=members.get("retryAfterSeconds"),
        violations=(Violation(**violation) for violation in members.get("violations", ())),
        failed_effects=(FailedEffect(**effect) for effect in members.get("failedEffects", ())),
    )
    error.kind = members["kind"]
    return error
