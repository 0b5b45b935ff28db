"""The methods that the generated `OutgoingFile`, `Attachment` and `InlineSkill` inherit."""

from __future__ import annotations

from os import PathLike
from typing import Any, TypeVar, cast

from . import _native
from ._wire import read

_File = TypeVar("_File", bound="FileHelpers")
_Skill = TypeVar("_Skill", bound="SkillHelpers")


class AttachmentHelpers:
    __slots__ = ("_download",)

    def download(self) -> Any:
        """The file's bytes, up to 25 MiB. In an `async def` handler, await it.

        The link lasts 15 minutes, and is not sent the secret key.
        """
        if download := getattr(self, "_download", None):
            return download()
        raise TypeError("This attachment is a copy, so it has no turn. Use `ctx.download(attachment)`.")


class FileHelpers:
    __slots__ = ()

    @classmethod
    def from_bytes(cls: type[_File], filename: str, data: bytes | bytearray | memoryview) -> _File:
        """A file that travels inside the request. Its media type follows from `filename`.

        Raises `ValidationError` when `data` is empty or over 5 MiB.
        """
        content = data if isinstance(data, bytes) else memoryview(data).tobytes()
        return cast(_File, read(cls, _native.file_from_bytes(filename, content)))

    @classmethod
    def from_path(cls: type[_File], path: str | PathLike[str]) -> _File:
        """Reads a file now, and names the attachment after it.

        Raises `ValidationError` when it cannot be read, is empty or is over 5 MiB.
        """
        return cast(_File, read(cls, _native.file_from_path(path)))

    @classmethod
    def from_url(cls: type[_File], filename: str, url: str) -> _File:
        """A file that Novu downloads from a public URL."""
        return cast(_File, read(cls, {"filename": filename, "url": url}))


class SkillHelpers:
    __slots__ = ()

    @classmethod
    def from_path(cls: type[_Skill], path: str | PathLike[str]) -> _Skill:
        """Reads a `SKILL.md` now. It may be UTF-8, or UTF-16 with a byte-order mark, with any line ends.

        Raises `ValidationError` when it cannot be read.
        """
        return cast(_Skill, read(cls, _native.read_skill(path)))
