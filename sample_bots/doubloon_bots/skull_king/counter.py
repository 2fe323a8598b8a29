"""A Skull King bot that counts cards.

It estimates each of its cards' chances from the cards that it has not seen, and plays so that the sum of
those chances stays close to the tricks that it still needs.
"""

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
PLAIN_SUIT_FACTOR = 0.6
"""Scales down the chance of a green, yellow or purple card, because its suit may never be led."""


def canonical(card: Card) -> Card:
    """Returns the card as it is counted. All Pirates count as the same card, and so does the Tigress."""
    return PIRATE if card.kind is Kind.PIRATE or card.undeclared is TIGRESS else card


@cache
def beaten_by(card: Card) -> list[Card]:
    """Returns the cards that beat this card when it is led."""
    led = TIGRESS_AS_PIRATE if card is TIGRESS else card
    return [other for other in DECK if trick_winner([led, other]) != 0]


class Odds:
    """The chances of the cards in a view's hand.

    `chances` has each card's chance of taking a later trick, and `expected` is their sum over the hand.
    """

    def __init__(self, view: View) -> None:
        played = [play.card for trick in (*view.past_tricks, view.trick) for play in trick]
        seen = (*view.hand, *played, *view.discarded, *view.undealt_seen)
        self.unseen = DECK - Counter(map(canonical, seen))
        self.opponents = max(view.seats, 3) - 1
        self.chances = {card: self.chance_later(card) for card in view.hand}
        # The rounding of `sum` changed in Python 3.12, and a seed must give the same game on any version.
        self.expected = reduce(add, (self.chances[card] for card in view.hand), 0.0)

    def chance_unbeaten(self, card: Card, opponents: int) -> float:
        """Returns the chance that none of this many opponents plays a better card."""
        better = sum(self.unseen[other] for other in beaten_by(card))
        return (1 - better / max(self.unseen.total(), 1)) ** opponents

    def chance_later(self, card: Card) -> float:
        """Returns the chance that the card takes a later trick."""
        plain = card.suit not in (None, Suit.BLACK)
        return self.chance_unbeaten(card, self.opponents) * (PLAIN_SUIT_FACTOR if plain else 1)


def tricks_wanted(view: View) -> int:
    """Returns how many more tricks the bid needs. It is negative if the seat has taken too many."""
    return view.bids[view.seat] - view.tricks_taken[view.seat]


class CounterBot(skull_king.Bot):
    """Counts the unseen cards, and keeps its expected number of tricks close to its bid."""

    def bid(self, view: View) -> int:
        return round(Odds(view).expected)

    def play(self, view: View) -> Card:
        odds = Odds(view)
        table = [play.card for play in view.trick]

        def bid_error(card: Card) -> float:
            ahead = trick_winner([*table, card]) == len(table)
            now = odds.chance_unbeaten(card, odds.opponents - len(table)) if ahead else 0
            return abs(now + odds.expected - odds.chances[card.undeclared] - tricks_wanted(view))

        return min(view.legal_cards, key=bid_error)

    def cannonball(self, view: View) -> bool:
        # The sum is the variance of the number of tricks, so a small one means that the bid is safe.
        return reduce(add, (chance * (1 - chance) for chance in Odds(view).chances.values()), 0.0) < 0.25

    def choose_leader(self, view: View) -> int:
        return view.seat if Odds(view).expected < tricks_wanted(view) else (view.seat + 1) % view.seats

    def discard(self, view: View) -> Card:
        odds, wanted = Odds(view), tricks_wanted(view)
        return min(view.legal_cards, key=lambda card: abs(odds.expected - odds.chances[card] - wanted))

    def wager(self, view: View) -> int:
        bid_error = abs(Odds(view).expected - tricks_wanted(view))
        return 20 if bid_error < 0.4 else 10 if bid_error < 0.7 else 0

    def adjust_bid(self, view: View) -> int:
        change = max(-1, min(1, round(Odds(view).expected) - tricks_wanted(view)))
        return change if change in view.legal_moves else 0


if __name__ == "__main__":
    run(CounterBot)
