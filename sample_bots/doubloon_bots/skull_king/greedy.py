"""A Skull King bot that bids every card that might win, and takes every gamble.

It plays its best card to each trick that it wants.

Parameter `lowest_winner` (default 13): the lowest green, yellow or purple number that it counts as a trick.
"""

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View
from doubloon_rules.skull_king import trick_winner

__all__ = ["GreedyBot"]

RANKS = {Kind.MERMAID: 30, Kind.PIRATE: 31, Kind.TIGRESS: 31, Kind.SKULL_KING: 32}


def rank(card: Card) -> int:
    """Returns 0 for an Escape, 1 to 28 for a numbered card, and more for a character."""
    if card.number is None:
        return RANKS.get(card.kind, 0)
    return card.number + 14 if card.suit is Suit.BLACK else card.number


def tricks_wanted(view: View) -> int:
    """Returns how many more tricks the bid needs. It is negative if the seat has taken too many."""
    return view.bids[view.seat] - view.tricks_taken[view.seat]


class GreedyBot(skull_king.Bot):
    """Bids high, plays its strongest winning card, and takes every gamble."""

    def bid(self, view: View) -> int:
        return self.expected_tricks(view)

    def expected_tricks(self, view: View) -> int:
        """Returns an optimistic estimate of the tricks that the hand will take."""
        lowest = self.params.get("lowest_winner", 13)
        winners = sum(rank(card) >= lowest for card in view.hand)
        # With more than four seats, strong cards more often land in the same trick.
        return round(winners * min(1, 4 / view.seats))

    def play(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=rank)
        table = [play.card for play in view.trick]
        winning = [card for card in cards if trick_winner([*table, card]) == len(table)]
        return winning[-1] if winning and tricks_wanted(view) > 0 else cards[0]

    def cannonball(self, view: View) -> bool:
        return True

    def discard(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=rank)
        return cards[0] if tricks_wanted(view) > 0 else cards[-1]

    def wager(self, view: View) -> int:
        return 20 if 0 <= tricks_wanted(view) <= len(view.hand) else 0

    def adjust_bid(self, view: View) -> int:
        change = max(-1, min(1, self.expected_tricks(view) - tricks_wanted(view)))
        return change if change in view.legal_moves else 0


if __name__ == "__main__":
    run(GreedyBot)
