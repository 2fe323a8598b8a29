"""Plays random legal cards from many hands, without building the table of every legal action."""

from __future__ import annotations

import numpy as np

from doubloon_rules.batch import Array
from doubloon_rules.skull_king.batch.encoding import CARDS
from doubloon_rules.skull_king.batch.rules import AS_ESCAPE, AS_PIRATE, NO_SUIT, SUIT, TIGRESS, UNDECIDED
from doubloon_rules.skull_king.validation import MAX_HAND_SIZE

_SLOTS = MAX_HAND_SIZE + 1
_BITS = 1 << np.arange(_SLOTS, dtype=np.int16)
_IS_MEMBER = np.arange(1 << _SLOTS)[:, None] & _BITS > 0
# For each set of slots, these have its size, and a row that begins with its members.
_SIZE, _MEMBERS = _IS_MEMBER.sum(axis=1), np.argsort(~_IS_MEMBER, axis=1, kind="stable")


class RandomHands:
    """Hands of equal size. Each card lies in a slot, and a set of slots is a number with a bit for each.

    The Tigress is two moves, so she has her own slot as an Escape and an extra one as a Pirate.
    """

    def __init__(self, hands: Array) -> None:
        """Takes the counts of `Batch.hands`, as games x seats x cards."""
        games, seats, _ = hands.shape
        counts = hands.reshape(-1)
        present = (counts > 0).nonzero()[0]
        cards = (present - present // len(CARDS) * len(CARDS)).repeat(counts[present])
        # From here on, an array has a column for each hand of each game.
        cards = np.ascontiguousarray(cards.reshape(games * seats, -1).T, np.int8)
        size, suits, tigress = len(cards), SUIT.astype(np.int8).take(cards), cards == TIGRESS
        self._first_hands = np.arange(games) * seats
        self._cards = np.vstack([np.where(tigress, AS_ESCAPE, cards), np.full_like(cards[0], AS_PIRATE)])
        self._tigress = _set_of(np.vstack([tigress, tigress.any(axis=0)]))
        self._held = self._tigress | (1 << size) - 1
        self._repeats = _set_of(cards[1:] == cards[:-1]) << 1
        self._special = self._tigress | _set_of(suits == NO_SUIT)
        # The cards that each hand has in the suit to follow. There are none if no suit must be followed.
        self._in_suit = np.zeros((UNDECIDED + 1, games * seats), np.int16)
        self._in_suit[:NO_SUIT] = [_set_of(suits == suit) for suit in range(NO_SUIT)]

    def play(self, seats: Array, suits: Array, rng: np.random.Generator) -> Array:
        """Takes a card from one seat's hand in each game, and returns it. Legal moves are equally likely."""
        hands, width = self._first_hands + seats, len(self._held)
        held, tigress = self._held[hands], self._tigress[hands]
        in_suit = held & self._in_suit.take(suits * width + hands)
        legal = in_suit | held & self._special[hands] | held * (in_suit == 0)
        # Equal cards are one move, so only the first of them that is still held can be picked.
        legal = (legal & ~(self._repeats[hands] & held << 1)).astype(np.intp)
        slots = _MEMBERS.take(legal * _SLOTS + (rng.random(len(hands)) * _SIZE[legal]).astype(np.intp))
        played = _BITS[slots]
        self._held[hands] = held & ~(played | tigress * (played & tigress > 0))
        cards: Array = self._cards.take(slots * width + hands).astype(np.intp)
        return cards


def _set_of(chosen: Array) -> Array:
    """Returns each hand's set of slots, from an array that says for slots x hands which are in it."""
    sets: Array = (chosen * _BITS[: len(chosen), None]).sum(axis=0, dtype=np.int16)
    return sets
