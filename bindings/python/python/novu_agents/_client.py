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
    """Writes to conversations and manages agents, in one Novu environment.

        client = Client()  # reads NOVU_SECRET_KEY
        with client.turn(ConversationRef("helpdesk", conversation_id)) as turn:
            turn.reply("Your parcel has shipped.")

    Make one and keep it. It needs no closing, threads may share it, and it survives a fork.
    """

    def send_reply(
        self,
        agent_id: str,
        request: ReplyRequest | Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> SentMessage | None:
        """Checks one request and sends it to Novu's reply endpoint. For most uses, `turn` is simpler.

        Returns the message, if one was posted or edited.

        :param agent_id: The agent's identifier.
        :param request: A `ReplyRequest`, or a dict in Novu's own JSON. Either may hold the other's parts.
        :param idempotency_key: The `Idempotency-Key` header to send. The default is a random one.
        :param timeout: How many seconds one attempt of this call may take. The default is the client's.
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
        """Calls an endpoint of Novu's API that has no method here, and returns the response's whole JSON.

        `path` starts with `/v1/` and may have a query. Only a `GET` is taken to be safe to repeat. `timeout`
        is in seconds, for one attempt.
        """
        return wait(self._core.raw_request(method, path, json, (idempotency_key, timeout)), self._token)


class AsyncClient(AsyncClientMethods):
    """Writes to conversations and manages agents, as `Client` does, but for asyncio.

        client = AsyncClient()  # reads NOVU_SECRET_KEY
        async with client.turn(ConversationRef("helpdesk", conversation_id)) as turn:
            await turn.reply("Your parcel has shipped.")

    It belongs to no event loop, and cancelling a call ends its retries.
    """

    async def send_reply(
        self,
        agent_id: str,
        request: ReplyRequest | Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> SentMessage | None:
        """Checks one request and sends it to Novu's reply endpoint. `Client.send_reply` has the options."""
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
        """Calls an endpoint of Novu's API that has no method here, and returns the response's whole JSON."""
        call = self._core.raw_request(method, path, json, (idempotency_key, timeout))
        return await wait_async(call, self._token)


def _sent_message(json: object) -> SentMessage | None:
    return cast("SentMessage | None", read(novu_agents.SentMessage, json))
