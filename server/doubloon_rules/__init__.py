"""The rules that the referee enforces, usable as a simulator. Games are deterministic and cheap to copy.

The package does no I/O. Only the names in `__all__`, here and in each game's package, are public. Every other
module is internal.
"""

from doubloon.internal.faults import IllegalMove
from doubloon_rules.play import play_game

__all__ = ["IllegalMove", "play_game"]
