"""A client for Novu Agents that sends only what is valid, and resends only when that is safe."""

import typing as _typing

from . import generated as _generated
from ._client import AsyncClient as AsyncClient
from ._client import Client as Client
from ._client import validate_reply as validate_reply
from ._errors import ApiConnectionError as ApiConnectionError
from ._errors import ApiError as ApiError
from ._errors import ApiTimeoutError as ApiTimeoutError
from ._errors import AuthenticationError as AuthenticationError
from ._errors import ConfigError as ConfigError
from ._errors import ConflictError as ConflictError
from ._errors import DeliveryError as DeliveryError
from ._errors import NotFoundError as NotFoundError
from ._errors import NovuError as NovuError
from ._errors import PermissionDeniedError as PermissionDeniedError
from ._errors import PlanLimitError as PlanLimitError
from ._errors import RateLimitError as RateLimitError
from ._errors import TurnEndedError as TurnEndedError
from ._errors import ValidationError as ValidationError
from ._errors import Violation as Violation
from ._native import VERSION as _VERSION

__version__: str = _VERSION

if _typing.TYPE_CHECKING:
    from . import cards as cards
    from .generated import *  # noqa: F403
else:
    # The data types load when they are first named, which keeps a program's start quick.
    __all__ = sorted({name for name in globals() if name[0] != "_"} - {"generated"})
    __all__ += ["cards", *_generated._MODULE_OF]

    def __getattr__(name):
        from importlib import import_module

        if name == "cards":
            return import_module(".cards", __name__)
        if name not in _generated._MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".generated.{_generated._MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]
