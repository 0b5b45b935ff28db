"""Holds a conversation with your agents in a test, through an emulator of Novu in this process."""

from __future__ import annotations

import base64
from collections.abc import Coroutine, Iterable, Mapping
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, Literal, TypeVar, cast

from . import _asyncio, _native, _threads
from ._agent import Agent
from ._api.errors import TurnEndedError
from ._client import AsyncClient, Client
from ._dispatch import Dispatcher
from ._middleware import Hooks, Middleware
from ._turn import Later
from .generated.signals import Trigger
from .generated.turns import ConversationRef, Platform

__all__ = ["AsyncTestKit", "ShownMessage", "TestKit"]

_Replies = TypeVar("_Replies")


@dataclass(frozen=True, kw_only=True)
class ShownMessage:
    """A message as the user sees it now."""

    id: str
    """The platform's id."""
    sender: Literal["agent", "user"]
    """Who wrote it."""
    markdown: str | None
    """Its text, unless it is a card."""
    card: dict[str, Any] | None
    """Its card, in Novu's JSON."""
    files: list[dict[str, Any]]
    """Each has a `filename`, `mimeType`, `size` and `url`."""
    reactions: list[str]
    """The agent's reactions to it, by emoji name."""


def _shown(messages: list[dict[str, Any]]) -> list[ShownMessage]:
    return [ShownMessage(**{name: each[name] for name in ShownMessage.__annotations__}) for each in messages]


class _Kit(Generic[_Replies]):
    __test__ = False

    def __init__(
        self,
        *agents: Agent,
        platform: Platform = "slack",
        subscriber: Mapping[str, Any] | None = None,
        anonymous: bool = False,
        context: object = None,
        metadata: Mapping[str, Any] | None = None,
        human_interactions: bool = False,
        ingest: bool | None = None,
        turn_deadline: float | None = None,
        release: Literal["3.19", "later"] = "later",
        conversation_id: str | None = None,
        middleware: Iterable[Middleware] = (),
    ) -> None:
        """Starts an emulator of Novu, and opens a conversation with the first of `agents`.

        :param platform: The chat platform that the conversation is on.
        :param subscriber: The user in Novu's JSON: `subscriberId`, `firstName` and so on.
        :param anonymous: The user is not linked to a subscriber.
        :param context: What handlers get as `ctx.context`.
        :param metadata: What the conversation starts with.
        :param human_interactions: Whether `ask`, `tell` and the like reach the user. Off by default, as at
            Novu.
        :param ingest: Whether the server has Novu's newer events API, which `emit`, `tool_started` and Stop
            need. On by default, but off for the release `"3.19"`.
        :param turn_deadline: How many seconds a handler may run before it fails. The default is 30.
        :param release: Which version of Novu's server to imitate. Self-hosted users run `"3.19"`.
        :param conversation_id: 24 hexadecimal digits. By default, each kit has its own.
        :param middleware: What your bridge is given with `use`, the outermost first.
        """
        if not all(isinstance(agent, Agent) for agent in agents):
            raise TypeError("A test kit takes each `Agent` as an argument of its own.")
        options = {
            "platform": platform,
            "subscriber": subscriber,
            "anonymous": anonymous,
            "context": context,
            "metadata": metadata,
            "humanInteractions": human_interactions,
            "ingest": ingest,
            "turnDeadlineSeconds": turn_deadline,
            "release": release,
            "conversationId": conversation_id,
        }
        handlers = [agent._outline() for agent in agents]
        hooks = Hooks()
        for each in middleware:
            hooks.use(each)
        self._dispatcher = Dispatcher(agents, hooks)
        starting = _native.TestKit.start(handlers, options, self._dispatcher.link)
        self._open: _native.TestKit | None = starting.wait()
        self._last_seen: dict[str, Any] = {}

    def say(self, text: str, *, files: Mapping[str, bytes] | None = None) -> _Replies:
        """Sends a message as the user, and gives the agent's new messages. `files` holds bytes by name."""
        attached = [
            {"name": name, "data": base64.b64encode(data).decode()} for name, data in (files or {}).items()
        ]
        return self.act({"type": "say", "text": text, "attachments": attached})

    def click(self, target: str, *, value: str | None = None) -> _Replies:
        """Clicks the newest button with this action id or label, or picks an option."""
        return self.act({"type": "click", "target": target, "value": value})

    def react(self, emoji: str) -> _Replies:
        """Puts an emoji, such as `thumbs_up`, on the agent's newest message."""
        return self.act({"type": "react", "emoji": emoji})

    def approve(self, tool_call_id: str | None = None) -> _Replies:
        """Approves this tool call, or else the newest pending one."""
        return self.act({"type": "approve", "approvalId": tool_call_id})

    def deny(self, tool_call_id: str | None = None) -> _Replies:
        """Denies this tool call, or else the newest pending one."""
        return self.act({"type": "deny", "approvalId": tool_call_id})

    def stop(self) -> _Replies:
        """Presses Stop, which web chat has. Start the turn to stop from another task or thread."""
        return self.act({"type": "stop"})

    def act(self, action: Mapping[str, Any]) -> _Replies:
        """Does anything else that a user can, such as `{"type": "edit", "text": "Hi"}`.

        The other types are `say`, `click`, `react`, `delete`, `approve`, `deny`, `answer`, `redeliver` and
        `stop`.
        """
        return self._wait(self._act(self._core, action))

    @property
    def conversation(self) -> dict[str, Any]:
        """All that the emulator knows of the conversation. `dropped` lists what Novu accepted and ignored."""
        return self._open.conversation() if self._open else self._last_seen

    @property
    def messages(self) -> list[ShownMessage]:
        """What the user sees now, their own messages included, oldest first."""
        return _shown(self.conversation["messages"])

    @property
    def metadata(self) -> dict[str, Any]:
        """The conversation's metadata."""
        return cast("dict[str, Any]", self.conversation["metadata"])

    @property
    def triggers(self) -> list[Trigger]:
        """The workflows that the agent has started."""
        runs = self.conversation["triggers"]
        return [Trigger(run["workflowId"], to=run["to"], payload=run["payload"]) for run in runs]

    @property
    def status(self) -> Literal["active", "resolved"]:
        """Whether the conversation is open."""
        return cast('Literal["active", "resolved"]', self.conversation["status"])

    @property
    def conversation_ref(self) -> ConversationRef:
        """Names the conversation, for `client.turn`."""
        return ConversationRef.from_json(self._core.connection()["conversationRef"])

    @property
    def client_options(self) -> dict[str, Any]:
        """For a client of the emulator: `Client(**kit.client_options)`."""
        connection = self._core.connection()
        return {"api_url": connection["url"], "secret_key": connection["secretKey"]}

    def control(self, method: str, path: str, json: object = None) -> Any:
        """Steers the emulator: `POST /faults` makes a request fail, and `GET /requests` lists them."""
        return self._core.control(method, path, json).wait()

    @property
    def _core(self) -> _native.TestKit:
        if self._open is None:
            raise TurnEndedError("The test kit is closed. Act inside its `with` block.")
        return self._open

    def _wait(self, work: Coroutine[Any, Any, list[ShownMessage]]) -> _Replies:
        raise NotImplementedError

    async def _act(self, core: _native.TestKit, action: Mapping[str, Any]) -> list[ShownMessage]:
        self._dispatcher.background.context = copy_context()
        return _shown(await self._dispatcher.run(partial(core.act, action)))

    async def _close(self) -> None:
        if self._open:
            await _asyncio.run(self._open.close())
            self._last_seen, self._open = self.conversation, None


class TestKit(_Kit[list[ShownMessage]]):
    """Plays a user who talks to your agent, through an emulator of Novu in this process.

        with TestKit(helpdesk) as kit:
            [reply] = kit.say("hello")
            assert reply.markdown == "You said hello"

    Each action waits for its handler, and for any `on_resolve` that it caused, and returns the messages that
    the agent added. A handler's exception comes out of the action, even if `on_error` answered. An action
    that a user could not take raises `AssertionError`.
    """

    def _wait(self, work: Coroutine[Any, Any, list[ShownMessage]]) -> list[ShownMessage]:
        return _threads.wait(work)

    @cached_property
    def client(self) -> Client:
        """A client of the kit's emulator."""
        return Client(**self.client_options)

    def close(self) -> None:
        """Cancels any handler that is still running, and stops the emulator."""
        _threads.wait(self._close())

    def __enter__(self) -> TestKit:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTestKit(_Kit[Later[list[ShownMessage]]]):
    """Plays a user who talks to your agent, as `TestKit` does, but with actions to await.

        async with AsyncTestKit(helpdesk) as kit:
            [reply] = await kit.say("hello")

    An `async def` handler runs on the test's event loop.
    """

    def _wait(self, work: Coroutine[Any, Any, list[ShownMessage]]) -> Later[list[ShownMessage]]:
        return work

    @cached_property
    def client(self) -> AsyncClient:
        """A client of the kit's emulator."""
        return AsyncClient(**self.client_options)

    async def close(self) -> None:
        """Cancels any handler that is still running, and stops the emulator."""
        await self._close()

    async def __aenter__(self) -> AsyncTestKit:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
