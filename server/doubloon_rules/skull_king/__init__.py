"""The rules of Skull King."""

from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.tricks import trick_winner
from doubloon_rules.skull_king.view_builder import make_view

__all__ = ["Game", "make_view", "trick_winner"]
