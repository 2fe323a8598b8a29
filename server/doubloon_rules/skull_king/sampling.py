"""Samples the cards that a seat cannot see, consistently with the play that it has seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random
from typing import NamedTuple

from doubloon.skull_king import Card, Phase, Play, Suit, View
from doubloon_common.errors import BadInput
from doubloon_rules.skull_king.deck import BENDT, BENDT_DRAWS, JUANITA, deck, hand_count, in_order
from doubloon_rules.skull_king.tricks import suit_to_follow, winning_play

NO_DEAL = "No deal agrees with this view: the unseen cards cannot fill the other hands."
_MIXING_EFFORT, _MAX_SWEEPS = 30, 6

Voids = frozenset[Suit]
"""The suits that a seat is known to lack, because it did not follow them."""
_NO_VOIDS: Voids = frozenset()


class HiddenCards(NamedTuple):
    """One arrangement of the cards that is consistent with a view."""

    hands: tuple[tuple[Card, ...], ...]
    undealt: tuple[Card, ...]
    drawn: tuple[Card, ...]
    discarded: tuple[Card, ...]
    undealt_seen: tuple[Card, ...]


class Pile:
    """A pile that must be filled with `size` hidden cards, none of them in the suits `voids`."""

    def __init__(self, size: int, voids: Voids = _NO_VOIDS) -> None:
        self.size, self.voids = size, voids
        self.cards: list[Card] = []


class DrawOutcome(NamedTuple):
    """Which of the cards that a rival drew with Bendt were played, and how many are held or discarded."""

    played: tuple[Card, ...] = ()
    held: int = 0
    discarded: int = 0


class Layout(NamedTuple):
    """The piles that the hidden cards are dealt to. Three of them are empty unless a rival has used Bendt."""

    groups: list[tuple[list[Card] | None, list[Pile]]]
    """Cards, with the piles that they fill. The cards are None if the view rules this layout out."""
    hands: list[Pile]
    held: Pile
    drawn_discards: Pile
    dealt_discards: Pile
    undealt: Pile


class CardSampler:
    """Works out what a view proves about the hidden cards, and deals them at random to match."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.draws = 0
        self.undealt = len(deck(view.rules)) - hand_count(view.seats) * view.cards_dealt
        self.juanita_before_bendt = False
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
        unseen = _subtract(deck(view.rules), seen)
        if unseen is None:
            extra = next(iter(Counter(seen) - Counter(deck(view.rules))))
            copies = deck(view.rules).count(extra)
            raise BadInput(f"With these rules the deck has {copies} of {extra}, and the view has more.")
        self.unseen = unseen
        self.rival_drew = self.bendt_seat not in (None, view.seat)
        # During Bendt's discards, the other seats cannot tell whether the first of the two has been made.
        self.discards = self.draws if self.rival_drew and view.phase is not Phase.DISCARD else 0
        self.draw_outcomes = self._possible_draw_outcomes() if self.rival_drew else [DrawOutcome()]

    def _read_tricks(self) -> None:
        view = self.view
        for number, trick in enumerate(view.past_tricks, 1):
            self._read_voids(trick)
            play = winning_play(trick)
            if play and play.seat < view.seats and number < view.cards_dealt:
                self._read_ability(play)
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

    def _read_ability(self, play: Play) -> None:
        if play.card is JUANITA:
            self.juanita_seat = play.seat
            self.juanita_before_bendt = self.bendt_seat is None
        elif play.card is BENDT and self.undealt:
            self.bendt_seat = play.seat
            self.draws = min(BENDT_DRAWS, self.undealt)
            self.undealt -= self.draws
            self.voids_before_draw, self.voids[play.seat] = self.voids[play.seat], _NO_VOIDS

    def _possible_draw_outcomes(self) -> list[DrawOutcome]:
        """Returns an outcome for each way to pick the drawn cards from all that the rival then held."""
        played = self.played_since_draw
        first_discard = len(played) + self._bendt_hand_size()
        must_be_drawn = {index for index, card in enumerate(played) if card.suit in self.voids_before_draw}
        return [
            DrawOutcome(
                played=tuple(played[index] for index in drawn if index < len(played)),
                held=sum(len(played) <= index < first_discard for index in drawn),
                discarded=sum(index >= first_discard for index in drawn),
            )
            for drawn in combinations(range(first_discard + self.discards), self.draws)
            if must_be_drawn.issubset(drawn)
        ]

    def _bendt_hand_size(self) -> int:
        return self.sizes[self.bendt_seat or 0] + self.draws - self.discards

    def sample(self, random: Random) -> HiddenCards:
        """Deals the hidden cards at random. Raises BadInput if no deal agrees with the view."""
        for outcome in random.sample(self.draw_outcomes, len(self.draw_outcomes)):
            if hidden := self._deal_with(outcome, random):
                return hidden
        raise BadInput(NO_DEAL)

    def layout(self, outcome: DrawOutcome) -> Layout:
        """Returns the empty piles for the case that Bendt's draw had this outcome."""
        view, bendt = self.view, self.bendt_seat
        hands = [Pile(size, voids) for size, voids in zip(self.sizes, self.voids, strict=True)]
        hands[view.seat] = Pile(0)
        held, drawn_discards = Pile(outcome.held), Pile(outcome.discarded)
        dealt_discards = Pile(self.discards - outcome.discarded, self.voids_before_draw)
        if bendt is not None and self.rival_drew:
            held.voids = self.voids[bendt]
            hands[bendt] = Pile(self._bendt_hand_size() - outcome.held, held.voids | self.voids_before_draw)
        undealt = Pile(self.undealt)

        # The stock is the cards that were undealt when Juanita showed them.
        from_stock, from_hands = [undealt], [*hands, dealt_discards]
        (from_stock if self.juanita_before_bendt else from_hands).extend([held, drawn_discards])
        if view.undealt_seen:
            known_draws = (*view.drawn, *outcome.played) if self.juanita_before_bendt else ()
            stock = _subtract(view.undealt_seen, known_draws)
            rest = None if stock is None else _subtract(self.unseen, stock)
            groups = [(stock, from_stock), (rest, from_hands)]
        else:
            groups = [(self.unseen, from_stock + from_hands)]
        return Layout(groups, hands, held, drawn_discards, dealt_discards, undealt)

    def _deal_with(self, outcome: DrawOutcome, random: Random) -> HiddenCards | None:
        """Returns a deal in which Bendt's draw had this outcome, or None if there is none."""
        view, bendt = self.view, self.bendt_seat
        groups, hands, held, drawn_discards, dealt_discards, undealt = self.layout(outcome)
        if not all(fill_piles(cards, piles, random) for cards, piles in groups):
            return None
        hands[view.seat].cards += view.hand
        drawn, discarded, seen = view.drawn, view.discarded, view.undealt_seen
        if bendt is not None and self.rival_drew:
            hands[bendt].cards += held.cards
            drawn = in_order((*outcome.played, *held.cards, *drawn_discards.cards))
            discarded = tuple(drawn_discards.cards + dealt_discards.cards)
        if self.juanita_seat is not None:
            seen = in_order((*undealt.cards, *(drawn if self.juanita_before_bendt else ())))
        # Graybeard's pile is not sorted, because he plays it from the top.
        piles = [(in_order if seat < view.seats else tuple)(pile.cards) for seat, pile in enumerate(hands)]
        return HiddenCards(tuple(piles), tuple(undealt.cards), drawn, discarded, seen)


def _subtract(cards: Iterable[Card], taken: Iterable[Card]) -> list[Card] | None:
    """Returns `cards` without `taken`, or None if `taken` has a card that `cards` lacks."""
    left = Counter(cards)
    left.subtract(taken)
    return None if min(left.values(), default=0) < 0 else list(left.elements())


def fill_piles(cards: list[Card] | None, piles: list[Pile], random: Random) -> bool:
    """Fills the piles with exactly these cards, at random. Returns whether that was possible."""
    if cards is None or len(cards) != sum([pile.size for pile in piles]):
        return False
    rest = Pile(0)
    rest.cards = cards.copy()
    random.shuffle(rest.cards)
    restricted = [pile for pile in piles if pile.voids and pile.size]
    for pile in restricted:
        others = [other for other in restricted if other is not pile]
        if not all(_add_card(pile, rest, others.copy()) for _ in range(pile.size)):
            return False
    if len(restricted) > 1:
        # The piles that were filled first had the first choice of cards. Mixing removes that bias, and needs
        # more sweeps when few cards are left over.
        sweeps = 1 + _MIXING_EFFORT // (1 + len(rest.cards))
        for one, other in list(combinations([rest, *restricted], 2)) * min(sweeps, _MAX_SWEEPS):
            _mix(one, other, random)
    if restricted:
        random.shuffle(rest.cards)
    for pile in piles:
        if not pile.voids:
            pile.cards, rest.cards = rest.cards[: pile.size], rest.cards[pile.size :]
    return True


def _add_card(pile: Pile, rest: Pile, unvisited: list[Pile]) -> bool:
    """Adds a card to the pile, and returns whether it could.

    The card comes from `rest`, or else from another pile that can get a replacement. This is the search for
    an augmenting path in a bipartite matching.
    """
    for index, card in enumerate(rest.cards):
        if card.suit not in pile.voids:
            pile.cards.append(rest.cards.pop(index))
            return True
    for other in unvisited.copy():
        fitting = [card for card in other.cards if card.suit not in pile.voids]
        if fitting and other in unvisited:
            unvisited.remove(other)
            if _add_card(other, rest, unvisited):
                other.cards.remove(fitting[0])
                pile.cards.append(fitting[0])
                return True
    return False


def _mix(one: Pile, other: Pile, random: Random) -> None:
    """Redeals, between two piles, the cards that both are allowed to hold."""
    both = one.cards + other.cards
    barred = one.voids | other.voids
    free = [card for card in both if card.suit not in barred]
    random.shuffle(free)
    only_one = [card for card in both if card.suit in other.voids]
    only_other = [card for card in both if card.suit in one.voids]
    cut = len(one.cards) - len(only_one)
    one.cards, other.cards = only_one + free[:cut], only_other + free[cut:]
