"""The two clients. They differ only in how they wait for the core."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

import novu_agents

from . import _native
from ._api.client import AsyncClientMethods, ClientMethods
from ._errors import Violation
from ._token import wait, wait_async
from ._wire import read

if TYPE_CHECKING:
    from .generated import ReplyRequest, SentMessage


def validate_reply(request: ReplyRequest | Mapping[str, Any]) -> list[Violation]:
    """Everything that is wrong with a request for `send_reply`. Nothing is sent."""
    return [Violation(**violation) for violation in _native.validate_reply(request)]


class Client(ClientMethods):
    """A client of one Novu environment. Threads may share it, and it survives a fork."""

    def send_reply(
        self,
        agent_id: str,
        request: ReplyRequest | Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> SentMessage | None:
        """Checks a request and sends it. Returns the message, if one was posted or edited.

        :param agent_id: The agent's identifier.
        :param request: A `ReplyRequest`, or a dict in Novu's own JSON. Either may hold the other's parts.
        :param idempotency_key: Sent in place of a random one.
        :param timeout: How many seconds one attempt of this call may take.
        """
        call = self._core.send_reply(agent_id, request, (idempotency_key, timeout))
        return _sent_message(wait(call, self._token))

    def raw_request(
        self,
        method: str,
        path: str,
        json: object = None,
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Calls a route that has no method here, and returns the response's whole JSON.

        `path` starts with `/v1/` and may have a query. Only a `GET` is taken to be safe to repeat.
        """
        return wait(self._core.raw_request(method, path, json, (idempotency_key, timeout)), self._token)


class AsyncClient(AsyncClientMethods):
    """`Client` for asyncio. It belongs to no event loop, and cancelling a call ends its retries."""

    async def send_reply(
        self,
        agent_id: str,
        request: ReplyRequest | Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> SentMessage | None:
        """Checks a request and sends it. See `Client.send_reply`."""
        call = self._core.send_reply(agent_id, request, (idempotency_key, timeout))
        return _sent_message(await wait_async(call, self._token))

    async def raw_request(
        self,
        method: str,
        path: str,
        json: object = None,
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> Any:
        """Calls a route that has no method here. See `Client.raw_request`."""
        call = self._core.raw_request(method, path, json, (idempotency_key, timeout))
        return await wait_async(call, self._token)


def _sent_message(json: object) -> SentMessage | None:
    return cast("SentMessage | None", read(novu_agents.SentMessage, json))
