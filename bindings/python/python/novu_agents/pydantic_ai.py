"""Runs a Pydantic AI agent: `support.on_run(runner(brain))`. It needs the extra `pydantic-ai`."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any, cast

from ._adapters import RunHandler, Settings, check_settings, needs_extra, read_settings, type_name
from ._api.contexts import AsyncRunContext
from ._model_input import FileMode

with needs_extra("pydantic-ai"):
    from ag_ui.core import BaseEvent, RunAgentInput, RunErrorEvent
    from pydantic_ai.agent import AbstractAgent
    from pydantic_ai.ui import NativeEvent
    from pydantic_ai.ui.ag_ui import AGUIAdapter

__all__ = ["runner"]


def runner(
    agent: AbstractAgent[Any, Any],
    settings: Settings | None = None,
    *,
    files: FileMode = "inline",
    max_bytes: int | None = None,
) -> RunHandler:
    """Makes an `on_run` handler that lets a Pydantic AI agent answer the user.

        brain = pydantic_ai.Agent(model, instructions="Be brief.")
        helpdesk.on_run(runner(brain))

    For a tool with `requires_approval`, the agent's `output_type` must include `DeferredToolRequests`.

    :param settings: A function of `ctx` that gives keywords for `AGUIAdapter.run_stream_native`, such as
        `deps`, `model` and `instructions`. It may be async.
    :param files: Whether the model gets the bytes of pictures and PDFs, links to them, or neither.
    :param max_bytes: The most bytes of the conversation that the model gets. The default is 20 MiB.
    """
    check_settings(settings)
    if not isinstance(agent, AbstractAgent):
        raise TypeError(f"`runner` takes a `pydantic_ai.Agent`, not {type_name(agent)}.")

    async def run(ctx: AsyncRunContext) -> AsyncIterator[BaseEvent]:
        keywords = await read_settings(settings, ctx)
        run_input = RunAgentInput.model_validate(await ctx.run_input(files=files, max_bytes=max_bytes))
        adapter = AGUIAdapter(agent, run_input)
        # Pydantic AI turns an exception into a RUN_ERROR event, and `on_error` should get it whole.
        errors: list[Exception] = []
        events = adapter.transform_stream(_noting_errors(adapter.run_stream_native(**keywords), errors))
        async with aclosing(cast("AsyncGenerator[BaseEvent, None]", events)):
            async for event in events:
                if errors and isinstance(event, RunErrorEvent):
                    raise errors.pop()
                yield event

    return run


async def _noting_errors(
    events: AsyncIterator[NativeEvent], errors: list[Exception]
) -> AsyncIterator[NativeEvent]:
    try:
        async with aclosing(cast("AsyncGenerator[NativeEvent, None]", events)):
            async for event in events:
                yield event
    except Exception as error:
        errors.append(error)
        raise
