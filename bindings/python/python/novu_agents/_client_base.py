"""What the two clients share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import novu_agents

from . import _native
from ._logs import Log

if TYPE_CHECKING:
    from ._chat import ChatCredentials


class ClientBase:
    def _configure(self, options: dict[str, Any]) -> None:
        self._token = options.pop("bearer_token") if callable(options["bearer_token"]) else None
        self._log = Log(options["logger"])
        self._core = _native.Client(options, self._token is not None, self._log)

    def chat_credentials(
        self, agent_id: str, subscriber_id: str, *, context: Mapping[str, Any] | None = None
    ) -> ChatCredentials:
        """Makes the credentials with which your app chats with an agent as this subscriber. Nothing is sent.

        :param context: For each type of context, an id or `{id, data}`, as in `{"tenant": "acme"}`.
        """
        minted = self._core.chat_credentials(
            {"agentId": agent_id, "subscriberId": subscriber_id, "context": context}
        )
        return novu_agents.ChatCredentials.from_json(minted)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(api_url={self._core.api_url!r})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A client holds a secret key, so it cannot be pickled or copied. Make another.")
