"""Does work at its first use, which keeps a program's start quick, in ways that a fork cannot leave stuck."""

import os
from _thread import RLock
from contextlib import nullcontext
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)

# A module that another thread was importing at a fork would stay locked in the child.
_importing = RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_importing.acquire,
        after_in_parent=_importing.release,
        after_in_child=_importing._at_fork_reinit,  # type: ignore[attr-defined]
    )


@cache
def load(module: str) -> Any:
    """One of this package's modules."""
    # These have fork hooks with locks of their own, so importing them under ours could deadlock.
    if module in ("_asyncio", "_bridge", "_threads"):
        import_module("asyncio")
    if module in ("_bridge", "_threads"):
        import_module("concurrent.futures.thread")
    with _importing:
        return import_module(f"novu_agents.{module}")


def lock_free(cls: _Class) -> _Class:
    """Before Python 3.12, all instances share each `cached_property`'s lock, which a fork can leave held."""
    for member in vars(cls).values():
        if isinstance(member, cached_property):
            vars(member)["lock"] = nullcontext()
    return cls
