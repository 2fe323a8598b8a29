"""Turns Skull King's views into rows of numbers, and its moves into action numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache, partial
from types import MappingProxyType

import numpy as np

from doubloon.internal.faults import IllegalMove
from doubloon.skull_king import Card, Move, Phase, Play, Rules, Suit, View
from doubloon.skull_king.wire import WIRE
from doubloon_rules.batch import Array, check_view, find_move, slices_of
from doubloon_rules.skull_king.deck import hand_count
from doubloon_rules.skull_king.scoring import WAGERS
from doubloon_rules.skull_king.tricks import suit_to_follow
from doubloon_rules.skull_king.validation import MAX_HAND_SIZE, explain_illegal

ENCODING_VERSION = 1
"""The version of `encode` and of the action numbers. Store it with whatever you train."""
CARDS: tuple[Card, ...] = tuple(sorted(WIRE.cards.values()))
"""Every card. Its index is its column in an array of cards, and the action that plays or discards it."""
PHASES = tuple(Phase)
"""Every phase. Its index is its value in `Batch.phase`."""
SUITS = tuple(Suit)
POINTS_PER_UNIT = 10
MAX_LEAD = 127

_OTHER_MOVES: dict[Phase, tuple[int, ...]] = {
    Phase.BID: tuple(range(MAX_HAND_SIZE + 1)),
    Phase.CANNONBALL: (False, True),
    Phase.CHOOSE_LEADER: tuple(range(8)),
    Phase.WAGER: WAGERS,
    Phase.ADJUST_BID: (-1, 0, 1),
}
_MOVES: tuple[Move, ...] = (*CARDS, *(move for moves in _OTHER_MOVES.values() for move in moves))
ACTIONS: Mapping[str, slice] = MappingProxyType(
    slices_of({"card": len(CARDS)} | {phase.value: len(moves) for phase, moves in _OTHER_MOVES.items()})
)
"""The action numbers of each kind of move. A leader is counted clockwise from the seat that chooses."""
ACTION_COUNT = len(_MOVES)


def index_of(card: Card) -> int:
    """Returns the card's index in `CARDS`."""
    return card._code - 1


_UNDECLARED = {card: index_of(card.undeclared) for card in CARDS}


def action_of(view: View, move: Move) -> int:
    """Returns the action number of one of the view's legal moves. Raises IllegalMove for any other."""
    check_view(view, View)
    if move not in view.legal_moves:
        raise IllegalMove(explain_illegal(view, move) if view.legal_moves else "It is not this seat's turn.")
    if isinstance(move, Card):
        return index_of(move)
    if view.phase is Phase.CHOOSE_LEADER:
        move = (move - view.seat) % view.seats
    return int(ACTIONS[view.phase].start + _OTHER_MOVES[view.phase].index(move))


def move_of(view: View, action: int) -> Move:
    """Returns the move that an action number stands for. Raises IllegalMove unless it is legal."""
    check_view(view, View)
    return find_move(view.legal_moves, action, partial(action_of, view))


@cache
def features(seats: int) -> Mapping[str, slice]:
    """Returns where each feature lies in a row from `encode`, at a table of this size."""
    hands, cards, suits = hand_count(seats), len(CARDS), len(SUITS)
    widths = {"phase": len(PHASES), "rules": len(rule_flags(Rules()))}
    widths |= dict.fromkeys(["round", "rounds_left", "cards_dealt", "tricks_left"], 1)
    widths |= dict.fromkeys(["hand", "played", "discarded", "undealt_seen"], cards)
    widths |= {
        "trick": hands * cards,
        "suit_to_follow": suits,
        "not_followed": hands * suits,
        "leader": hands,
    }
    widths |= dict.fromkeys(["bids", "tricks_taken", "cannonballs", "wagers", "lead"], seats)
    return MappingProxyType(slices_of(widths))


def rule_flags(rules: Rules) -> tuple[bool, ...]:
    """Returns the values of the feature `rules`."""
    variants = rules.cannonball, rules.kraken, rules.white_whale, rules.loot, rules.pirate_abilities
    return rules.scoring == "rascal", *variants


@cache
def _starts(seats: int) -> tuple[dict[str, int], int]:
    return {name: where.start for name, where in features(seats).items()}, features(seats)["lead"].stop


@lru_cache(maxsize=1024)
def _read_trick(trick: tuple[Play, ...]) -> tuple[list[int], Suit | None, list[tuple[int, int]]]:
    """Returns the cards' indices, the suit to follow, and each seat that did not, with that suit's index.

    This is cached because every later view of the round has the same trick.
    """
    suit = suit_to_follow([card for _, card in trick])
    off_suit = [(seat, SUITS.index(suit)) for seat, card in trick if suit and card.suit not in (suit, None)]
    return [_UNDECLARED[card] for _, card in trick], suit, off_suit


def encode(view: View) -> Array:
    """Returns the view as a row of int8, which equals the row that `Batch.observe` gives for it."""
    check_view(view, View)
    seat, seats = view.seat, view.seats
    start, width = _starts(seats)
    row = bytearray(width)

    def put(name: str, values: Iterable[int]) -> None:
        for index, value in enumerate(values, start[name]):
            row[index] = value % 256

    def count(name: str, cards: Iterable[Card]) -> None:
        for card in cards:
            row[start[name] + _UNDECLARED[card]] += 1

    def relative(other: int) -> int:
        # Graybeard comes after the two real seats.
        return (other - seat) % seats if other < seats else other

    row[start["phase"] + PHASES.index(view.phase)] = 1
    put("rules", rule_flags(view.rules))
    rounds_left, tricks_left = len(view.rules.rounds) - view.round, view.cards_dealt - len(view.past_tricks)
    put("round", (view.round, rounds_left, view.cards_dealt, tricks_left))
    count("hand", view.hand)
    count("discarded", view.discarded)
    count("undealt_seen", view.undealt_seen)
    suit, played = None, start["played"]
    for trick in (*view.past_tricks, view.trick):
        cards, suit, off_suit = _read_trick(trick)
        for index in cards:
            row[played + index] += 1
        for player, column in off_suit:
            row[start["not_followed"] + relative(player) * len(SUITS) + column] = 1
    if suit:
        row[start["suit_to_follow"] + SUITS.index(suit)] = 1
    for player, card in view.trick:
        row[start["trick"] + relative(player) * len(CARDS) + index_of(card)] = 1
    row[start["leader"] + relative(view.leader)] = 1
    leads = [(view.scores[seat] - score) // POINTS_PER_UNIT for score in view.scores]
    for name, values in (
        ("bids", view.bids),
        ("tricks_taken", view.tricks_taken),
        ("cannonballs", view.cannonballs),
        ("wagers", [wager // POINTS_PER_UNIT for wager in view.wagers]),
        ("lead", [max(-MAX_LEAD, min(lead, MAX_LEAD)) for lead in leads]),
    ):
        put(name, (*values[seat:], *values[:seat]))
    return np.frombuffer(row, np.int8)
