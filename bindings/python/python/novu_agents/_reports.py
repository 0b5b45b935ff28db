"""What an operator learns of a bridge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class TurnReport:
    """How the handling of one event went, for the bridge's `on_turn_end`. Each attempt has its own."""

    agent_id: str
    """The agent that it was for."""
    conversation_id: str
    """The id of its conversation."""
    delivery_id: str
    """Novu's id of the event."""
    event: str
    """Novu's name for its event, such as `onMessage`."""
    outcome: Literal["completed", "failed", "stopped", "interrupted", "deadline", "closed"]
    """How it ended. A turn whose handler raised has failed, whether or not `on_error` answered."""
    attempt: int
    """Which attempt this was, from 1. It rises when a database store runs the event again."""
    waited: float
    """The seconds from the event's arrival to the turn's start."""
    duration: float
    """The seconds from the turn's start to its end."""
    requests: int
    """How many requests it made to Novu, with their retries."""
    error: BaseException | None
    """What it failed with: the handler's own exception, or a `NovuError`."""


@dataclass(frozen=True, kw_only=True)
class BridgeStats:
    """What a bridge is doing in this process."""

    running: int
    """How many events are being handled."""
    waiting: int
    """How many events this process has accepted that are neither running here nor finished."""
    ready: bool
    """False once the bridge is closed, and while its store is out of reach."""
