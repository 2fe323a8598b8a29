"""A Skull King bot. It bids its strong cards, and then always plays its best. It can do better."""

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Suit, View

SPECIAL = {Kind.SKULL_KING: 50, Kind.PIRATE: 40, Kind.TIGRESS: 40, Kind.MERMAID: 30}


def strength(card: Card) -> int:
    """0 for an Escape, 1 to 14 for the plain suits, 15 to 28 for black, and more for the characters."""
    if card.number is None:
        return SPECIAL.get(card.kind, 0)
    return card.number + 14 if card.suit is Suit.BLACK else card.number


class MyBot(skull_king.Bot):
    def bid(self, view: View) -> int:
        strong = self.params.get("strong", 22)
        return sum(strength(card) >= strong for card in view.hand)

    def play(self, view: View) -> Card:
        cards = sorted(view.legal_cards, key=strength)
        return cards[-1]


if __name__ == "__main__":
    run(MyBot)
