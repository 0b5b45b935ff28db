"""What a turn can say and do, written once.

The type variables stand for what a verb gives: its result in a blocking turn, and a coroutine of it
in an async one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, TypeVar, cast

import novu_agents

from . import _native
from ._waiting import Wait

if TYPE_CHECKING:
    from .generated import (
        Addressees,
        Card,
        Choice,
        Content,
        ConversationRef,
        HumanPrompt,
        OutgoingFile,
        Recipients,
        ToolApprovalCard,
        ToolCall,
    )

Json: TypeAlias = Mapping[str, Any]
Showable: TypeAlias = "str | Card | Content | Json"
Prompt: TypeAlias = "str | HumanPrompt | Card | Json"
Files: TypeAlias = "Sequence[OutgoingFile | Json] | None"

_Done = TypeVar("_Done")
_Posted = TypeVar("_Posted")
_Handle = TypeVar("_Handle")


class _Speaker(Generic[_Done]):
    _wait: ClassVar[Wait]

    def __init__(self, core: _native.Turn) -> None:
        self._core = core

    def _send(self, verb: str, **arguments: object) -> _Done:
        call = self._core.call(verb, arguments)[1]
        return cast(_Done, type(self)._wait(call, None))


class MessageVerbs(_Speaker[_Done]):
    id: str
    """The id for reactions, and for `message_handle` in a later turn."""

    def __init__(self, core: _native.Turn, id: str) -> None:
        super().__init__(core)
        self.id = id

    def edit(self, content: Showable, *, files: Files = None) -> _Done:
        """Replaces the message's content. WhatsApp and email refuse this."""
        return self._send("edit", messageId=self.id, content=content, files=files)

    def delete(self) -> _Done:
        """Deletes the message."""
        return self._send("delete", messageId=self.id)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(id={self.id!r})"


class Metadata:
    """A conversation's metadata. A handler's turn starts with what Novu sent, and any other with nothing."""

    def __init__(self, core: _native.Turn) -> None:
        self._core = core

    @property
    def current(self) -> dict[str, Any]:
        """A copy of every value, with this turn's changes applied."""
        return self._core.metadata()

    def get(self, key: str, default: Any = None) -> Any:
        """A value, with this turn's changes applied."""
        value = self._core.metadata_value(key)
        return default if value is None else value

    def set(self, key: str, value: object) -> None:
        """Queues storing any JSON value but `None`."""
        self._core.call("setMetadata", {"key": key, "value": value})

    def delete(self, key: str) -> None:
        """Queues removing a value."""
        self._core.call("deleteMetadata", {"key": key})

    def clear(self) -> None:
        """Queues removing every value."""
        self._core.call("clearMetadata", {})


class TurnVerbs(_Speaker[_Done], Generic[_Done, _Posted, _Handle]):
    _handle: ClassVar[type[MessageVerbs[Any]]]

    @property
    def conversation_ref(self) -> ConversationRef:
        """Names this conversation, for a later turn."""
        return novu_agents.ConversationRef.from_json(self._core.conversation_ref())

    @property
    def metadata(self) -> Metadata:
        """The conversation's metadata."""
        return Metadata(self._core)

    def message_handle(self, id: str) -> _Handle:
        """A handle on an earlier message, by the id of its own handle or by its platform's id."""
        return cast(_Handle, self._handle(self._core, id))

    def reply(
        self, content: Showable, *, files: Files = None, quote: str | None = None, key: str | None = None
    ) -> _Posted:
        """Posts markdown or a card, and gives the message.

        :param files: Attachments.
        :param quote: The platform's id of a message to quote, on WhatsApp and Telegram.
        :param key: Names the message within its turn, in place of its position. One key posts once.
        """
        id, call = self._core.call("reply", {"content": content, "files": files, "quote": quote, "key": key})
        return cast(_Posted, type(self)._wait(call, self.message_handle(id)))

    def typing(self, status: str | None = None) -> _Done:
        """Shows that the agent is typing. Slack also shows the status."""
        return self._send("typing", status=status)

    def stop_typing(self) -> _Done:
        """Stops the typing indicator. The turn's end does so too."""
        return self._send("stopTyping")

    def request_tool_approval(
        self, tool_call: ToolCall | Json, *, card: ToolApprovalCard | Card | Json | None = None
    ) -> _Done:
        """Asks the user to approve a tool call, with Novu's default card unless `card` is given."""
        return self._send("requestToolApproval", toolCall=tool_call, card=card)

    def tool_started(self, tool_call: ToolCall | Json) -> _Done:
        """Shows a running step on the plan card, where the platform has one."""
        return self._send("toolStarted", toolCall=tool_call)

    def tool_result(
        self,
        tool_call_id: str,
        output: object = None,
        *,
        tool_name: str | None = None,
        preview: str | None = None,
    ) -> _Done:
        """Keeps what a tool returned in the history."""
        return self._send(
            "toolResult", toolCallId=tool_call_id, output=output, toolName=tool_name, preview=preview
        )

    def emit(self, name: str, data: object = None) -> _Done:
        """Sends an event of your own to web chat clients. `data` may take 64 KiB."""
        return self._send("emit", name=name, data=data)

    def flush(self) -> _Done:
        """Sends what is queued, except `resolve`. Failures are still reported when the turn ends."""
        return self._send("flush")

    def trigger(
        self, workflow_id: str, *, to: Recipients | Json | None = None, payload: Json | None = None
    ) -> None:
        """Queues starting a Novu workflow, by default for the conversation's subscriber."""
        self._core.call("trigger", {"workflowId": workflow_id, "to": to, "payload": payload})

    def resolve(self, summary: str | None = None) -> None:
        """Queues marking the conversation as resolved, after the turn's last message."""
        self._core.call("resolve", {"summary": summary})

    def add_reaction(self, message_id: str, emoji: str) -> None:
        """Queues putting an emoji, such as `thumbs_up`, on a message."""
        self._core.call("addReaction", {"messageId": message_id, "emoji": emoji})

    def remove_reaction(self, message_id: str, emoji: str) -> None:
        """Queues taking the agent's emoji off a message."""
        self._core.call("removeReaction", {"messageId": message_id, "emoji": emoji})

    def delete_message(self, message_id: str) -> None:
        """Queues deleting a message."""
        self._core.call("deleteMessage", {"messageId": message_id})

    def ask(
        self,
        prompt: Prompt,
        *,
        to: Addressees | None = None,
        sender: str | None = None,
        ttl_seconds: int | None = None,
        request_id: str | None = None,
    ) -> str:
        """Queues asking a person for free text. Returns the id that the answer will carry.

        :param to: Up to 50 subscribers to ask. The default is the conversation's.
        :param sender: Who is asking.
        :param ttl_seconds: How long it stays open, from a minute to five days. The default is a day.
        :param request_id: In place of a random id. A whole card needs it for its buttons' ids.
        """
        return self._ask("ask", prompt, None, to, sender, ttl_seconds, request_id)

    def ask_approval(
        self,
        prompt: Prompt,
        *,
        to: Addressees | None = None,
        sender: str | None = None,
        ttl_seconds: int | None = None,
        request_id: str | None = None,
    ) -> str:
        """Queues asking a person for yes or no. See `ask`."""
        return self._ask("askApproval", prompt, None, to, sender, ttl_seconds, request_id)

    def ask_choice(
        self,
        prompt: Prompt,
        options: Sequence[Choice | Json],
        *,
        to: Addressees | None = None,
        sender: str | None = None,
        ttl_seconds: int | None = None,
        request_id: str | None = None,
    ) -> str:
        """Queues asking a person for one of two to ten options. See `ask`."""
        return self._ask("askChoice", prompt, options, to, sender, ttl_seconds, request_id)

    def tell(
        self,
        prompt: Prompt,
        *,
        to: Addressees | None = None,
        sender: str | None = None,
        ttl_seconds: int | None = None,
        request_id: str | None = None,
    ) -> str:
        """Queues telling a person something that needs no answer. See `ask`."""
        return self._ask("tell", prompt, None, to, sender, ttl_seconds, request_id)

    def _ask(self, verb: str, *values: object) -> str:
        names = ("prompt", "options", "to", "sender", "ttlSeconds", "requestId")
        return cast(str, self._core.call(verb, dict(zip(names, values, strict=True)))[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.conversation_ref!r})"
