"""Lets a management method be written once, as blocking code, for both clients.

A method returns what `_call`, `_do` or `_rows` gives. Under `Awaiting` that is a coroutine or an async
iterator, and the decorators `call` and `listing` say so to type checkers. They do nothing at run time.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from . import _native
from ._token import TokenProvider, wait, wait_async
from ._wire import read

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)


class Blocking:
    _core: _native.Client
    _token: TokenProvider | None

    def _wait(self, result: object, method: str, arguments: dict[str, object]) -> Any:
        return read(result, wait(self._core.manage(method, arguments), self._token))

    def _iterate(self, row: object, pages: _native.Pages) -> Iterator[Any]:
        while page := wait(pages.next_page(), self._token):
            yield from _drain(row, page)


class Awaiting:
    _core: _native.Client
    _token: TokenProvider | None

    async def _wait(self, result: object, method: str, arguments: dict[str, object]) -> Any:
        return read(result, await wait_async(self._core.manage(method, arguments), self._token))

    async def _iterate(self, row: object, pages: _native.Pages) -> AsyncIterator[Any]:
        while page := await wait_async(pages.next_page(), self._token):
            for record in _drain(row, page):
                yield record


def _drain(row: object, page: list[Any]) -> Iterator[Any]:
    """Empties the page, so that it is gone before the next one comes."""
    page.reverse()
    while page:
        yield read(row, page.pop())


class Methods:
    """A group of methods. A subclass also inherits from `Blocking` or `Awaiting`."""

    _wait: Callable[..., Any]
    _iterate: Callable[..., Any]

    def __init__(self, core: _native.Client, token: TokenProvider | None = None) -> None:
        self._core = core
        self._token = token

    def _call(self, result: type[_Result], method: str, **arguments: object) -> _Result:
        return cast(_Result, self._wait(result, method, arguments))

    def _do(self, method: str, **arguments: object) -> None:
        return cast(None, self._wait(None, method, arguments))

    def _rows(self, row: type[_Result], method: str, **arguments: object) -> Iterator[_Result]:
        return cast("Iterator[_Result]", self._iterate(row, self._core.pages(method, arguments)))


class _Call(Protocol[_Arguments, _Result_co]):
    @overload
    def __get__(self, methods: Blocking, owner: object) -> Callable[_Arguments, _Result_co]: ...
    @overload
    def __get__(
        self, methods: Awaiting, owner: object
    ) -> Callable[_Arguments, Coroutine[Any, Any, _Result_co]]: ...


class _Listing(Protocol[_Arguments, _Result_co]):
    @overload
    def __get__(self, methods: Blocking, owner: object) -> Callable[_Arguments, Iterator[_Result_co]]: ...
    @overload
    def __get__(
        self, methods: Awaiting, owner: object
    ) -> Callable[_Arguments, AsyncIterator[_Result_co]]: ...


def call(method: Callable[Concatenate[Any, _Arguments], _Result]) -> _Call[_Arguments, _Result]:
    return cast("_Call[_Arguments, _Result]", method)


def listing(
    method: Callable[Concatenate[Any, _Arguments], Iterator[_Result]],
) -> _Listing[_Arguments, _Result]:
    return cast("_Listing[_Arguments, _Result]", method)
