"""The referee's own rules, as a simulator: pure, deterministic and cheap to copy.

Only the names in `__all__`, here and in each game's package, are public. Every other module is internal.
"""

from doubloon.internal.faults import IllegalMove
from doubloon_rules.play import play_game

__all__ = ["IllegalMove", "play_game"]
