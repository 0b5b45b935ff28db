"""What the generated management methods stand on."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from typing import Any, TypeVar, cast

from . import _native
from ._token import TokenProvider, wait, wait_async
from ._wire import read

_T = TypeVar("_T")


class _Group:
    def __init__(self, core: _native.Client, token: TokenProvider | None = None) -> None:
        self._core, self._token = core, token


class Methods(_Group):
    def _call(self, result: type[_T], method: str, /, **arguments: object) -> _T:
        return cast(_T, read(result, wait(self._core.manage(method, arguments), self._token)))

    def _rows(self, row: type[_T], method: str, /, **arguments: object) -> Iterator[_T]:
        return self._iterate(row, self._core.pages(method, arguments))

    def _iterate(self, row: type[_T], pages: _native.Pages) -> Iterator[_T]:
        while page := wait(pages.next_page(), self._token):
            yield from _drain(row, page)


class AsyncMethods(_Group):
    async def _call(self, result: type[_T], method: str, /, **arguments: object) -> _T:
        return cast(_T, read(result, await wait_async(self._core.manage(method, arguments), self._token)))

    def _rows(self, row: type[_T], method: str, /, **arguments: object) -> AsyncIterator[_T]:
        return self._iterate(row, self._core.pages(method, arguments))

    async def _iterate(self, row: type[_T], pages: _native.Pages) -> AsyncIterator[_T]:
        while page := await wait_async(pages.next_page(), self._token):
            for record in _drain(row, page):
                yield record


def _drain(row: type[_T], page: list[Any]) -> Iterator[_T]:
    """Empties the page, so that it is gone before the next one comes."""
    page.reverse()
    while page:
        yield read(row, page.pop())
