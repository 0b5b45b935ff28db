"""Runs an agent of the OpenAI Agents SDK: `support.on_run(runner(brain))`.

It needs the extra `openai-agents`.
"""

from __future__ import annotations

import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from dataclasses import replace
from typing import Any, NoReturn, cast
from uuid import uuid4

from . import _adapters
from ._adapters import Json, Run, RunHandler, Settings, check_settings, needs_extra, read_settings, type_name
from ._api.contexts import AsyncRunContext
from ._api.errors import RunError
from ._model_input import FileMode

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        Model,
        ModelResponse,
        RunConfig,
        RunItem,
        Runner,
        StreamEvent,
        ToolApprovalItem,
        ToolErrorFormatterArgs,
        Usage,
    )
    from openai.types.responses import Response, ResponseFunctionToolCall

__all__ = ["runner"]

_FRAMEWORK = "openai_agents"
# The provider runs these itself, so they need no output of ours when they are sent back.
_HOSTED_CALLS = ("web_search_call", "file_search_call", "code_interpreter_call", "mcp_call")
_KEPT_ITEMS = ("message", "reasoning", "function_call", *_HOSTED_CALLS)


def runner(
    agent: Agent[Any],
    settings: Settings | None = None,
    *,
    files: FileMode = "inline",
    max_bytes: int | None = None,
) -> RunHandler:
    """Makes an `on_run` handler that lets an agent of the OpenAI Agents SDK answer the user.

        brain = agents.Agent("Support", instructions="Be brief.")
        helpdesk.on_run(runner(brain))

    For a function tool with `needs_approval`, the user is asked first.

    :param settings: A function of `ctx` that gives keywords for `Runner.run_streamed`, such as `context`,
        `run_config` and `max_turns`. It may be async. Give no `session`, since the input is the whole
        conversation.
    :param files: Whether the model gets the bytes of pictures and PDFs, links to them, or neither.
    :param max_bytes: The most bytes of the conversation that the model gets. The default is 20 MiB.
    """
    check_settings(settings)
    if not isinstance(agent, Agent):
        raise TypeError(f"`runner` takes an `agents.Agent`, not {type_name(agent)}.")

    async def run(ctx: AsyncRunContext) -> AsyncIterator[Json]:
        keywords = await read_settings(settings, ctx)
        agent_run = _AgentRun(await Run.load(ctx, files, max_bytes), keywords)
        async with aclosing(agent_run.events(agent)) as events:
            async for event in events:
                yield event

    return run


class _AgentRun:
    def __init__(self, run: Run, keywords: Json) -> None:
        given = keywords.pop("run_config", None) or RunConfig()
        config = given if isinstance(given, RunConfig) else RunConfig(**given)
        self._run, self._keywords, self._format_error = run, keywords, config.tool_error_formatter
        self._config = replace(config, tool_error_formatter=self._note_failure)
        self._input: list[Any] = [item for message in run.messages for item in _items(message)]
        self._failed: set[str] = set()
        self._open_calls: set[str] = set()
        self._message_id, self._has_spoken = str(uuid4()), False

    async def events(self, agent: Agent[Any]) -> AsyncGenerator[Json, None]:
        yield self._run.started()
        if self._run.approved:
            agent = _find(agent, self._run.caller or agent.name)
            for item in await self._make_approved_calls(agent):
                for event in self._on_item(item):
                    self._input.append(item.to_input_item())
                    yield event
        result = Runner.run_streamed(agent, self._input, run_config=self._config, **self._keywords)
        async with aclosing(cast("AsyncGenerator[StreamEvent, None]", result.stream_events())) as events:
            try:
                async for each in events:
                    for event in self._on_event(each):
                        yield event
            except GeneratorExit:
                # Closing its events would wait for the run's end.
                result.cancel()
                raise
        yield self._run.finished(list(map(self._call_of, result.interruptions)), result.last_agent.name)

    async def _make_approved_calls(self, agent: Agent[Any]) -> list[RunItem]:
        """The SDK resumes only from its own saved state, so a stand-in for the model repeats the calls."""
        self._open_calls = set(self._run.approved)
        calls = [
            i for i in self._input if i.get("type") == "function_call" and i["call_id"] in self._open_calls
        ]
        earlier = [item for item in self._input if item not in calls]
        stand_in = agent.clone(
            model=_Replay([ResponseFunctionToolCall(**call) for call in calls]),
            tool_use_behavior="stop_on_first_tool",
            output_type=None,
            input_guardrails=[],
            output_guardrails=[],
        )
        config = replace(self._config, model=None, input_guardrails=None, output_guardrails=None)
        result = await Runner.run(stand_in, earlier, run_config=config, **self._keywords)
        while result.interruptions:
            state = result.to_state()
            for request in result.interruptions:
                self._open_calls.remove(self._call_of(request))
                state.approve(request)
            result = await Runner.run(stand_in, state, run_config=config, **self._keywords)
        return result.new_items

    def _call_of(self, request: ToolApprovalItem) -> str:
        call = request.raw_item
        if not isinstance(call, ResponseFunctionToolCall) or call.call_id not in self._open_calls:
            raise RunError(
                f"`{request.tool_name}` needs an approval that a later turn cannot resume. Set "
                "`needs_approval` only on function tools, and not inside an agent that is used as a tool."
            )
        return call.call_id

    async def _note_failure(self, failure: ToolErrorFormatterArgs[Any]) -> str | None:
        """A tool's output does not say that it failed."""
        self._failed.add(failure.call_id)
        message = self._format_error(failure) if self._format_error else None
        return await message if inspect.isawaitable(message) else message

    def _on_event(self, event: StreamEvent) -> Iterator[Json]:
        if event.type == "run_item_stream_event":
            yield from self._on_item(event.item)
        elif event.type == "raw_response_event":
            data = event.data
            if data.type == "response.output_text.delta" or data.type == "response.refusal.delta":
                self._has_spoken = True
                yield _adapters.text(self._message_id, data.delta)
            elif data.type == "response.completed":
                yield from self._on_response(data.response)
                self._message_id, self._has_spoken = str(uuid4()), False

    def _on_response(self, response: Response) -> Iterator[Json]:
        id, output = self._message_id, response.output
        if not self._has_spoken and response.output_text:
            yield _adapters.text(id, response.output_text)
        calls = [item for item in output if item.type == "function_call"]
        self._open_calls = {call.call_id for call in calls}
        for call in calls:
            yield from _adapters.tool_call(id, call.call_id, call.name, call.arguments or "{}")
        items = [i.model_dump(mode="json", exclude_none=True) for i in output if i.type in _KEPT_ITEMS]
        if (calls or response.output_text) and not all(map(_is_plain, items)):
            yield _adapters.keep_opaque(id, _FRAMEWORK, items)

    def _on_item(self, item: RunItem) -> Iterator[Json]:
        raw = cast(Json, item.raw_item if isinstance(item.raw_item, dict) else {})
        if raw.get("type") == "function_call_output":
            content = _adapters.result_text({"content": raw["output"]})
            yield _adapters.tool_result(raw["call_id"], content, raw["call_id"] in self._failed)
            self._failed.discard(raw["call_id"])


class _Replay(Model):
    """Makes these calls, once."""

    def __init__(self, calls: list[Any]) -> None:
        self._calls = calls

    async def get_response(self, *_: object, **__: object) -> ModelResponse:
        calls, self._calls = self._calls, []
        return ModelResponse(output=calls, usage=Usage(), response_id=None)

    def stream_response(self, *_: object, **__: object) -> NoReturn:
        raise NotImplementedError


def _find(first: Agent[Any], name: str) -> Agent[Any]:
    """The agent with this name, among those that `first` can hand off to."""
    agents = [first]
    for agent in agents:
        if agent.name == name:
            return agent
        for handoff in agent.handoffs:
            # The public way to a handoff's agent would call its `on_handoff` again.
            reference = getattr(handoff, "_agent_ref", None)
            target: object = reference() if reference else handoff
            if isinstance(target, Agent) and not any(target is known for known in agents):
                agents.append(target)
    raise RunError(f"The approved call was made by the agent `{name}`, which no handoff leads to.")


def _is_plain(item: Json) -> bool:
    """Whether an AG-UI message holds all that a provider needs of this item."""
    extras = set(item.get("provider_data", ())) - {"model", "response_id"}
    return item["type"] in ("message", "function_call") and not (extras or {"phase", "namespace"} & set(item))


def _items(message: Json) -> Iterator[Json]:
    role, content = message["role"], message.get("content", "")
    if role == "user":
        yield {"role": role, "content": content if isinstance(content, str) else list(map(_part, content))}
    elif role == "tool":
        output = _adapters.result_text(message)
        yield {"type": "function_call_output", "call_id": message["toolCallId"], "output": output}
    elif role == "assistant":
        calls = {call["id"]: call["function"] for call in message.get("toolCalls", ())}
        plain = [{"role": role, "content": content}] if content else []
        for item in _adapters.opaque_parts(message, _FRAMEWORK) or plain:
            if item.get("type") != "function_call":
                yield item
            elif item["call_id"] in calls:
                yield item | calls.pop(item["call_id"])
        yield from ({"type": "function_call", "call_id": id, **function} for id, function in calls.items())


def _part(part: Json) -> Json:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    source = part["source"]
    is_inline = source["type"] == "data"
    url = f"data:{source['mimeType']};base64,{source['value']}" if is_inline else source["value"]
    if part["type"] == "image":
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    file = {"file_data": url, "filename": part["metadata"]["filename"]} if is_inline else {"file_url": url}
    return {"type": "input_file", **file}
