"""Turns the core's JSON into the generated dataclasses, by following their annotations."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, ClassVar, TypeAlias, TypeVar, Union, cast, get_args, get_origin, get_type_hints

Layout: TypeAlias = tuple[tuple[tuple[str, str, bool], ...], tuple[tuple[str, str, object], ...]]
"""A generated class's `_WIRE`: its tags, then its fields.

A tag is its name, its value and whether it is required. A field is its attribute, its name on the
wire, and the value that leaves it out of a request.
"""

_Record = TypeVar("_Record", bound="JsonHelpers")


class JsonHelpers:
    """For a class whose fields are all plain JSON."""

    __slots__ = ()
    _WIRE: ClassVar[Layout]

    def to_json(self) -> dict[str, Any]:
        """A plain dict, to store or to put on a queue."""
        values = ((name, getattr(self, attribute), absent) for attribute, name, absent in self._WIRE[1])
        return {name: value for name, value, absent in values if value is not absent}

    @classmethod
    def from_json(cls: type[_Record], json: Mapping[str, Any]) -> _Record:
        """The reverse of `to_json`."""
        return cast(_Record, read(cls, dict(json)))


def read(annotation: Any, value: Any) -> Any:
    """`value` as the type `annotation`. What fits none of a union's cases stays as it is."""
    if isinstance(value, dict):
        record = _choose(_cases(annotation)[0], value)
        return value if record is None else _read_record(record, value)
    if isinstance(value, list):
        element = _cases(annotation)[1]
        return value if element is Any else [read(element, item) for item in value]
    return value


def _read_record(record: Any, members: dict[str, Any]) -> Any:
    arguments = {}
    for attribute, name, annotation, is_required in _fields(record):
        if is_required or members.get(name) is not None:
            arguments[attribute] = read(annotation, members.get(name))
    return record(**arguments)


def _choose(records: tuple[Any, ...], members: dict[str, Any]) -> Any:
    for record in records:
        if tags := record._WIRE[0]:
            if all(members.get(name, None if required else value) == value for name, value, required in tags):
                return record
        elif len(records) == 1 or _fits_untagged(record, records, members):
            return record
    return None


def _fits_untagged(record: Any, records: tuple[Any, ...], members: dict[str, Any]) -> bool:
    bears_a_tag = any(name in members for other in records for name, _, _ in other._WIRE[0])
    return not bears_a_tag and all(name in members for _, name, _, required in _fields(record) if required)


@cache
def _cases(annotation: Any) -> tuple[tuple[Any, ...], Any]:
    """The records that `annotation` allows, and the element of the list that it allows."""
    cases = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    elements = (get_args(case)[0] for case in cases if get_origin(case) in (list, Sequence))
    return tuple(case for case in cases if hasattr(case, "_WIRE")), next(elements, Any)


@cache
def _fields(record: Any) -> list[tuple[str, str, Any, bool]]:
    """Each field's attribute, name on the wire and annotation, and whether it is required."""
    annotations = get_type_hints(record)
    required = {
        field.name
        for field in dataclasses.fields(record)
        if field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    }
    return [
        (attribute, name, annotations[attribute], attribute in required)
        for attribute, name, _ in record._WIRE[1]
    ]
