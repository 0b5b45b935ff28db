"""Plain requests and responses, and the ASGI and WSGI applications over them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, MutableMapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    from ._bridge import Bridge

_SIGNATURE = "novu-signature"

_Event: TypeAlias = MutableMapping[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[_Event]]
_Send: TypeAlias = Callable[[_Event], Awaitable[None]]


class _Headers(Protocol):
    def items(self) -> Iterable[tuple[str, str]]: ...


@dataclass(frozen=True, kw_only=True)
class BridgeRequest:
    """A request to the bridge, from any web framework."""

    method: str = "POST"
    """The HTTP method."""
    query: str = ""
    """What follows the `?`."""
    headers: _Headers = field(repr=False)
    """A dict or the framework's own headers, with names in any case."""
    body: bytes = field(default=b"", repr=False)
    """The raw bytes. The signature does not fit JSON that was parsed and written again."""

    def _parts(self) -> tuple[str, str, str | None, bytes]:
        if not isinstance(self.body, bytes | bytearray):
            raise TypeError(f"`body` must be the request's raw bytes, not {type(self.body).__name__}.")
        signatures = (value for name, value in self.headers.items() if name.lower() == _SIGNATURE)
        return self.method, self.query, next(signatures, None), self.body


@dataclass(frozen=True, kw_only=True)
class BridgeResponse:
    """What to answer a request with."""

    status: int
    """The HTTP status."""
    headers: dict[str, str]
    """The headers, with names in lower case."""
    body: bytes
    """JSON."""


def _with_length(headers: Iterable[tuple[str, str]], body: bytes) -> list[tuple[str, str]]:
    return [*headers, ("content-length", str(len(body)))]


class AsgiApp:
    """An object and not a method, since Starlette takes any function for a view."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._has_lifespan = False

    async def __call__(self, scope: _Event, receive: _Receive, send: _Send) -> None:
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._live(receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _answer(self, scope: _Event, receive: _Receive, send: _Send) -> None:
        given = {name.lower(): value for name, value in scope["headers"]}
        stated, limit = given.get(b"content-length", b""), self._bridge._max_delivery_bytes
        # `int` raises on thousands of digits.
        is_too_large = stated.isdigit() and float(stated) > limit
        body, has_more = bytearray(), True
        while has_more and not is_too_large:
            event = await receive()
            if event["type"] == "http.disconnect":
                return
            body += event.get("body", b"")
            has_more, is_too_large = event.get("more_body", False), len(body) > limit
        signature = given.get(_SIGNATURE.encode())
        request = (
            scope["method"],
            scope.get("query_string", b"").decode("latin-1"),
            None if signature is None else signature.decode("latin-1"),
            None if is_too_large else bytes(body),
        )
        (status, headers, answer), turn = await self._bridge._handle_async(request)
        encoded = [(name.encode(), value.encode()) for name, value in _with_length(headers, answer)]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": answer})
        if turn and not self._has_lifespan:
            # A mounted application hears of no shutdown, but the server waits for its open calls.
            await asyncio.wrap_future(turn.end)

    async def _live(self, receive: _Receive, send: _Send) -> None:
        await receive()
        self._has_lifespan = True
        try:
            self._bridge._reopen()
            await send({"type": "lifespan.startup.complete"})
            await receive()
            await self._bridge.close_async()
        finally:
            self._has_lifespan = False
        await send({"type": "lifespan.shutdown.complete"})


def answer_wsgi(
    bridge: Bridge, environ: Mapping[str, Any], start_response: Callable[..., Any]
) -> list[bytes]:
    signature = environ.get("HTTP_NOVU_SIGNATURE")
    request = BridgeRequest(
        method=environ["REQUEST_METHOD"],
        query=environ.get("QUERY_STRING", ""),
        headers={} if signature is None else {_SIGNATURE: signature},
        body=_read_wsgi_body(environ, bridge._max_delivery_bytes + 1),
    )
    response = bridge.handle(request)
    headers = _with_length(response.headers.items(), response.body)
    start_response(f"{response.status} {HTTPStatus(response.status).phrase}", headers)
    return [] if request.method == "HEAD" else [response.body]


def _read_wsgi_body(environ: Mapping[str, Any], enough_to_refuse: int) -> bytes:
    declared = str(environ.get("CONTENT_LENGTH", ""))
    if declared.isdecimal():
        length = min(int(declared), enough_to_refuse)
    else:
        # Unless the server marks the body's end, a read past it would wait for ever.
        length = enough_to_refuse if environ.get("wsgi.input_terminated") else 0
    body = bytearray()
    while len(body) < length and (piece := environ["wsgi.input"].read(length - len(body))):
        body += piece
    return bytes(body)
