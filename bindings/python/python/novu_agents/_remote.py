"""Runs a model that lives behind an AG-UI endpoint."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping

from . import _native
from ._api.contexts import AsyncContext
from ._waiting import run


def remote_runner(
    url: str, headers: Mapping[str, str] | None = None, timeout: float | None = None
) -> Callable[[AsyncContext], Awaitable[None]]:
    """Makes an `on_run` handler that lets an agent at an AG-UI endpoint answer the user.

        helpdesk = Agent("helpdesk")
        helpdesk.on_run(remote_runner("http://localhost:8000/agent"))

    A request is never resent, since the endpoint may have run a tool.

    :param headers: They go with each request, and never into a log or an error.
    :param timeout: The turn fails if the endpoint is silent for this many seconds. The default is 120.
    """
    if not isinstance(headers, Mapping | None):
        raise TypeError(f"`headers` must be a dict of names and values, not {type(headers).__name__}.")
    endpoint = _native.RemoteRunner(url, list((headers or {}).items()), timeout)

    async def run_remote(ctx: AsyncContext) -> None:
        await run(ctx._event.run_remote(endpoint))

    return run_remote
