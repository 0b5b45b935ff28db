"""Runs a LangChain agent or a LangGraph graph: `support.on_run(runner(brain))`.

It needs the extra `langchain`.
"""

from __future__ import annotations

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, suppress
from typing import Any, cast
from uuid import uuid4

from . import _adapters
from ._adapters import Json, Run, RunHandler, Settings, check_settings, needs_extra, read_settings, type_name
from ._api.contexts import AsyncRunContext
from ._api.errors import RunError
from ._model_input import FileMode

with needs_extra("langchain"):
    from langchain_core.messages import (
        AIMessage,
        AIMessageChunk,
        BaseMessage,
        HumanMessage,
        ToolCall,
        ToolMessage,
        convert_to_messages,
    )
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.prebuilt import ToolNode
    from langgraph.pregel import Pregel
    from langgraph.types import Command, Interrupt

__all__ = ["runner"]

_FRAMEWORK = "langchain"
_MODEL_NODE = "model"
_CALL_BLOCKS = ("tool_call", "tool_use", "function_call")


def runner(
    graph: Pregel[Any, Any, Any, Any],
    settings: Settings | None = None,
    *,
    files: FileMode = "inline",
    max_bytes: int | None = None,
) -> RunHandler:
    """Makes an `on_run` handler that lets a LangChain agent, or a compiled graph with `messages`, answer.

        brain = create_agent(model, tools=[lookup])
        helpdesk.on_run(runner(brain))

    The graph's own checkpointer is not used, and only its messages last from one turn to the next. It asks
    for approval with `HumanInTheLoopMiddleware`, or with an `interrupt` in that middleware's form.

    :param settings: A function of `ctx` that gives keywords for `astream`, such as `context` and `config`.
        Its `input` holds any state beside the messages. It may be async.
    :param files: Whether the model gets the bytes of pictures and PDFs, links to them, or neither.
    :param max_bytes: The most bytes of the conversation that the model gets. The default is 20 MiB.
    """
    check_settings(settings)
    if not isinstance(graph, Pregel):
        raise TypeError(f"`runner` takes an agent or a compiled graph, not {type_name(graph)}.")

    async def run(ctx: AsyncRunContext) -> AsyncIterator[Json]:
        keywords = await read_settings(settings, ctx)
        graph_run = _GraphRun(graph, await Run.load(ctx, files, max_bytes), keywords)
        async with aclosing(graph_run.events()) as events:
            async for event in events:
                yield event

    return run


class _GraphRun:
    """One turn's run of a graph, with checkpoints that last only as long as it does."""

    def __init__(self, graph: Pregel[Any, Any, Any, Any], run: Run, keywords: Json) -> None:
        self._graph, self._run = graph.copy({"checkpointer": InMemorySaver()}), run
        self._state, config = keywords.pop("input", {}), keywords.pop("config", {})
        configurable = {"thread_id": run.ids["threadId"], **config.get("configurable", {})}
        self._config: Any = {**config, "configurable": configurable}
        self._keywords = keywords
        self._history = [_message(each) for each in run.messages if each["role"] != "reasoning"]
        self._seen = {message.id for message in self._history}
        # The model's last message, the node that wrote it, and those of its calls that have a result.
        self._last, self._node = AIMessage(""), run.caller or _MODEL_NODE
        self._answered: set[str] = set()
        self._interrupts: list[Interrupt] = []
        self._to_approve: list[str] = []
        # By node, the id of the message that it is streaming.
        self._speaking: dict[str, str] = {}

    async def events(self) -> AsyncGenerator[Json, None]:
        yield self._run.started()
        async with aclosing(self._passes()) as passes:
            async for input, until_model in passes:
                async with aclosing(self._stream(input, until_model)) as events:
                    async for event in events:
                        yield event
        yield self._run.finished(self._to_approve, self._node)

    async def _passes(self) -> AsyncGenerator[tuple[object, bool], None]:
        """Each input for the graph, and whether to stop before the model."""
        if approved := self._run.approved:
            place = max(at for at, message in enumerate(self._history) if isinstance(message, AIMessage))
            self._last = whole = cast(AIMessage, self._history[place])
            await self._rewind_to_calls(approved, self._history[:place])
            yield None, True
            while self._interrupts:
                yield Command(resume={each.id: self._approval(each) for each in self._interrupts}), True
            yield Command(update={"messages": [whole, *self._history[place + 1 :]]}), False
        else:
            yield {**self._state, "messages": self._history}, False
        while self._interrupts:
            asked = [id for each in self._interrupts for id in self._calls_of(each)]
            self._to_approve = list(dict.fromkeys(self._to_approve + asked))
            # LangChain holds back the calls that need no approval too, and no later turn would make them.
            settled = {*self._to_approve, *self._answered}
            free = [_id(call) for call in self._last.tool_calls if call["id"] not in settled]
            if not free:
                break
            await self._rewind_to_calls(free, [])
            yield None, True

    async def _rewind_to_calls(self, ids: list[str], earlier: list[BaseMessage]) -> None:
        """Puts the graph where it would be if the model had just made only these calls."""
        calls = [call for call in self._last.tool_calls if call["id"] in ids]
        messages = [*earlier, self._last.model_copy(update={"tool_calls": calls})]
        state = self._state if earlier else {}
        await self._graph.aupdate_state(self._config, {**state, "messages": messages}, as_node=self._node)

    def _calls_of(self, interrupt: Interrupt) -> list[str]:
        """The ids of the calls that it asks to have approved."""
        value = cast(Json, interrupt.value if isinstance(interrupt.value, dict) else {})
        open_calls = [call for call in self._last.tool_calls if call["id"] not in self._answered]
        if value.get("type") == "tool_approval":
            ids = [_id(call) for call in open_calls if call["id"] == value["tool_call_id"]]
        else:
            asked = [(request["name"], request["args"]) for request in value.get("action_requests", ())]
            ids = [_id(call) for call in open_calls if (call["name"], call["args"]) in asked]
            ids = ids if len(ids) >= len(asked) else []
        if not ids:
            raise RunError(
                "The graph was interrupted for something other than approving its model's last calls, which "
                "a later turn cannot resume. Ask with `HumanInTheLoopMiddleware`, outside any subgraph."
            )
        return ids

    def _approval(self, interrupt: Interrupt) -> Json:
        # This raises unless the graph is asking about calls that the user saw.
        self._calls_of(interrupt)
        if "action_requests" not in interrupt.value:
            return {"type": "approve"}
        return {"decisions": [{"type": "approve"} for _ in interrupt.value["action_requests"]]}

    async def _stream(self, input: object, until_model: bool) -> AsyncGenerator[Json, None]:
        self._interrupts = []
        keywords = self._keywords | ({"interrupt_before": [self._node]} if until_model else {})
        parts: Any = self._graph.astream(input, self._config, stream_mode=["messages", "updates"], **keywords)
        async with aclosing(parts):
            async for mode, data in parts:
                for event in self._on_chunk(*data) if mode == "messages" else self._on_updates(data):
                    yield event

    def _on_chunk(self, chunk: BaseMessage, metadata: Json) -> Iterator[Json]:
        name = metadata["langgraph_node"]
        # A model that a tool or a middleware's node calls is not speaking to the user.
        is_aside = "." in name or isinstance(getattr(self._graph.nodes.get(name), "bound", None), ToolNode)
        if isinstance(chunk, AIMessageChunk) and chunk.text and not is_aside:
            yield _adapters.text(self._speaking.setdefault(name, str(uuid4())), str(chunk.text))

    def _on_updates(self, updates: Json) -> Iterator[Json]:
        self._interrupts += updates.get("__interrupt__", ())
        for node, update in updates.items():
            for message in _messages_in(update):
                is_new = message.id is None or message.id not in self._seen
                self._seen.add(message.id)
                if is_new and isinstance(message, AIMessage):
                    yield from self._on_answer(node, message)
                elif is_new and isinstance(message, ToolMessage):
                    self._answered.add(message.tool_call_id)
                    has_failed = message.status == "error"
                    yield _adapters.tool_result(message.tool_call_id, str(message.text), has_failed)
            self._speaking.pop(node, None)

    def _on_answer(self, node: str, message: AIMessage) -> Iterator[Json]:
        self._last, self._node, self._answered = message, node, set()
        id = self._speaking.get(node) or str(uuid4())
        if not self._speaking.pop(node, None) and message.text:
            yield _adapters.text(id, str(message.text))
        for call in message.tool_calls:
            yield from _adapters.tool_call(id, _id(call), call["name"], json.dumps(call["args"]))
        extras = {name: value for name, value in message.additional_kwargs.items() if value}
        extras.pop("tool_calls", None)
        if (extras or not isinstance(message.content, str)) and (message.text or message.tool_calls):
            # Integrations read a block's format from these.
            about = {k: message.response_metadata.get(k) for k in ("model_provider", "output_version")}
            parts = {"content": message.content, "additional_kwargs": extras, "response_metadata": about}
            yield _adapters.keep_opaque(id, _FRAMEWORK, parts)


def _id(call: ToolCall) -> str:
    return call["id"] or ""


def _messages_in(update: object) -> Iterator[BaseMessage]:
    """A node that returns several commands has a list of updates."""
    for each in cast("list[object]", update) if isinstance(update, list) else [update]:
        messages: Any = cast(Json, each).get("messages", []) if isinstance(each, dict) else []
        # An `Overwrite` wraps them.
        messages = getattr(messages, "value", messages)
        yield from convert_to_messages(messages if isinstance(messages, list) else [messages])


def _message(message: Json) -> BaseMessage:
    id, content = message["id"], message.get("content", "")
    if message["role"] == "user":
        return HumanMessage(content if isinstance(content, str) else list(map(_block, content)), id=id)
    if message["role"] == "tool":
        status = "error" if "error" in message else "success"
        return ToolMessage(
            _adapters.result_text(message), tool_call_id=message["toolCallId"], status=status, id=id
        )
    calls = [
        {"id": call["id"], "name": call["function"]["name"], "args": _arguments(call)}
        for call in message.get("toolCalls", ())
    ]
    parts: Json = _adapters.opaque_parts(message, _FRAMEWORK) or {"content": content}
    if not isinstance(parts["content"], str):
        # A block for a call that the message does not list would have no result.
        ids = [call["id"] for call in calls]
        parts["content"] = [block for block in parts["content"] if _call_of(block) in (None, *ids)]
    return AIMessage(**parts, tool_calls=calls, id=id)


def _arguments(call: Json) -> Json:
    """LangChain takes only an object. In a turn of another handler's, a model may have written anything."""
    written = call["function"]["arguments"]
    with suppress(ValueError):
        if isinstance(arguments := json.loads(written), dict):
            return arguments
    return {"arguments": written}


def _call_of(block: str | Json) -> str | None:
    if isinstance(block, str) or block.get("type") not in _CALL_BLOCKS:
        return None
    return block.get("call_id") or block.get("id")


def _block(part: Json) -> str | Json:
    if part["type"] == "text":
        return part
    source = part["source"]
    block = {
        "base64" if source["type"] == "data" else "url": source["value"],
        "mime_type": source["mimeType"],
    }
    if part["type"] == "image":
        return {"type": "image", **block}
    return {"type": "file", **block, "extras": {"filename": part["metadata"]["filename"]}}
