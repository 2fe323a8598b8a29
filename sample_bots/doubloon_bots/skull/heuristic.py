"""Lays a skull now and then, trusts the rivals who bid, and raises while the odds are on its side.

Parameters: `skulls` (default 0.35), how often its first card is the skull; `nerve` (default 0.5), the least
chance of success on which it bids.
"""

from math import prod

from doubloon import run, skull
from doubloon.skull import Bid, Card, Discard, Flip, Move, Pass, Phase, Place, View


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
                trap = self.random.random() < self.params.get("skulls", 0.35)
                card = Card.SKULL if trap else Card.FLOWER
                return Place(card if card in view.hand else view.hand[0])
            case Phase.ADD:
                if Card.SKULL in view.my_stack and view.hand:
                    return Place(Card.FLOWER)
                return Bid(1 if Card.SKULL in view.my_stack else len(view.my_stack))
            case Phase.BID:
                bid = view.high_bid + 1
                return Bid(bid) if success_chance(view, bid) >= self.params.get("nerve", 0.5) else Pass()
            case Phase.FLIP:
                flips = [move for move in view.legal_moves if isinstance(move, Flip)]
                self.random.shuffle(flips)
                return max(flips, key=lambda flip: flower_chance(view, flip.seat))
            case _:
                # A skull alone can never win a challenge, so the last flower stays.
                return Discard(Card.FLOWER if view.cards_owned[view.seat] > 2 else Card.SKULL)


if __name__ == "__main__":
    run(HeuristicBot)
