"""A client for Novu Agents that sends only what is valid, and resends only when that is safe.

To answer users, define an `Agent` and serve it with a `Bridge`. To write to them from other code, or to
manage agents, use a `Client`.
"""

import typing as _typing

from . import _api, _failures, _lazy, _logs  # noqa: F401  # The native module needs these loaded.
from . import generated as _generated
from ._api.errors import *  # noqa: F403
from ._client import AsyncClient as AsyncClient
from ._client import Client as Client
from ._client import validate_reply as validate_reply
from ._errors import FailedEffect as FailedEffect
from ._errors import NovuError as NovuError
from ._errors import Violation as Violation
from ._native import VERSION as _VERSION

__version__: str = _VERSION

if _typing.TYPE_CHECKING:
    from ._api import *  # noqa: F403
    from .generated import *  # noqa: F403

    # isort: split
    # Last, since pyright takes the line above to bring `generated.cards`.
    from . import cards as cards
else:
    # These load when they are first named, which keeps a program's start quick.
    _MODULE_OF = {name: f"generated.{module}" for name, module in _generated._MODULE_OF.items()}
    _MODULE_OF |= _api._MODULE_OF
    __all__ = sorted({name for name in globals() if name[0] != "_"} - {"generated"})
    __all__ += ["cards", *_MODULE_OF]

    def __getattr__(name):
        if name == "cards":
            return _lazy.load("cards")
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(_lazy.load(_MODULE_OF[name]), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]
