"""The rules of Skull King."""

from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.tricks import trick_winner

__all__ = ["Game", "trick_winner"]
