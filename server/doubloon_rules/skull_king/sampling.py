"""From one seat's view to a whole game: the cards that it cannot see are dealt again, as the play allows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

from doubloon.skull_king import Card, Phase, Play, Suit, View
from doubloon_common.errors import BadInput
from doubloon_rules.skull_king.deck import BENDT, BENDT_DRAWS, JUANITA, deck, hand_count, in_order
from doubloon_rules.skull_king.tricks import judge_trick, suit_to_follow

_MIXING, _MOST_SWEEPS = 30, 6

Voids = frozenset[Suit]
_NO_VOIDS: Voids = frozenset()


class HiddenCards(NamedTuple):
    """One way that the cards may lie, given a view."""

    hands: tuple[tuple[Card, ...], ...]
    undealt: tuple[Card, ...]
    drawn: tuple[Card, ...]
    discarded: tuple[Card, ...]
    undealt_seen: tuple[Card, ...]


class _Pile:
    """A place for so many hidden cards, none of them in these suits."""

    def __init__(self, size: int, voids: Voids = _NO_VOIDS) -> None:
        self.size, self.voids = size, voids
        self.cards: list[Card] = []


class _Fate:
    """What became of the cards that a rival drew with Bendt."""

    def __init__(self, played: Iterable[Card] = (), held: int = 0, discarded: int = 0) -> None:
        self.played, self.held, self.discarded = list(played), held, discarded


class Evidence:
    """What a view proves about the cards that its seat cannot see."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.draws = 0
        self.undealt = len(deck(view.rules)) - hand_count(view.seats) * view.cards_dealt
        self.shown_before_draw = False
        self.voids = [_NO_VOIDS] * hand_count(view.seats)
        self.voids_before_draw = _NO_VOIDS
        self.played_since_draw: list[Card] = []
        self.bendt_seat: int | None = None
        self.juanita_seat: int | None = None
        self._read_tricks()

        plays = [play for trick in (*view.past_tricks, view.trick) for play in trick]
        played = Counter(play.seat for play in plays)
        self.sizes = [view.cards_dealt - played[seat] for seat in range(len(self.voids))]
        seen = [*view.hand, *view.discarded, *(play.card.undeclared for play in plays)]
        unseen = _less(deck(view.rules), seen)
        if unseen is None:
            extra = next(iter(Counter(seen) - Counter(deck(view.rules))))
            copies = deck(view.rules).count(extra)
            raise BadInput(f"With these rules the deck has {copies} of {extra}, and the view has more.")
        self.unseen = unseen
        self.rival_drew = self.bendt_seat not in (None, view.seat)
        # Others cannot tell whether the first of two discards has been made.
        self.discards = self.draws if self.rival_drew and view.phase is not Phase.DISCARD else 0
        self.fates = self._fates() if self.rival_drew else [_Fate()]

    def _read_tricks(self) -> None:
        view = self.view
        for number, trick in enumerate(view.past_tricks, 1):
            self._read_voids(trick)
            winner = judge_trick([play.card for play in trick]).winner
            if winner is not None and trick[winner].seat < view.seats and number < view.cards_dealt:
                self._note_ability(trick[winner])
        self._read_voids(view.trick)

    def _read_voids(self, trick: Sequence[Play]) -> None:
        for position, (seat, card) in enumerate(trick):
            if seat == self.bendt_seat:
                self.played_since_draw.append(card.undeclared)
            # Graybeard ignores the suit.
            if seat < self.view.seats and card.suit is not None:
                if card.suit in self.voids[seat]:
                    raise BadInput(f"Seat {seat} plays {card}, but did not follow {card.suit} earlier.")
                suit = suit_to_follow(play.card for play in trick[:position])
                if suit is not None and suit is not card.suit:
                    self.voids[seat] |= {suit}

    def _note_ability(self, taking: Play) -> None:
        if taking.card is JUANITA:
            self.juanita_seat = taking.seat
            self.shown_before_draw = self.bendt_seat is None
        elif taking.card is BENDT and self.undealt:
            self.bendt_seat = taking.seat
            self.draws = min(BENDT_DRAWS, self.undealt)
            self.undealt -= self.draws
            self.voids_before_draw, self.voids[taking.seat] = self.voids[taking.seat], _NO_VOIDS

    def _fates(self) -> list[_Fate]:
        """One for each choice of the drawn cards among all that the rival had after the draw."""
        played = self.played_since_draw
        first_discard = len(played) + self._size_of_bendts_hand()
        must = {index for index, card in enumerate(played) if card.suit in self.voids_before_draw}
        return [
            _Fate(
                played=[played[index] for index in drawn if index < len(played)],
                held=sum(len(played) <= index < first_discard for index in drawn),
                discarded=sum(index >= first_discard for index in drawn),
            )
            for drawn in combinations(range(first_discard + self.discards), self.draws)
            if must.issubset(drawn)
        ]

    def _size_of_bendts_hand(self) -> int:
        return self.sizes[self.bendt_seat or 0] + self.draws - self.discards

    def sample(self, random: Random) -> HiddenCards:
        """Deals the hidden cards at random. Raises BadInput if no deal agrees with the view."""
        for fate in random.sample(self.fates, len(self.fates)):
            if hidden := self._deal_with(fate, random):
                return hidden
        raise BadInput("No deal agrees with this view: the unseen cards cannot fill the other hands.")

    def _deal_with(self, fate: _Fate, random: Random) -> HiddenCards | None:
        """Returns a deal in which this became of Bendt's draw, or None if there is none."""
        view, bendt = self.view, self.bendt_seat
        hands = [_Pile(size, voids) for size, voids in zip(self.sizes, self.voids, strict=True)]
        hands[view.seat] = _Pile(0)
        held, put_back = _Pile(fate.held), _Pile(fate.discarded)
        thrown = _Pile(self.discards - fate.discarded, self.voids_before_draw)
        if bendt is not None and self.rival_drew:
            held.voids = self.voids[bendt]
            hands[bendt] = _Pile(self._size_of_bendts_hand() - fate.held, held.voids | self.voids_before_draw)
        undealt = _Pile(self.undealt)

        from_stock, from_hands = [undealt], [*hands, thrown]
        (from_stock if self.shown_before_draw else from_hands).extend([held, put_back])
        if view.undealt_seen:
            stock = _less(view.undealt_seen, (*view.drawn, *fate.played) if self.shown_before_draw else ())
            rest = None if stock is None else _less(self.unseen, stock)
            dealt = _deal(stock, from_stock, random) and _deal(rest, from_hands, random)
        else:
            dealt = _deal(self.unseen, from_stock + from_hands, random)
        if not dealt:
            return None
        hands[view.seat].cards += view.hand
        drawn, discarded, seen = view.drawn, view.discarded, view.undealt_seen
        if bendt is not None and self.rival_drew:
            hands[bendt].cards += held.cards
            drawn = in_order(fate.played + held.cards + put_back.cards)
            discarded = tuple(put_back.cards + thrown.cards)
        if self.juanita_seat is not None:
            seen = in_order((*undealt.cards, *(drawn if self.shown_before_draw else ())))
        # Graybeard's pile has an order of its own.
        piles = [(in_order if seat < view.seats else tuple)(pile.cards) for seat, pile in enumerate(hands)]
        return HiddenCards(tuple(piles), tuple(undealt.cards), drawn, discarded, seen)


def _less(cards: Iterable[Card], taken: Iterable[Card]) -> list[Card] | None:
    """None if more is taken than there is."""
    left = Counter(cards)
    left.subtract(taken)
    return None if min(left.values(), default=0) < 0 else list(left.elements())


def _deal(cards: list[Card] | None, piles: list[_Pile], random: Random) -> bool:
    """Fills the piles with just these cards, if that can be done."""
    if cards is None or len(cards) != sum([pile.size for pile in piles]):
        return False
    rest = _Pile(0)
    rest.cards = cards.copy()
    random.shuffle(rest.cards)
    choosy = [pile for pile in piles if pile.voids and pile.size]
    for pile in choosy:
        if not all(
            _add_card(pile, rest, [other for other in choosy if other is not pile]) for _ in range(pile.size)
        ):
            return False
    if len(choosy) > 1:
        # The piles that were served first had the pick of the cards. Mixing wears that off, and the
        # fewer cards are left over, the more slowly.
        sweeps = 1 + _MIXING // (1 + len(rest.cards))
        for one, other in list(combinations([rest, *choosy], 2)) * min(sweeps, _MOST_SWEEPS):
            _mix(one, other, random)
    if choosy:
        random.shuffle(rest.cards)
    for pile in piles:
        if not pile.voids:
            pile.cards, rest.cards = rest.cards[: pile.size], rest.cards[pile.size :]
    return True


def _add_card(pile: _Pile, rest: _Pile, unasked: list[_Pile]) -> bool:
    """From the rest, or else from another pile that can replace it: an augmenting path, as in a matching."""
    for index, card in enumerate(rest.cards):
        if card.suit not in pile.voids:
            pile.cards.append(rest.cards.pop(index))
            return True
    for other in unasked.copy():
        fitting = [card for card in other.cards if card.suit not in pile.voids]
        if fitting and other in unasked:
            unasked.remove(other)
            if _add_card(other, rest, unasked):
                other.cards.remove(fitting[0])
                pile.cards.append(fitting[0])
                return True
    return False


def _mix(one: _Pile, other: _Pile, random: Random) -> None:
    """Deals again the cards of two piles that either may hold."""
    size = len(one.cards)
    both = one.cards + other.cards
    barred = one.voids | other.voids
    free = [card for card in both if card.suit not in barred]
    random.shuffle(free)
    ones = [card for card in both if card.suit in other.voids]
    others = [card for card in both if card.suit in one.voids]
    one.cards, other.cards = ones + free[: size - len(ones)], others + free[size - len(ones) :]
