"""The core's one error. Its subclass for each kind is generated."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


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
    """A call, such as a trigger or a reply, that failed while your code was not waiting for it."""

    verb: str
    """The method that was called, such as `trigger` or `metadata.set`."""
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
    """Whether the call took effect in spite of failing. Only `not_applied` is always safe to try again."""
    status: int | None
    """The HTTP status, if there was a response. For a delivery error it may be the platform's."""
    error_id: str | None
    """The id to quote to Novu after a failure of its own."""
    retry_after: float | None
    """How many seconds Novu asked us to wait."""
    violations: list[Violation]
    """Everything that is wrong with an invalid request."""
    failed_effects: list[FailedEffect]
    """The calls of a turn that failed while your code was not waiting for them."""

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


# Tracebacks and pickles name a class by its module, and should use the public one.
Violation.__module__ = FailedEffect.__module__ = NovuError.__module__ = "novu_agents"
