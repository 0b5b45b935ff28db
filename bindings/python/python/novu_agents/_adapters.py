"""What the adapters share: a turn's settings, and AG-UI for the frameworks that do not speak it."""

from __future__ import annotations

import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._api.contexts import AsyncContext, AsyncRunContext
from ._model_input import FileMode
from ._streams import RunEvent

Json: TypeAlias = dict[str, Any]
RunHandler: TypeAlias = Callable[[AsyncRunContext], AsyncIterator[RunEvent]]
Settings: TypeAlias = Callable[[AsyncRunContext], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        fix = f"Install it with `pip install 'novu-agents[{extra}]'`"
        raise ImportError(f"This adapter's framework is missing or too old. {fix}.") from error


def type_name(value: object) -> str:
    """With its package, since each of them has an `Agent`."""
    return f"`{type(value).__module__.partition('.')[0]}.{type(value).__name__}`"


def check_settings(settings: object) -> None:
    if settings is not None and not callable(settings):
        raise TypeError("`settings` must be a function of the turn's context. Write `lambda ctx: {…}`.")


async def read_settings(settings: Settings | None, ctx: AsyncRunContext) -> Json:
    given = settings(ctx) if settings else {}
    return dict(await given if inspect.isawaitable(given) else given)


@dataclass
class Run:
    """A run's input, in which only the approved calls are unanswered."""

    ids: Json
    """Its `threadId` and `runId`."""
    messages: list[Json]
    approved: list[str]
    """The ids of the calls to make before the model is asked."""
    caller: str | None
    """The graph's node, or the agent, that made them."""

    @classmethod
    async def load(cls, ctx: AsyncContext, files: FileMode, max_bytes: int | None) -> Run:
        given = await ctx.run_input(files=files, max_bytes=max_bytes)
        run = cls({name: given[name] for name in ("threadId", "runId")}, given["messages"], [], None)
        if "resume" in given:
            await run._resume(ctx, given["resume"])
        return run

    async def _resume(self, ctx: AsyncContext, entries: list[Json]) -> None:
        answered = {message.get("toolCallId") for message in self.messages}
        place = max((at for at, each in enumerate(self.messages) if "toolCalls" in each), default=0)
        unanswered = [c["id"] for c in self.messages[place].get("toolCalls", ()) if c["id"] not in answered]
        for entry in entries:
            interrupt, _, caller = entry["interruptId"].partition("\t")
            call_id = interrupt.removeprefix("int-")
            if call_id in unanswered and entry.get("payload") == {"approved": True}:
                self.approved.append(call_id)
                self.caller = caller or None
        if refused := set(unanswered) - set(self.approved):
            # These say whether the user denied a call or left it undecided.
            messages = await ctx.model_messages("ag-ui", files="none")
            self.messages[place + 1 : place + 1] = [m for m in messages if m.get("toolCallId") in refused]

    def started(self) -> Json:
        return {"type": "RUN_STARTED", **self.ids}

    def finished(self, calls_to_approve: list[str], caller: str) -> Json:
        # An interrupt's id is kept even when its run is too long to keep, so it names the caller.
        interrupts = [
            {"id": f"int-{id}\t{caller}", "reason": "tool_call", "toolCallId": id} for id in calls_to_approve
        ]
        outcome = {"type": "interrupt", "interrupts": interrupts} if interrupts else {"type": "success"}
        return {"type": "RUN_FINISHED", **self.ids, "outcome": outcome}


def text(message_id: str, delta: str) -> Json:
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": message_id, "delta": delta}


def tool_call(message_id: str, id: str, name: str, arguments: str) -> Iterator[Json]:
    yield {"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name, "parentMessageId": message_id}
    yield {"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": arguments}
    yield {"type": "TOOL_CALL_END", "toolCallId": id}


def tool_result(call_id: str, content: str, has_failed: bool) -> Json:
    event: Json = {"type": "TOOL_CALL_RESULT", "messageId": f"{call_id}-result", "toolCallId": call_id}
    return event | {"content": content} | ({"metadata": {"isError": True}} if has_failed else {})


def keep_opaque(message_id: str, framework: str, parts: object) -> Json:
    """Has a message come back with what only its provider understands, such as signed reasoning."""
    event = {"type": "REASONING_ENCRYPTED_VALUE", "subtype": "message", "entityId": message_id}
    return event | {"encryptedValue": json.dumps({framework: parts}, default=str)}


def opaque_parts(message: Json, framework: str) -> Any:
    """What `keep_opaque` was given, or `None`. Another framework may have written the message."""
    try:
        return json.loads(message["encryptedValue"])[framework]
    except (KeyError, TypeError, ValueError):
        return None


def result_text(message: Json) -> str:
    content: str | list[Json] = message["content"]
    return content if isinstance(content, str) else "\n".join(p["text"] for p in content if "text" in p)
