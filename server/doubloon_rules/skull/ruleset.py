"""Skull as the referee sees it."""

from __future__ import annotations

from collections.abc import Sequence, Set
from typing import NamedTuple

from doubloon.skull import Bid, Card, Discard, Flip, Move, Place, Rules
from doubloon.skull.wire import WIRE
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.skull.game import Game
from doubloon_rules.skull.view_encoder import SkullViewEncoder


class Tally(NamedTuple):
    """One seat's round."""

    placed: int
    bid: int
    bluffed: int
    """The bid would have turned the seat's own skull."""
    challenged: int
    succeeded: int


class SkullRuleset(Ruleset):
    title = "Skull"
    version = 1
    wire = WIRE
    game = Game
    writer = SkullViewEncoder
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

    def most_moves(self, seats: int, rules: Rules) -> int:
        # Four rounds a seat, each with about three moves a seat.
        return 12 * seats * seats

    def merits(self, game: Game) -> Sequence[int]:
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
            rows.append(
                (len(stacks[seat]), bid, int(bluffed), int(challenged), int(challenged and past.success))
            )
        return rows
