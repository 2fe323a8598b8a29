"""The `Ruleset` of Skull."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import NamedTuple

from doubloon.skull import Bid, Card, Discard, Flip, Move, Place, Rules
from doubloon.skull.wire import WIRE
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.skull.game import Game
from doubloon_rules.skull.view_encoder import SkullViewEncoder


class Tally(NamedTuple):
    """One seat's statistics for one round."""

    placed: int
    """The number of cards that the seat placed."""
    bid: int
    """The seat's highest bid, or 0 if it made none."""
    bluffed: int
    """1 if that bid would have turned the seat's own skull."""
    challenged: int
    """1 if the seat was the challenger."""
    succeeded: int
    """1 if the seat was the challenger and turned no skull."""


class SkullRuleset(Ruleset):
    """Skull's rules for the referee. The winner has place 1, and all other seats share place 2."""

    title = "Skull"
    version = 1
    wire = WIRE
    game = Game
    view_encoder = SkullViewEncoder
    tally_columns = Tally._fields

    def move_code(self, move: Move) -> int:
        if isinstance(move, Bid):
            return 64 + move.number
        if isinstance(move, Place):
            return move.card._code
        if isinstance(move, Discard):
            return 4 + move.card._code
        return 16 + move.seat if isinstance(move, Flip) else 8

    def move_name(self, move: Move) -> str:
        return " ".join([type(move).__name__.lower(), *map(str, vars(move).values())])

    def estimated_moves(self, seats: int, rules: Rules) -> int:
        # A long game has four rounds per seat, and a round has about three moves per seat.
        return 12 * seats * seats

    def ranking_scores(self, game: Game) -> Sequence[int]:
        return [seat == game.winner for seat in range(game.seats)]

    def contenders(self, game: Game) -> Set[int]:
        return {seat for seat in range(game.seats) if seat == game.winner}

    def tally(self, game: Game, seat: int) -> Sequence[tuple[int, ...]]:
        rows = []
        for past, stacks in zip(game._past_rounds, game._past_stacks, strict=True):
            bid = high_bid = 0
            for caller, number in past.calls:
                high_bid = number or high_bid
                if caller == seat and number:
                    bid = number
            bluffed = bid > 0 and Card.SKULL in stacks[seat][-bid:]
            challenged = bid == high_bid
            succeeded = challenged and past.success
            rows.append((len(stacks[seat]), bid, int(bluffed), int(challenged), int(succeeded)))
        return rows
