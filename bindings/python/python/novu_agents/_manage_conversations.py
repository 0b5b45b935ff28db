"""`client.conversations`. Novu's community edition does not have these routes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ._managing import Awaiting, Blocking, Methods, call, listing
from .generated.management import ConversationFilter, ConversationUpdate
from .generated.management_results import Activity, ConversationRecord


class _ConversationMethods(Methods):
    @listing
    def list(
        self, filter: ConversationFilter | Mapping[str, Any] | None = None, *, page_size: int | None = None
    ) -> Iterator[ConversationRecord]:
        """The conversations that fit `filter`, newest first.

        :param page_size: How many rows to fetch at a time, from 1 to 100. The default is 100.
        """
        return self._rows(ConversationRecord, "conversations.list", filter=filter, pageSize=page_size)

    @call
    def get(self, identifier: str) -> ConversationRecord:
        """One conversation, by its `conv_…` identifier."""
        return self._call(ConversationRecord, "conversations.get", identifier=identifier)

    @listing
    def activities(self, identifier: str, *, page_size: int | None = None) -> Iterator[Activity]:
        """A conversation's timeline, oldest first, by its `conv_…` identifier."""
        return self._rows(Activity, "conversations.activities", identifier=identifier, pageSize=page_size)

    @call
    def update(self, identifier: str, update: ConversationUpdate | Mapping[str, Any]) -> ConversationRecord:
        """Changes a conversation's status, title or metadata. Needs `bearer_token`."""
        return self._call(ConversationRecord, "conversations.update", identifier=identifier, update=update)

    @call
    def delete(self, identifier: str) -> None:
        """Deletes a conversation and its timeline. Needs `bearer_token`."""
        return self._do("conversations.delete", identifier=identifier)


class Conversations(Blocking, _ConversationMethods):
    """The conversations of an environment, as `Client.conversations`."""


class AsyncConversations(Awaiting, _ConversationMethods):
    """`Conversations` for asyncio, as `AsyncClient.conversations`. Await a call; `async for` a list."""
