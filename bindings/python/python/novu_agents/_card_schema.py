"""The schema with which a model can produce a card."""

from typing import Any, cast

from . import _native


def card_schema() -> dict[str, Any]:
    """The JSON Schema of a card, for a model's structured output or a tool's parameters."""
    return cast("dict[str, Any]", _native.card_schema())
