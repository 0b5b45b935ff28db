"""Functions that build a card, such as `card(text("Ready?"), actions(button("yes", "Yes")))`."""

from .generated.card_helpers import *  # noqa: F403
from .generated.card_helpers import __all__ as __all__
