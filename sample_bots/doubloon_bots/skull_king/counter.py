"""Counts the cards still out, works out what each of its own is worth, and keeps that sum near its bid."""

from collections import Counter
from functools import cache, reduce
from operator import add

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View
from doubloon_rules.skull_king import trick_winner

__all__ = ["CounterBot"]

TIGRESS, TIGRESS_AS_PIRATE, PIRATE = Card("tigress"), Card("tigress:pirate"), Card("pirate")
DECK = Counter(Card(f"{suit}-{number}") for suit in Suit for number in range(1, 15))
DECK.update({Card("escape"): 5, PIRATE: 6, Card("mermaid"): 2, Card("skull-king"): 1})
OFF_SUIT = 0.6
"""What is left of a green, yellow or purple card's chance, given that its suit may never be led."""


def face(card: Card) -> Card:
    """For counting, all Pirates are alike, and the Tigress is one of them."""
    return PIRATE if card.kind is Kind.PIRATE or card.undeclared is TIGRESS else card


@cache
def beaten_by(card: Card) -> list[Card]:
    led = TIGRESS_AS_PIRATE if card is TIGRESS else card
    return [other for other in DECK if trick_winner([led, other]) != 0]


class Count:
    """The odds, as they stand in one view."""

    def __init__(self, view: View) -> None:
        played = [play.card for trick in (*view.past_tricks, view.trick) for play in trick]
        self.out = DECK - Counter(map(face, (*view.hand, *played, *view.discarded, *view.undealt_seen)))
        self.rivals = max(view.seats, 3) - 1
        self.worth = {card: self.later(card) for card in view.hand}
        # Not `sum`, whose rounding changed in Python 3.12: a seed should give the same game on any Python.
        self.promised = reduce(add, (self.worth[card] for card in view.hand), 0.0)

    def holds(self, card: Card, rivals: int) -> float:
        """The chance that none of so many rivals plays a better card."""
        better = sum(self.out[other] for other in beaten_by(card))
        return (1 - better / max(self.out.total(), 1)) ** rivals

    def later(self, card: Card) -> float:
        plain = card.suit not in (None, Suit.BLACK)
        return self.holds(card, self.rivals) * (OFF_SUIT if plain else 1)


def tricks_wanted(view: View) -> int:
    return view.bids[view.seat] - view.tricks_taken[view.seat]


class CounterBot(skull_king.Bot):
    def bid(self, view: View) -> int:
        return round(Count(view).promised)

    def play(self, view: View) -> Card:
        count = Count(view)
        table = [play.card for play in view.trick]

        def miss(card: Card) -> float:
            ahead = trick_winner([*table, card]) == len(table)
            now = count.holds(card, count.rivals - len(table)) if ahead else 0
            return abs(now + count.promised - count.worth[card.undeclared] - tricks_wanted(view))

        return min(view.legal_cards, key=miss)

    def cannonball(self, view: View) -> bool:
        return reduce(add, (worth * (1 - worth) for worth in Count(view).worth.values()), 0.0) < 0.25

    def choose_leader(self, view: View) -> int:
        return view.seat if Count(view).promised < tricks_wanted(view) else (view.seat + 1) % view.seats

    def discard(self, view: View) -> Card:
        count = Count(view)
        return min(
            view.legal_cards, key=lambda card: abs(count.promised - count.worth[card] - tricks_wanted(view))
        )

    def wager(self, view: View) -> int:
        miss = abs(Count(view).promised - tricks_wanted(view))
        return 20 if miss < 0.4 else 10 if miss < 0.7 else 0

    def adjust_bid(self, view: View) -> int:
        change = max(-1, min(1, round(Count(view).promised) - tricks_wanted(view)))
        return change if change in view.legal_moves else 0


if __name__ == "__main__":
    run(CounterBot)
