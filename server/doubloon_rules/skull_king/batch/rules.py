"""The trick rule and the scoring, for arrays. The tests compare them with tricks.py and scoring.py."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from doubloon.skull_king import Card, Kind, Suit
from doubloon_rules.batch import Array
from doubloon_rules.skull_king import deck
from doubloon_rules.skull_king.batch.encoding import CARDS, SUITS, index_of
from doubloon_rules.skull_king.tricks import order_of_play

NO_CARD = -1
TIGRESS, AS_ESCAPE, AS_PIRATE = map(index_of, (deck.TIGRESS, deck.TIGRESS_AS_ESCAPE, deck.TIGRESS_AS_PIRATE))
NO_SUIT = len(SUITS)
"""The suit of a special card, and of a trick that such a card has led."""
UNDECIDED = NO_SUIT + 1
"""The suit of a trick that holds nothing but Escapes and Loot so far."""


def _table(value_of: Callable[[Card], int]) -> Array:
    return np.array([value_of(card) for card in CARDS])


def _strength(card: Card, first_suit: Suit | None) -> int:
    if card.number and card.suit in (Suit.BLACK, first_suit):
        return card.number + (30 if card.suit is Suit.BLACK else 10)
    by_kind = {Kind.ESCAPE: 1, Kind.LOOT: 1, Kind.MERMAID: 50, Kind.PIRATE: 60, Kind.SKULL_KING: 70}
    return by_kind.get(card.kind, 0)


def _bonus(taker: Card, card: Card) -> int:
    if card.number == 14:
        return 20 if card.suit is Suit.BLACK else 10
    captures = {
        (Kind.PIRATE, Kind.MERMAID): 20,
        (Kind.SKULL_KING, Kind.PIRATE): 30,
        (Kind.MERMAID, Kind.SKULL_KING): 40,
    }
    return captures.get((taker.kind, card.kind), 0)


# Each table is indexed by a card's index, after the suit or card that its comment names.
SUIT = _table(lambda card: SUITS.index(card.suit) if card.suit else NO_SUIT)
_SUIT_IF_LED = np.where(_table(lambda card: card.kind in (Kind.ESCAPE, Kind.LOOT)), UNDECIDED, SUIT)
UNDECLARED = _table(lambda card: index_of(card.undeclared))
_NUMBER = _table(lambda card: card.number or 0)
# The suit to follow.
_IN_SUIT = (np.arange(UNDECIDED + 1)[:, None] == SUIT) & (SUIT != NO_SUIT)
_FOLLOWS = _IN_SUIT | (SUIT == NO_SUIT) | ~_IN_SUIT.any(axis=1, keepdims=True)
OFF_SUIT = ~_FOLLOWS
NEXT_SUIT = np.array([*(np.full(len(CARDS), suit) for suit in range(UNDECIDED)), _SUIT_IF_LED])
# The suit of the trick's first numbered card.
_STRENGTH = np.array([[_strength(card, suit) for card in CARDS] for suit in (*SUITS, None)])
# The card that takes the trick.
_BONUS = np.array([[_bonus(taker, card) for card in CARDS] for taker in CARDS])
_MERMAID, _SKULL_KING, _KRAKEN, _WHITE_WHALE = (
    index_of(Card(name)) for name in ("mermaid", "skull-king", "kraken", "white-whale")
)


class TrickResults(NamedTuple):
    """How each of several tricks ends."""

    position: Array
    """The position of the card whose player leads next, and who takes the trick unless it is destroyed."""
    destroyed: Array
    bonus: Array


@cache
def orders_of_play(seats: int) -> Array:
    """Returns each order of play, by the seat that led the round's first trick and by the trick's leader."""
    leaders = range(deck.hand_count(seats))
    return np.array([[order_of_play(seats, leader, first) for leader in leaders] for first in range(seats)])


def playable_cards(hands: Array, suits: Array) -> Array:
    """Returns which cards each hand may play if it must follow its suit. The Tigress has all three forms."""
    held = hands > 0
    held[:, AS_ESCAPE] = held[:, AS_PIRATE] = held[:, TIGRESS]
    # This sums each row's products, and is quicker than `any` along so short an axis.
    can_follow = np.einsum("gc,gc->g", hands, _IN_SUIT.take(suits, axis=0).view(np.int8))
    held &= _FOLLOWS.take(np.where(can_follow, suits, NO_SUIT), axis=0)
    return held


def judge_tricks(tricks: Array) -> TrickResults:
    """Judges complete tricks, which are given as tricks x cards in order of play."""
    # NumPy is several times as fast along the long axis, so each position in the trick becomes a row.
    cards, columns = np.ascontiguousarray(tricks.T), np.arange(len(tricks))
    first_suit, *later_suits = SUIT[cards]
    for suits in later_suits:
        np.copyto(first_suit, suits, where=first_suit == NO_SUIT)
    strength = _STRENGTH.take(first_suit * len(CARDS) + cards)
    strength[(cards == _MERMAID) & (cards == _SKULL_KING).any(axis=0)] = _STRENGTH.max() + 1
    position, destroyed = _first_highest(strength), np.zeros(len(tricks), bool)
    monsters = (cards == _KRAKEN) | (cards == _WHITE_WHALE)
    if monsters.any():
        # If the Kraken and the White Whale are both played, only the later one acts.
        last_monster = cards[-1 - _first_highest(monsters[::-1]), columns]
        highest_number_wins = (last_monster == _WHITE_WHALE) & (first_suit != NO_SUIT)
        position = np.where(highest_number_wins, _first_highest(_NUMBER[cards]), position)
        destroyed = monsters.any(axis=0) & ~highest_number_wins
    bonus = _BONUS.take(cards[position, columns] * len(CARDS) + cards).sum(axis=0)
    return TrickResults(position, destroyed, bonus)


def _first_highest(values: Array) -> Array:
    """Returns `values.argmax(axis=0)` for up to eight rows, in less time."""
    positions: Array = -(8 * values - np.arange(len(values))[:, None]).max(axis=0) & 7
    return positions


def bid_points(scoring: str, cards: Array, bids: Array, tricks: Array, bonus: Array, fired: Array) -> Array:
    """Returns a round's points before wagers and alliances. `fired` says who chose a cannonball."""
    off_by = np.abs(bids - tricks)
    if scoring == "classic":
        exact = np.where(bids == 0, 10 * cards, 20 * bids + bonus)
        return np.where(off_by == 0, exact, -10 * np.where(bids == 0, cards, off_by))
    full = np.where(fired, 15, 10) * cards + bonus
    return np.where(off_by == 0, full, np.where((off_by == 1) & ~fired, full // 2, 0))


def count_cards(cards: Array) -> Array:
    """Returns how often each card occurs along the last axis, which becomes as long as `CARDS`."""
    piles = math.prod(cards.shape[:-1])
    counts = np.zeros((*cards.shape[:-1], len(CARDS)), np.int8)
    offsets = np.arange(piles).reshape(*cards.shape[:-1], 1) * len(CARDS)
    np.add.at(counts.reshape(-1), (offsets + cards).ravel(), np.int8(1))
    return counts
