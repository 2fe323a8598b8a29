"""A simple Skull King bot to improve on. It bids its strong cards, and then always plays its best card."""

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View

SPECIAL = {Kind.SKULL_KING: 50, Kind.PIRATE: 40, Kind.TIGRESS: 40, Kind.MERMAID: 30}


def strength(card: Card) -> int:
    """Returns 0 for an Escape, 1 to 14 for a plain suit, 15 to 28 for black, and more for a character."""
    if card.number is None:
        return SPECIAL.get(card.kind, 0)
    return card.number + 14 if card.suit is Suit.BLACK else card.number


class MyBot(skull_king.Bot):
    """Plays one seat in one game. Keep anything that you want to remember on `self`."""

    def bid(self, view: View) -> int:
        strong = self.params.get("strong", 22)
        return sum(strength(card) >= strong for card in view.hand)

    def play(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=strength)
        return cards[-1]


if __name__ == "__main__":
    run(MyBot)
