"""Deals the cards that a seat cannot see for many games at once, to the piles that `CardSampler` lays out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from doubloon.skull_king import Card
from doubloon_common.errors import BadInput
from doubloon_rules.batch import Array
from doubloon_rules.skull_king.batch.encoding import CARDS, index_of
from doubloon_rules.skull_king.deck import in_order
from doubloon_rules.skull_king.sampling import (
    NO_DEAL,
    CardSampler,
    DrawOutcome,
    HiddenCards,
    Pile,
    Voids,
    fill_piles,
)

_STARTING_DEALS = 8
"""Mixing two piles at a time cannot reach every deal from every other, so it starts from several."""
_MIXING_EFFORT, _MIN_SWEEPS, _MAX_SWEEPS = 40, 2, 8
# A sort key has the side that a card must be on, then random bits, and the card's index in its low byte.
_CARD_BITS, _SIDE_SHIFT = 8, 30
_FIRST, _EITHER, _SECOND = range(3)


class HiddenArrays(NamedTuple):
    """The fields of `HiddenCards` for many games. Each array is games x cards, and holds cards' indices."""

    undealt: Array
    drawn: Array
    discarded: Array
    undealt_seen: Array
    hands: tuple[Array, ...]

    def of_game(self, row: int, seats: int) -> HiddenCards:
        """Returns one game's cards."""

        def cards(pile: Array) -> tuple[Card, ...]:
            return tuple(CARDS[index] for index in pile[row])

        # Graybeard's pile is not sorted, because he plays it from the top.
        hands = (*(in_order(cards(hand)) for hand in self.hands[:seats]), *map(cards, self.hands[seats:]))
        drawn, seen = in_order(cards(self.drawn)), in_order(cards(self.undealt_seen))
        return HiddenCards(hands, cards(self.undealt), drawn, cards(self.discarded), seen)


def sample_hidden(sampler: CardSampler, games: int, rng: np.random.Generator) -> HiddenArrays:
    """Deals the hidden cards of `games` games. Raises BadInput if no deal agrees with the sampler's view."""
    random = Random(rng.bytes(8))
    possible = {
        outcome: ways
        for outcome, ways in Counter(sampler.draw_outcomes).items()
        if all(fill_piles(cards, piles, random) for cards, piles in sampler.layout(outcome).groups)
    }
    if not possible:
        raise BadInput(NO_DEAL)
    counts = rng.multinomial(games, np.divide(list(possible.values()), sum(possible.values())))
    parts = [
        _deal_with(sampler, outcome, count, rng, random)
        for outcome, count in zip(possible, counts, strict=True)
        if count
    ]
    order = rng.permutation(games)
    undealt, drawn, discarded, seen, *hands = (np.vstack(piles)[order] for piles in zip(*parts, strict=True))
    return HiddenArrays(undealt, drawn, discarded, seen, tuple(hands))


def _deal_with(
    sampler: CardSampler, outcome: DrawOutcome, games: int, rng: np.random.Generator, random: Random
) -> list[Array]:
    """Returns the arrays of `HiddenArrays`, in order, for games in which Bendt's draw had this outcome."""

    def known(cards: Iterable[Card]) -> Array:
        return np.tile(np.array([index_of(card) for card in cards], np.uint8), (games, 1))

    view, layout = sampler.view, sampler.layout(outcome)
    dealt: dict[Pile, Array] = {}
    for cards, piles in layout.groups:
        dealt.update(_fill_arrays(cards, piles, games, rng, random))
    hands, undealt = [dealt[pile] for pile in layout.hands], dealt[layout.undealt]
    hands[view.seat] = known(view.hand)
    drawn, discarded, seen = known(view.drawn), known(view.discarded), known(())
    if sampler.bendt_seat is not None and sampler.rival_drew:
        hands[sampler.bendt_seat] = np.hstack([hands[sampler.bendt_seat], dealt[layout.held]])
        drawn = np.hstack([known(outcome.played), dealt[layout.held], dealt[layout.drawn_discards]])
        discarded = np.hstack([dealt[layout.drawn_discards], dealt[layout.dealt_discards]])
    if sampler.juanita_seat is not None:
        seen = np.hstack([undealt, drawn]) if sampler.juanita_before_bendt else undealt
    return [undealt, drawn, discarded, seen, *hands]


def _fill_arrays(
    cards: list[Card] | None, piles: list[Pile], games: int, rng: np.random.Generator, random: Random
) -> dict[Pile, Array]:
    """Does what `fill_piles` does for many games. The caller has checked that the piles can be filled."""
    by_voids: dict[Voids, list[Pile]] = {}
    for pile in piles:
        by_voids.setdefault(pile.voids if pile.size else frozenset(), []).append(pile)
    # Piles with the same voids are dealt as one. Two of those are dealt evenly by mixing them once.
    starts, sweeps = 1, 1
    if len(by_voids) > 2:
        unrestricted = sum(pile.size for pile in piles if not pile.voids)
        starts, sweeps = _STARTING_DEALS, min(_MIN_SWEEPS + _MIXING_EFFORT // (1 + unrestricted), _MAX_SWEEPS)
    deals = []
    for _ in range(min(starts, games)):
        joined = [Pile(sum(pile.size for pile in group), voids) for voids, group in by_voids.items()]
        fill_piles(cards, joined, random)
        deals.append([[index_of(card) for card in pile.cards] for pile in joined])
    start_of_game = np.arange(games) % len(deals)
    arrays = {
        voids: np.array(pile, np.uint8)[start_of_game]
        for voids, pile in zip(by_voids, zip(*deals, strict=True), strict=True)
    }
    for first, second in list(combinations(arrays, 2)) * sweeps:
        mixed = _shuffle(np.hstack([arrays[first], arrays[second]]), rng, first, second)
        arrays[first], arrays[second] = np.hsplit(mixed, [arrays[first].shape[1]])
    dealt: dict[Pile, Array] = {}
    for voids, group in by_voids.items():
        ends = np.cumsum([pile.size for pile in group])
        dealt.update(zip(group, np.hsplit(_shuffle(arrays[voids], rng), ends[:-1]), strict=True))
    return dealt


def _shuffle(
    cards: Array,
    rng: np.random.Generator,
    first_voids: Voids = frozenset(),
    second_voids: Voids = frozenset(),
) -> Array:
    """Shuffles each row, but moves a card to the front or the back if only that pile may hold it."""
    sides = [
        _FIRST if card.suit in second_voids else _SECOND if card.suit in first_voids else _EITHER
        for card in CARDS
    ]
    keys = (np.array(sides, np.uint32) << _SIDE_SHIFT | np.arange(len(CARDS), dtype=np.uint32)).take(cards)
    keys |= rng.integers(1 << _SIDE_SHIFT - _CARD_BITS, size=cards.shape, dtype=np.uint32) << _CARD_BITS
    keys.sort(axis=1)
    shuffled: Array = keys.astype(np.uint8)
    return shuffled
