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
from ._errors import FailedEffect as FailedEffect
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
    from ._agent import SUPPRESS as SUPPRESS
    from ._agent import Agent as Agent
    from ._agent import Suppress as Suppress
    from ._bridge import Accepted as Accepted
    from ._bridge import Bridge as Bridge
    from ._bridge import CutOff as CutOff
    from ._chat import ChatCredentials as ChatCredentials
    from ._context import ActionContext as ActionContext
    from ._context import AsyncActionContext as AsyncActionContext
    from ._context import AsyncContext as AsyncContext
    from ._context import AsyncMessageContext as AsyncMessageContext
    from ._context import AsyncReactionContext as AsyncReactionContext
    from ._context import AsyncToolApprovalContext as AsyncToolApprovalContext
    from ._context import Context as Context
    from ._context import LlmMessage as LlmMessage
    from ._context import MessageContext as MessageContext
    from ._context import ReactionContext as ReactionContext
    from ._context import ToolApprovalContext as ToolApprovalContext
    from ._context import ToolDecision as ToolDecision
    from ._http import BridgeRequest as BridgeRequest
    from ._http import BridgeResponse as BridgeResponse
    from ._manage_agents import Agents as Agents
    from ._manage_agents import AsyncAgents as AsyncAgents
    from ._manage_conversations import AsyncConversations as AsyncConversations
    from ._manage_conversations import Conversations as Conversations
    from ._manage_dashboard import AsyncSkills as AsyncSkills
    from ._manage_dashboard import Skills as Skills
    from ._turn import AsyncMessageHandle as AsyncMessageHandle
    from ._turn import AsyncTurn as AsyncTurn
    from ._turn import MessageHandle as MessageHandle
    from ._turn import Turn as Turn
    from ._verbs import Metadata as Metadata
    from .generated import *  # noqa: F403
else:
    # These load when they are first named, which keeps a program's start quick.
    _NAMES_IN = {
        "_agent": ["SUPPRESS", "Agent", "Suppress"],
        "_bridge": ["Accepted", "Bridge", "CutOff"],
        "_chat": ["ChatCredentials"],
        "_context": [
            "ActionContext",
            "AsyncActionContext",
            "AsyncContext",
            "AsyncMessageContext",
            "AsyncReactionContext",
            "AsyncToolApprovalContext",
            "Context",
            "LlmMessage",
            "MessageContext",
            "ReactionContext",
            "ToolApprovalContext",
            "ToolDecision",
        ],
        "_http": ["BridgeRequest", "BridgeResponse"],
        "_manage_agents": ["Agents", "AsyncAgents"],
        "_manage_conversations": ["AsyncConversations", "Conversations"],
        "_manage_dashboard": ["AsyncSkills", "Skills"],
        "_turn": ["AsyncMessageHandle", "AsyncTurn", "MessageHandle", "Turn"],
        "_verbs": ["Metadata"],
    }
    _MODULE_OF = {name: f"generated.{module}" for name, module in _generated._MODULE_OF.items()}
    _MODULE_OF |= {name: module for module, names in _NAMES_IN.items() for name in names}
    __all__ = sorted({name for name in globals() if name[0] != "_"} - {"generated"})
    __all__ += ["cards", *_MODULE_OF]

    def __getattr__(name):
        from importlib import import_module

        if name == "cards":
            return import_module(".cards", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
        return globals()[name]

    def __dir__():
        return [*__all__, "__version__"]
