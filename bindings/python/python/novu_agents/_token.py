"""Waits for a client's call, and runs the bearer token's function whenever the core asks for it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeAlias

from . import _native
from ._waiting import run

TokenProvider: TypeAlias = Callable[[], str | Awaitable[str]]


def wait(call: _native.Call, provider: TokenProvider | None) -> Any:
    while isinstance(result := call.wait(), _native.TokenRequest) and provider is not None:
        try:
            token: object = provider()
        except Exception as error:
            token = error
        call = _answer(result, token)
    return result


async def wait_async(call: _native.Call, provider: TokenProvider | None) -> Any:
    while isinstance(result := await run(call), _native.TokenRequest) and provider is not None:
        try:
            token: object = provider()
            if isinstance(token, Awaitable):
                token = await token
        except Exception as error:
            token = error
        call = _answer(result, token)
    return result


def _answer(request: _native.TokenRequest, token: object) -> _native.Call:
    if isinstance(token, str):
        return request.answer(True, token)
    if isinstance(token, Exception):
        return request.answer(False, f"{type(token).__name__}: {token}")
    if isinstance(token, Coroutine):
        token.close()
        return request.answer(False, "it is async, which only `AsyncClient` can await")
    return request.answer(False, f"it returned {type(token).__name__}, and not str")
