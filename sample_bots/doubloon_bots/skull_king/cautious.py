"""A Skull King bot that bids only its strongest cards, and so often bids zero.

It counts the Skull King, Pirates, Mermaids and top trumps, and tries to lose with every other card.
"""

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View
from doubloon_rules.skull_king import trick_winner

__all__ = ["CautiousBot"]

RANKS = {Kind.MERMAID: 30, Kind.PIRATE: 31, Kind.SKULL_KING: 32}
MIN_SURE_RANK = 26
"""The rank of the black 12, which is the weakest card that the bot counts as a trick."""


def rank(card: Card) -> int:
    """Returns the card's strength. A Tigress in the hand ranks lowest, because she can always escape."""
    if card.number is None:
        return RANKS.get(card.kind, 0)
    return card.number + 14 if card.suit is Suit.BLACK else card.number


def sure_tricks(view: View) -> int:
    """Returns the number of cards in the hand that are almost certain to take a trick."""
    return sum(rank(card) >= MIN_SURE_RANK for card in view.hand)


def tricks_wanted(view: View) -> int:
    """Returns how many more tricks the bid needs. It is negative if the seat has taken too many."""
    return view.bids[view.seat] - view.tricks_taken[view.seat]


class CautiousBot(skull_king.Bot):
    """Bids only the tricks that it is almost sure of, and never gambles."""

    def bid(self, view: View) -> int:
        return sure_tricks(view)

    def play(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=rank)
        table = [play.card for play in view.trick]
        losing = [card for card in cards if trick_winner([*table, card]) != len(table)]
        if tricks_wanted(view) > 0:
            return cards[0] if cards[-1] in losing else cards[-1]
        return losing[-1] if losing else cards[0]

    # The bot never fires a cannonball or wagers, so it keeps the defaults for those decisions.

    def choose_leader(self, view: View) -> int:
        return (view.seat + 1) % view.seats

    def discard(self, view: View) -> Card:
        needed = sure_tricks(view) <= tricks_wanted(view)
        spare = [card for card in view.legal_cards if not (needed and rank(card) >= MIN_SURE_RANK)]
        return max(spare or view.legal_cards, key=rank)

    def adjust_bid(self, view: View) -> int:
        change = max(-1, min(1, sure_tricks(view) - tricks_wanted(view)))
        return change if change in view.legal_moves else 0


if __name__ == "__main__":
    run(CautiousBot)
