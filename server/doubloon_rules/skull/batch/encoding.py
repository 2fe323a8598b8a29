"""Turns Skull's views into rows of numbers, and its moves into action numbers."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from types import MappingProxyType

import numpy as np

from doubloon.internal.faults import IllegalMove
from doubloon.skull import Card, Discard, Flip, Move, Pass, Phase, Place, View
from doubloon.skull.wire import BIDS, FLIPS
from doubloon_rules.batch import Array, check_view, find_move, slices_of
from doubloon_rules.skull.sampling import STARTING_CARD_COUNT
from doubloon_rules.skull.validation import explain_illegal

ENCODING_VERSION = 1
"""The version of `encode` and of the action numbers. Store it with whatever you train."""
PHASES = tuple(Phase)
"""Every phase. Its index is its value in `Batch.phase`."""

_MOVES: dict[str, tuple[Move, ...]] = {
    "place": tuple(map(Place, Card)),
    "bid": BIDS[1:],
    "pass": (Pass(),),
    "flip": FLIPS[1:],
    "discard": tuple(map(Discard, Card)),
}
ACTIONS: Mapping[str, slice] = MappingProxyType(
    slices_of({kind: len(moves) for kind, moves in _MOVES.items()})
)
"""The action numbers of each kind of move. A seat to flip is counted clockwise from the challenger."""
_ACTION_OF = {move: action for action, move in enumerate(move for moves in _MOVES.values() for move in moves)}
ACTION_COUNT = len(_ACTION_OF)
_BY_SEAT = (
    "starter",
    "high_bidder",
    "scores",
    "cards_owned",
    "stack_sizes",
    "bids",
    "passed",
    "turned",
    "flowers_shown",
    "skulls_shown",
)


def action_of(view: View, move: Move) -> int:
    """Returns the action number of one of the view's legal moves. Raises IllegalMove for any other."""
    check_view(view, View)
    if move not in view.legal_moves:
        raise IllegalMove(explain_illegal(view, move) if view.legal_moves else "It is not this seat's turn.")
    return _ACTION_OF[FLIPS[(move.seat - view.seat) % view.seats] if isinstance(move, Flip) else move]


def move_of(view: View, action: int) -> Move:
    """Returns the move that an action number stands for. Raises IllegalMove unless it is legal."""
    check_view(view, View)
    return find_move(view.legal_moves, action, partial(action_of, view))


@cache
def features(seats: int) -> Mapping[str, slice]:
    """Returns where each feature lies in a row from `encode`, at a table of this size."""
    widths = {"phase": len(PHASES), "hand": len(Card), "skull_in_stack": STARTING_CARD_COUNT, "high_bid": 1}
    return MappingProxyType(slices_of(widths | dict.fromkeys(_BY_SEAT, seats)))


def encode(view: View) -> Array:
    """Returns the view as a row of int8, which equals the row that `Batch.observe` gives for it."""
    check_view(view, View)
    seat, seats = view.seat, view.seats
    by_seat = {name: [0] * seats for name in _BY_SEAT}
    by_seat.update(scores=[*view.scores], cards_owned=[*view.cards_owned], stack_sizes=[*view.stack_sizes])
    by_seat["starter"][view.starter] = 1
    if view.high_bidder is not None:
        by_seat["high_bidder"][view.high_bidder] = 1
    for caller, number in view.calls:
        by_seat["bids" if number else "passed"][caller] = number or 1
    for owner, _ in view.turned:
        by_seat["turned"][owner] += 1
    for turned in (view.turned, *(past.turned for past in view.past_rounds)):
        for owner, card in turned:
            by_seat["skulls_shown" if card is Card.SKULL else "flowers_shown"][owner] += 1
    row: list[int] = [phase is view.phase for phase in PHASES]
    row += [view.hand.count(card) for card in Card]
    row += [view.my_stack[place : place + 1] == (Card.SKULL,) for place in range(STARTING_CARD_COUNT)]
    row.append(view.high_bid)
    for values in by_seat.values():
        row += values[seat:] + values[:seat]
    return np.array(row, np.int8)
