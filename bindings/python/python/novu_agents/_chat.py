"""What a server hands to its app for web chat."""

from __future__ import annotations

import dataclasses
from typing import Any, ClassVar

from ._wire import JsonHelpers, Layout


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class ChatCredentials(JsonHelpers):
    """What your app needs for one user to chat with one agent. Hand `to_json()` to the app.

    The hashes never expire, so keep them as you would the user's password. A `repr` leaves them out.
    """

    agent_id: str
    """The agent's identifier."""
    subscriber_id: str
    """Your id for the person."""
    subscriber_hash: str = dataclasses.field(repr=False)
    """Needed when HMAC is on for the in-app integration."""
    agent_hash: str = dataclasses.field(repr=False)
    """Needed when HMAC is on for the web chat integration."""
    context: dict[str, Any] | None = None
    """For each type of context, such as `tenant`, an id or `{id, data}`."""
    context_hash: str | None = dataclasses.field(default=None, repr=False)
    """Needed with a context, when HMAC is on for the in-app integration."""

    _WIRE: ClassVar[Layout] = (
        (),
        (
            ("agent_id", "agentId", ...),
            ("subscriber_id", "subscriberId", ...),
            ("subscriber_hash", "subscriberHash", ...),
            ("agent_hash", "agentHash", ...),
            ("context", "context", None),
            ("context_hash", "contextHash", None),
        ),
    )
