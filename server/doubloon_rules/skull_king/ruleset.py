"""The `Ruleset` of Skull King."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from doubloon.skull_king import Card, Move, Rules
from doubloon.skull_king.wire import WIRE
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.skull_king.deck import GRAYBEARD, cards_dealt
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.judge import judge
from doubloon_rules.skull_king.scoring import SheetLine
from doubloon_rules.skull_king.view_encoder import SkullKingViewEncoder

# This is added to a move that is a number, so that even Harry's -1 has a code above those of the cards.
_NUMBER_OFFSET = 128
# In one round, Rosie, the Rascal and Harry can each need one move, and Bendt two.
_ABILITY_MOVES = 5
_ADVANCED = {"kraken": True, "white_whale": True, "pirate_abilities": True}


class SkullKingRuleset(Ruleset):
    """Skull King's rules for the referee. Seats are ranked by their total scores."""

    title = "Skull King"
    version = 1
    wire = WIRE
    game = Game
    view_encoder = SkullKingViewEncoder
    tally_columns = SheetLine._fields
    judge = staticmethod(judge)

    def check_tables(self) -> Mapping[int, Mapping[str, object]]:
        # With two seats Graybeard plays, and with eight the deck runs short.
        return {4: {}, 2: _ADVANCED, 8: {**_ADVANCED, "loot": True, "scoring": "rascal", "cannonball": True}}

    def move_code(self, move: Move) -> int:
        return move._code if isinstance(move, Card) else _NUMBER_OFFSET + move

    def move_name(self, move: Move) -> str:
        if isinstance(move, bool):
            return "cannonball" if move else "open hand"
        return str(move)

    def estimated_moves(self, seats: int, rules: Rules) -> int:
        rounds = len(rules.rounds)
        cards = sum(cards_dealt(rules, seats, number) for number in range(1, rounds + 1))
        moves_per_seat = cards + rounds * (1 + rules.cannonball)
        return seats * moves_per_seat + rounds * _ABILITY_MOVES * rules.pirate_abilities

    def large_margin(self, seats: int, rules: Rules) -> int:
        # This is what a bid of zero wins or loses in the longest round.
        return 10 * max(cards_dealt(rules, seats, number) for number in range(1, len(rules.rounds) + 1))

    def tally(self, game: Game, seat: int) -> Sequence[tuple[int, ...]]:
        return [tuple(lines[seat]) for lines in game._sheet]

    def graybeard_pile(self, game: Game) -> tuple[Card, ...]:
        """Returns Graybeard's cards in a two-seat game, top card first. No seat's view shows them."""
        return game._hands[GRAYBEARD]
