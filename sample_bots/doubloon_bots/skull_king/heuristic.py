"""A Skull King bot that bids by a table of card strengths.

It takes tricks as cheaply as it can until its bid is made, and then tries to lose the rest.

Parameter `daring` (default -0.2): a number of tricks that is added to its estimate before it bids.
"""

from collections.abc import Iterable
from functools import cache, reduce
from operator import add

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View
from doubloon_rules.skull_king import trick_winner

__all__ = ["HeuristicBot"]

SPECIAL_STRENGTHS = {Kind.SKULL_KING: 0.98, Kind.PIRATE: 0.93, Kind.TIGRESS: 0.93, Kind.MERMAID: 0.9}


@cache
def strength(card: Card) -> float:
    """Returns roughly the chance that one opponent does not beat this card."""
    if card.number is None:
        return SPECIAL_STRENGTHS.get(card.kind, 0.0)
    return 0.62 + 0.018 * card.number if card.suit is Suit.BLACK else 0.18 + 0.04 * card.number


def likely_tricks(cards: Iterable[Card], seats: int) -> float:
    """Returns the number of tricks that these cards can be expected to take."""
    # In a two-seat game, Graybeard is a second opponent.
    opponents = max(seats, 3) - 1
    # The rounding of `sum` changed in Python 3.12, and a seed must give the same game on any version.
    return reduce(add, (strength(card) ** opponents for card in cards), 0.0)


def tricks_wanted(view: View) -> int:
    """Returns how many more tricks the bid needs. It is negative if the seat has taken too many."""
    return view.bids[view.seat] - view.tricks_taken[view.seat]


def surplus(view: View) -> float:
    """Returns how many more tricks the hand is likely to take than the bid still needs."""
    return likely_tricks(view.hand, view.seats) - tricks_wanted(view)


class HeuristicBot(skull_king.Bot):
    """Plays Skull King by rules of thumb, without counting cards or searching."""

    def bid(self, view: View) -> int:
        estimate: float = likely_tricks(view.hand, view.seats) + self.params.get("daring", -0.2)
        return min(max(round(estimate), 0), view.cards_dealt)

    def play(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=strength)
        wanted = tricks_wanted(view) > 0
        table = [play.card for play in view.trick]
        if not table:
            return cards[-1] if wanted else cards[0]
        winning = [card for card in cards if trick_winner([*table, card]) == len(table)]
        if wanted:
            return (winning or cards)[0]
        # A strong card that loses now cannot win an unwanted trick later.
        losing = [card for card in cards if card not in winning]
        return losing[-1] if losing else cards[0]

    def cannonball(self, view: View) -> bool:
        return view.bids[view.seat] == 0 and surplus(view) < 0.3

    def choose_leader(self, view: View) -> int:
        # If the next seat leads, the bot plays last and can see which card it must stay under.
        return view.seat if tricks_wanted(view) > 0 else (view.seat + 1) % view.seats

    def discard(self, view: View) -> Card:
        excess = surplus(view)
        return min(view.legal_cards, key=lambda card: abs(excess - likely_tricks([card], view.seats)))

    def wager(self, view: View) -> int:
        return 20 if tricks_wanted(view) >= 0 and abs(surplus(view)) < 0.5 else 0

    def adjust_bid(self, view: View) -> int:
        excess = surplus(view)
        changes = [change for change in (0, -1, 1) if change in view.legal_moves]
        return min(changes, key=lambda change: abs(excess - change))


if __name__ == "__main__":
    run(HeuristicBot)
