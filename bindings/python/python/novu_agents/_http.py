"""Plain requests and responses, and the ASGI and WSGI applications over them."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, MutableMapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native
from ._api.errors import ConfigError, UnavailableError
from ._asyncio import running_loop
from ._dispatch import Work

if TYPE_CHECKING:
    from ._bridge import Bridge

_SIGNATURE = "novu-signature"
_READ_BYTES = 64 * 1024
_WATCH_SECONDS = 0.1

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

    def _read(self, core: _native.Bridge) -> _native.Request:
        if not isinstance(self.body, bytes | bytearray):
            raise TypeError(f"`body` must be the request's raw bytes, not {type(self.body).__name__}.")
        signatures = (value for name, value in self.headers.items() if name.lower() == _SIGNATURE)
        request = core.request(self.method, self.query, next(signatures, None), len(self.body))
        request.push(bytes(self.body))
        return request


@dataclass(frozen=True, kw_only=True)
class BridgeResponse:
    """The HTTP response to send to Novu."""

    status: int
    """The HTTP status."""
    headers: dict[str, str]
    """The headers, with names in lower case."""
    body: bytes
    """The body, which is JSON."""


def to_response(status: int, headers: list[tuple[str, str]], body: bytes) -> BridgeResponse:
    return BridgeResponse(status=status, headers=dict(headers), body=body)


def _with_length(headers: Iterable[tuple[str, str]], body: bytes) -> list[tuple[str, str]]:
    return [*headers, ("content-length", str(len(body)))]


class AsgiApp:
    """An object and not a method, since Starlette takes any function for a view."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._has_lifespan = False
        self._held_calls = 0
        self._watcher: asyncio.Task[None] | None = None

    async def __call__(self, scope: _Event, receive: _Receive, send: _Send) -> None:
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._live(receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _answer(self, scope: _Event, receive: _Receive, send: _Send) -> None:
        given = {name.lower(): value for name, value in scope["headers"]}
        signature = given.get(_SIGNATURE.encode())
        request = self._bridge._serving().core.request(
            scope["method"],
            scope.get("query_string", b"").decode("latin-1"),
            None if signature is None else signature.decode("latin-1"),
            _length(given.get(b"content-length", b"").decode("latin-1")) or 0,
        )
        has_more = True
        while has_more and request.wants_more():
            event = await receive()
            if event["type"] == "http.disconnect":
                return
            request.push(bytes(event.get("body", b"")))
            has_more = event.get("more_body", False)
        (status, headers, answer), turn = await self._bridge._handle_async(request)
        encoded = [(name.encode(), value.encode()) for name, value in _with_length(headers, answer)]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": answer})
        if turn and not self._has_lifespan:
            await self._hold(turn)

    async def answer_for_view(self, request: _native.Request) -> _native._Response:
        """For a framework that sends the response itself, so that no call can be held open."""
        response, turn = await self._bridge._handle_async(request)
        if turn and not self._has_lifespan:
            self._held_calls += 1
            asyncio.wrap_future(turn.end).add_done_callback(self._release)
            self._start_watching()
            # Otherwise uvicorn would end the process at once, without Python's exit hooks.
            server = self._bridge._serving().server
            if self._watcher and server and server.tasks is not None and self._watcher not in server.tasks:
                server.tasks.add(self._watcher)
                self._watcher.add_done_callback(server.tasks.discard)
        return response

    @asynccontextmanager
    async def lifespan(self) -> AsyncIterator[None]:
        running_loop()
        self._bridge._reopen()
        if self._bridge._has_database:
            # The core logs an outage, and goes on trying.
            with suppress(UnavailableError):
                await self._bridge.start_async()
        self._has_lifespan = True
        try:
            yield
            await self._bridge.close_async()
        finally:
            self._has_lifespan = False

    async def _hold(self, turn: Work) -> None:
        """A mounted application hears of no shutdown, but the server waits for its open calls."""
        serving = self._bridge._serving()
        self._held_calls += 1
        self._start_watching()
        try:
            await asyncio.wrap_future(turn.end)
        except asyncio.CancelledError:
            if serving.server and serving.server.is_stopping and serving.server.is_stopping():
                self._bridge._retire()
                serving.cut_off()
            raise
        finally:
            self._release()

    def _release(self, _: object = None) -> None:
        self._held_calls -= 1

    def _start_watching(self) -> None:
        server = self._bridge._serving().server
        if server and server.is_stopping and (self._watcher is None or self._watcher.done()):
            self._watcher = asyncio.create_task(self._watch(server.is_stopping))

    async def _watch(self, is_stopping: Callable[[], bool]) -> None:
        while self._held_calls and not is_stopping():  # noqa: ASYNC110, since uvicorn has only a flag
            await asyncio.sleep(_WATCH_SECONDS)
        if is_stopping() and (serving := self._bridge._retire()):
            await serving.stop()

    async def _live(self, receive: _Receive, send: _Send) -> None:
        await receive()
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self.lifespan())
            except (ConfigError, RuntimeError) as error:
                await send({"type": "lifespan.startup.failed", "message": str(error)})
                return
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})


def _length(header: str) -> float | None:
    # `int` raises on thousands of digits.
    return float(header) if header.isdecimal() else None


def read_request(
    bridge: Bridge, environ: Mapping[str, Any], read: Callable[[int], bytes], *, ends_itself: bool
) -> _native.Request:
    """Reads no more of the body than the bridge would take."""
    method, stated = environ["REQUEST_METHOD"], _length(str(environ.get("CONTENT_LENGTH", "")))
    query, signature = environ.get("QUERY_STRING", ""), environ.get("HTTP_NOVU_SIGNATURE")
    request = bridge._serving().core.request(method, query, signature, stated or 0)
    # Unless the server marks the body's end, a read past it would wait for ever.
    left = (math.inf if ends_itself else 0) if stated is None else stated
    while left and request.wants_more() and (piece := read(int(min(left, _READ_BYTES)))):
        request.push(piece)
        left -= len(piece)
    return request


def answer_wsgi(
    bridge: Bridge, environ: Mapping[str, Any], start_response: Callable[..., Any]
) -> list[bytes]:
    def read(size: int) -> bytes:
        return bytes(environ["wsgi.input"].read(size))

    ends_itself = bool(environ.get("wsgi.input_terminated"))
    response = bridge._handle(read_request(bridge, environ, read, ends_itself=ends_itself))
    headers = _with_length(response.headers.items(), response.body)
    start_response(f"{response.status} {HTTPStatus(response.status).phrase}", headers)
    return [] if environ["REQUEST_METHOD"] == "HEAD" else [response.body]
