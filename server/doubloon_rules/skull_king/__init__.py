"""The rules of Skull King."""

from doubloon_rules.skull_king.by_hand import make_view
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.tricks import trick_winner

__all__ = ["Game", "make_view", "trick_winner"]
