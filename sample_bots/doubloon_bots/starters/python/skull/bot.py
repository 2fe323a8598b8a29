"""A simple Skull bot to improve on. It bids up to one more than its own flowers, and never bluffs."""

from doubloon import run, skull
from doubloon.skull import Bid, Card, Move, Pass, Phase, Place, View


def safe_bid(view: View) -> int:
    """Returns the bid that is sure to succeed, given that a challenger turns its own stack first."""
    return 0 if Card.SKULL in view.my_stack else len(view.my_stack)


class MyBot(skull.Bot):
    """Plays one seat in one game. Keep anything that you want to remember on `self`."""

    def move(self, view: View) -> Move:
        if view.phase is Phase.PREPARE:
            return Place(self.random.choice(view.hand))
        if view.phase is Phase.ADD:
            if safe_bid(view) or not view.hand:
                return Bid(1)
            return Place(view.hand[0])
        if view.phase is Phase.BID:
            limit = safe_bid(view) + self.params.get("daring", 1)
            return Bid(view.high_bid + 1) if safe_bid(view) and view.high_bid < limit else Pass()
        # The other phases ask whose card to turn, or which of the bot's own cards to give up.
        return self.random.choice(view.legal_moves)


if __name__ == "__main__":
    run(MyBot)
