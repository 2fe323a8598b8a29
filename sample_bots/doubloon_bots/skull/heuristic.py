"""Lays its skull when a rival could win, trusts those who bid, and takes long odds while rich in cards.

Parameters: `skulls` (default 0.4), how often its first card is the skull in a quiet round; `nerve` (default
0.1), the least chance of success on which it raises, trebled once it is down to two cards.
"""

from math import prod

from doubloon import run, skull
from doubloon.skull import Bid, Card, Discard, Flip, Move, Pass, Phase, Place, View

__all__ = ["HeuristicBot"]


def flower_chance(view: View, seat: int) -> float:
    """A guess for any one card in a rival's stack. Whoever bids must turn their own cards first."""
    return 0.85 if any(call.seat == seat and call.number for call in view.calls) else 0.6


def success_chance(view: View, bid: int) -> float:
    if Card.SKULL in view.my_stack[-bid:]:
        return 0.0
    rivals = [seat for seat in range(view.seats) if seat != view.seat]
    cards = [flower_chance(view, seat) for seat in rivals for _ in range(view.stack_sizes[seat])]
    return prod(sorted(cards, reverse=True)[: max(bid - len(view.my_stack), 0)])


class HeuristicBot(skull.Bot):
    def move(self, view: View) -> Move:
        match view.phase:
            case Phase.PREPARE:
                return self.first_card(view)
            case Phase.ADD:
                return self.add_or_open(view)
            case Phase.BID:
                nerve = self.params.get("nerve", 0.1) * (1 if view.cards_owned[view.seat] > 2 else 3)
                bid = view.high_bid + 1
                return Bid(bid) if success_chance(view, bid) > nerve else Pass()
            case Phase.FLIP:
                flips = [move for move in view.legal_moves if isinstance(move, Flip)]
                self.random.shuffle(flips)
                return max(flips, key=lambda flip: flower_chance(view, flip.seat))
            case _:
                # A skull alone can never win a challenge, so the last flower stays.
                return Discard(Card.FLOWER if view.cards_owned[view.seat] > 2 else Card.SKULL)

    def first_card(self, view: View) -> Move:
        threatened = any(score and cards for score, cards in zip(view.scores, view.cards_owned, strict=True))
        often = 0.85 if threatened and not view.scores[view.seat] else self.params.get("skulls", 0.4)
        card = Card.SKULL if self.random.random() < often else Card.FLOWER
        return Place(card if card in view.hand else view.hand[0])

    def add_or_open(self, view: View) -> Move:
        if Card.SKULL in view.my_stack:
            # A bluff: someone is likely to raise, and to trust this stack.
            return Bid(1)
        if len(view.my_stack) == 1 and Card.FLOWER in view.hand and self.random.random() < 0.5:
            return Place(Card.FLOWER)
        return Bid(len(view.my_stack))


if __name__ == "__main__":
    run(HeuristicBot)
