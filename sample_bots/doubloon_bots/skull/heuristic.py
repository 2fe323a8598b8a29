"""A Skull bot that follows a few rules of thumb.

It places its skull when an opponent could win, assumes that bidders have placed flowers, and takes bigger
risks while it has cards to spare.

Parameter `skulls` (default 0.4): how often its first card is the skull, when it need not block a win.

Parameter `nerve` (default 0.1): the chance of success above which it raises. This is tripled once the bot is
down to two cards.
"""

from math import prod

from doubloon import run, skull
from doubloon.skull import Bid, Card, Discard, Flip, Move, Pass, Phase, Place, View

__all__ = ["HeuristicBot"]


def flower_chance(view: View, seat: int) -> float:
    """Estimates the chance that a card in an opponent's stack is a flower.

    A bidder must turn its own cards first, so it is less likely to have placed a skull.
    """
    return 0.85 if any(call.seat == seat and call.number for call in view.calls) else 0.6


def success_chance(view: View, bid: int) -> float:
    """Estimates the chance of making this bid, if the safest of the opponents' cards are turned."""
    if Card.SKULL in view.my_stack[-bid:]:
        return 0.0
    opponents = [seat for seat in range(view.seats) if seat != view.seat]
    chances = [flower_chance(view, seat) for seat in opponents for _ in range(view.stack_sizes[seat])]
    return prod(sorted(chances, reverse=True)[: max(bid - len(view.my_stack), 0)])


class HeuristicBot(skull.Bot):
    """Plays Skull by rules of thumb, without any search."""

    def move(self, view: View) -> Move:
        match view.phase:
            case Phase.PREPARE:
                return self.first_card(view)
            case Phase.ADD:
                return self.add_or_open(view)
            case Phase.BID:
                min_chance = self.params.get("nerve", 0.1) * (1 if view.cards_owned[view.seat] > 2 else 3)
                bid = view.high_bid + 1
                return Bid(bid) if success_chance(view, bid) > min_chance else Pass()
            case Phase.FLIP:
                flips = [move for move in view.legal_moves if isinstance(move, Flip)]
                self.random.shuffle(flips)
                return max(flips, key=lambda flip: flower_chance(view, flip.seat))
            case _:
                # A seat that has only its skull can never win a challenge, so the bot keeps its last flower.
                return Discard(Card.FLOWER if view.cards_owned[view.seat] > 2 else Card.SKULL)

    def first_card(self, view: View) -> Move:
        """Chooses the first card of the stack, which is usually the skull if an opponent could win."""
        threatened = any(score and owned for score, owned in zip(view.scores, view.cards_owned, strict=True))
        skull_chance = 0.85 if threatened and not view.scores[view.seat] else self.params.get("skulls", 0.4)
        card = Card.SKULL if self.random.random() < skull_chance else Card.FLOWER
        return Place(card if card in view.hand else view.hand[0])

    def add_or_open(self, view: View) -> Move:
        """Chooses between adding a card to the stack and opening the bidding."""
        if Card.SKULL in view.my_stack:
            # This is a bluff. An opponent is likely to raise, and then to trust this stack.
            return Bid(1)
        if len(view.my_stack) == 1 and Card.FLOWER in view.hand and self.random.random() < 0.5:
            return Place(Card.FLOWER)
        return Bid(len(view.my_stack))


if __name__ == "__main__":
    run(HeuristicBot)
