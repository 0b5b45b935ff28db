"""What an operator learns of a bridge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class TurnReport:
    """What `on_turn_end` is told of a turn. Each attempt has its own."""

    agent_id: str
    """The agent that it was for."""
    conversation_id: str
    """Its conversation."""
    delivery_id: str
    """Novu's id of its delivery."""
    event: str
    """Novu's name for its event, such as `onMessage`."""
    outcome: Literal["completed", "failed", "stopped", "interrupted", "deadline", "closed"]
    """How it ended. A turn whose handler raised has failed, whether or not `on_error` answered."""
    attempt: int
    """1, and one higher each time that a database store runs the delivery again."""
    waited: float
    """The seconds from the delivery's arrival to the turn's start."""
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
    """The turns that are running."""
    waiting: int
    """The deliveries that this process took, and that are neither running here nor finished."""
    ready: bool
    """False once the bridge is closed, and while its store is out of reach."""
