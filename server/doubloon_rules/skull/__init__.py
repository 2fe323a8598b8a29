"""The rules of Skull."""

from doubloon_rules.skull.by_hand import make_view
from doubloon_rules.skull.game import Game

__all__ = ["Game", "make_view"]
