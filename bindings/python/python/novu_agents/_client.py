"""The two clients. They differ only in how they wait for the core."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NoReturn, cast

import novu_agents

from . import _native
from ._errors import Violation
from ._token import wait, wait_async
from ._wire import read

if TYPE_CHECKING:
    from contextlib import AbstractAsyncContextManager, AbstractContextManager

    from ._chat import ChatCredentials
    from ._manage_agents import Agents, AsyncAgents
    from ._manage_conversations import AsyncConversations, Conversations
    from ._manage_dashboard import AsyncSkills, Skills
    from ._turn import AsyncTurn, Turn
    from .generated import ConversationRef, ReplyRequest, SentMessage


def validate_reply(request: ReplyRequest | Mapping[str, Any]) -> list[Violation]:
    """Everything that is wrong with a request for `send_reply`. Nothing is sent."""
    return [Violation(**violation) for violation in _native.validate_reply(request)]


class _BaseClient:
    def __init__(
        self,
        *,
        secret_key: str | None = None,
        api_url: str | None = None,
        region: Literal["us", "eu"] | None = None,
        timeout: float | None = None,
        max_retries: int | None = None,
        resend_when_unsure: bool = False,
        ca_file: str | PathLike[str] | None = None,
        bearer_token: str | Callable[[], str | Awaitable[str]] | None = None,
        environment_id: str | None = None,
    ) -> None:
        """Checks the options, and raises `ConfigError` for a wrong one. Nothing is sent yet.

        :param secret_key: The environment's secret key. The default is `NOVU_SECRET_KEY`.
        :param api_url: Where Novu is. The default is `NOVU_API_URL`, or else the US region.
        :param region: Which of Novu's clouds to use, in place of `api_url`.
        :param timeout: How many seconds one attempt may take. The default is 30.
        :param max_retries: How often a request may be resent, where that is safe. The default is 4.
        :param resend_when_unsure: Resend what may have taken effect, at the risk of posting twice.
        :param ca_file: A PEM file of certificates to trust in place of the system's.
        :param bearer_token: A dashboard user's token, for the routes that refuse a secret key. A function
            is called for a fresh one before each attempt; with `AsyncClient` it may be async.
        :param environment_id: The environment that the token acts in. The default is `NOVU_ENVIRONMENT_ID`,
            or else the secret key's environment, or else the only one that the token sees.
        """
        self._token = bearer_token if callable(bearer_token) else None
        fixed = None if callable(bearer_token) else bearer_token
        options = secret_key, api_url, region, timeout, max_retries, resend_when_unsure, ca_file
        self._core = _native.Client(*options, fixed, environment_id, callable(bearer_token))

    def chat_credentials(
        self, agent_id: str, subscriber_id: str, *, context: Mapping[str, Any] | None = None
    ) -> ChatCredentials:
        """What an app needs to chat with an agent as this subscriber, and nothing else. Nothing is sent.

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


class Client(_BaseClient):
    """A client of one Novu environment. Threads may share it, and it survives a fork."""

    @cached_property
    def agents(self) -> Agents:
        """Creates, changes and links agents, managed ones included."""
        return novu_agents.Agents(self._core, self._token)

    @cached_property
    def conversations(self) -> Conversations:
        """Reads, changes and deletes conversations."""
        return novu_agents.Conversations(self._core, self._token)

    @cached_property
    def skills(self) -> Skills:
        """Uploads skills for managed agents."""
        return novu_agents.Skills(self._core, self._token)

    def turn(
        self,
        conversation: ConversationRef | Mapping[str, Any],
        *,
        key: str | None = None,
        allow_reply_route: bool = False,
    ) -> AbstractContextManager[Turn]:
        """Speaks in a conversation for the length of a `with` block.

        At the block's end, what it queued is sent, and an effect that failed unseen raises. If the block
        raises, what it queued is dropped, and the user is shown nothing.

        :param conversation: A `ConversationRef`, or its JSON.
        :param key: Names the piece of work, such as a job's id. A turn that runs again with the same
            key posts none of its messages twice.
        :param allow_reply_route: Lets a turn with a key go on over the reply route where the server has no
            ingest route. There, a second run posts its messages again.
        """
        from ._turn import open_turn

        return open_turn(self._core, conversation, key, allow_reply_route)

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
        call = self._core.send_reply(agent_id, request, idempotency_key, timeout)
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
        return wait(self._core.raw_request(method, path, json, idempotency_key, timeout), self._token)


class AsyncClient(_BaseClient):
    """`Client` for asyncio. It belongs to no event loop, and cancelling a call ends its retries."""

    @cached_property
    def agents(self) -> AsyncAgents:
        """Creates, changes and links agents, managed ones included."""
        return novu_agents.AsyncAgents(self._core, self._token)

    @cached_property
    def conversations(self) -> AsyncConversations:
        """Reads, changes and deletes conversations."""
        return novu_agents.AsyncConversations(self._core, self._token)

    @cached_property
    def skills(self) -> AsyncSkills:
        """Uploads skills for managed agents."""
        return novu_agents.AsyncSkills(self._core, self._token)

    def turn(
        self,
        conversation: ConversationRef | Mapping[str, Any],
        *,
        key: str | None = None,
        allow_reply_route: bool = False,
    ) -> AbstractAsyncContextManager[AsyncTurn]:
        """Speaks in a conversation for the length of an `async with` block. See `Client.turn`."""
        from ._turn import open_async_turn

        return open_async_turn(self._core, conversation, key, allow_reply_route)

    async def send_reply(
        self,
        agent_id: str,
        request: ReplyRequest | Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> SentMessage | None:
        """Checks a request and sends it. See `Client.send_reply`."""
        call = self._core.send_reply(agent_id, request, idempotency_key, timeout)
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
        return await wait_async(
            self._core.raw_request(method, path, json, idempotency_key, timeout), self._token
        )


def _sent_message(json: object) -> SentMessage | None:
    return cast("SentMessage | None", read(novu_agents.SentMessage, json))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=lambda: _native.after_fork(False),
        after_in_child=lambda: _native.after_fork(True),
    )
