"""The rules of Skull."""

from doubloon_rules.skull.game import Game
from doubloon_rules.skull.view_builder import make_view

__all__ = ["Game", "make_view"]
