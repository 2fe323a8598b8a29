"""Skull King as the referee sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from doubloon.skull_king import Card, Move, Rules
from doubloon.skull_king.wire import WIRE
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.skull_king.deck import cards_dealt
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.judge import judge
from doubloon_rules.skull_king.scoring import SheetLine
from doubloon_rules.skull_king.view_encoder import SkullKingViewEncoder

# Numbers are stored clear of the cards, and Harry's -1 with them.
_ZERO = 128
# Rosie, the Rascal and Harry are asked once, and Bendt twice.
_ABILITY_MOVES = 5
_ADVANCED = {"kraken": True, "white_whale": True, "pirate_abilities": True}


class SkullKingRuleset(Ruleset):
    title = "Skull King"
    version = 1
    wire = WIRE
    game = Game
    writer = SkullKingViewEncoder
    tally_columns = SheetLine._fields
    judge = staticmethod(judge)

    def check_tables(self) -> Mapping[int, Mapping[str, object]]:
        # Two seats bring Graybeard, and eight run short of cards.
        return {4: {}, 2: _ADVANCED, 8: {**_ADVANCED, "loot": True, "scoring": "rascal", "cannonball": True}}

    def move_code(self, move: Move) -> int:
        return move._code if isinstance(move, Card) else _ZERO + move

    def move_name(self, move: Move) -> str:
        if isinstance(move, bool):
            return "cannonball" if move else "open hand"
        return str(move)

    def most_moves(self, seats: int, rules: Rules) -> int:
        rounds = len(rules.rounds)
        cards = sum(cards_dealt(rules, seats, number) for number in range(1, rounds + 1))
        return (
            seats * (cards + rounds * (1 + rules.cannonball))
            + rounds * _ABILITY_MOVES * rules.pirate_abilities
        )

    def tally(self, game: Game, seat: int) -> Sequence[tuple[int, ...]]:
        return [tuple(lines[seat]) for lines in game._sheet]
