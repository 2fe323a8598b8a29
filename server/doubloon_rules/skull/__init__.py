"""The rules of Skull."""

from doubloon_rules.skull.game import Game

__all__ = ["Game"]
