"""Bids every card that might win, throws its best card at each trick that it wants, and takes every gamble.

Parameter `lowest_winner` (default 13): the lowest green, yellow or purple number that it counts as a trick.
"""

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View
from doubloon_rules.skull_king import trick_winner

__all__ = ["GreedyBot"]

RANKS = {Kind.MERMAID: 30, Kind.PIRATE: 31, Kind.TIGRESS: 31, Kind.SKULL_KING: 32}


def rank(card: Card) -> int:
    if card.number is None:
        return RANKS.get(card.kind, 0)
    return card.number + 14 if card.suit is Suit.BLACK else card.number


def tricks_wanted(view: View) -> int:
    return view.bids[view.seat] - view.tricks_taken[view.seat]


class GreedyBot(skull_king.Bot):
    def bid(self, view: View) -> int:
        return self.hopes(view)

    def hopes(self, view: View) -> int:
        lowest = self.params.get("lowest_winner", 13)
        winners = sum(rank(card) >= lowest for card in view.hand)
        # At a table of more than four, good cards meet each other.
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
        change = max(-1, min(1, self.hopes(view) - tricks_wanted(view)))
        return change if change in view.legal_moves else 0


if __name__ == "__main__":
    run(GreedyBot)
