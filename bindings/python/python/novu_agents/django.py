"""Serves a bridge from Django, under WSGI or ASGI: `path("api/novu", view(bridge))`."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from asgiref.sync import AsyncToSync, SyncToAsync, ThreadSensitiveContext, async_to_sync, sync_to_async
from django.core.cache import close_caches
from django.core.handlers.asgi import ASGIRequest
from django.db import connections
from django.http import HttpRequest, HttpResponse

from . import _threads
from ._bridge import Bridge
from ._http import read_request, to_response

__all__ = ["view"]


def view(bridge: Bridge) -> Callable[..., HttpResponse]:
    """A view for Novu's calls, which needs no CSRF token and no login, and opens no transaction.

    From now on, the database connections that a turn opens are closed after it, as those of a request are.
    """
    if not isinstance(bridge, Bridge):
        raise TypeError(f"`view` takes a `Bridge`, not {type(bridge).__name__}.")
    bridge._hooks.around_task = _own_thread
    _threads.clean_ups.add(_clean_up)

    def novu(request: HttpRequest, *_: object, **__: object) -> HttpResponse:
        # `request.body` would stop at Django's limit of 2.5 MB.
        upload = read_request(bridge, request.META, request.read, ends_itself=True)
        if isinstance(request, ASGIRequest):
            response = to_response(*async_to_sync(bridge._app.answer_for_view)(upload))
        else:
            response = bridge._handle(upload)
        return HttpResponse(response.body, status=response.status, headers=response.headers)

    # What Django's decorators set. `non_atomic_requests` names only one database at a time.
    vars(novu).update(csrf_exempt=True, login_required=False, _non_atomic_requests=_EveryDatabase())
    return novu


class _EveryDatabase:
    def __contains__(self, alias: str) -> bool:
        return True


def _clean_up() -> None:
    # No later turn has this thread, so even a persistent connection must go.
    connections.close_all()
    close_caches()


@asynccontextmanager
async def _own_thread() -> AsyncIterator[None]:
    """Gives a task's queries their own thread, as Django does for a request's.

    The task's context still names the thread of the request that brought it, which is over.
    """
    context = ThreadSensitiveContext()  # type: ignore[no-untyped-call, unused-ignore]
    context.token = SyncToAsync.thread_sensitive_context.set(context)
    AsyncToSync.executors.current = None
    async with context:
        try:
            yield
        finally:
            await sync_to_async(_clean_up)()
