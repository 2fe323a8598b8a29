"""Many games of Skull King as NumPy arrays, and the encoding of views and moves.

See docs/reference/batch.md.
"""

from doubloon_rules.batch import random_actions
from doubloon_rules.skull_king.batch.encoding import (
    ACTIONS,
    CARDS,
    ENCODING_VERSION,
    PHASES,
    action_of,
    encode,
    features,
    move_of,
)
from doubloon_rules.skull_king.batch.games import Batch

__all__ = [
    "ACTIONS",
    "CARDS",
    "ENCODING_VERSION",
    "PHASES",
    "Batch",
    "action_of",
    "encode",
    "features",
    "move_of",
    "random_actions",
]
