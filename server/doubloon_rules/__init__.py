"""The referee's own rules, as a simulator: pure, deterministic and cheap to copy."""

from doubloon._bot import IllegalMove
from doubloon_rules.play import play_game

__all__ = ["IllegalMove", "play_game"]
