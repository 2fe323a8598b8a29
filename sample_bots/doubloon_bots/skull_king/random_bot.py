"""Makes any legal move. The floor that every other bot is measured against."""

from typing import Any

from doubloon import run, skull_king

__all__ = ["RandomBot"]


class RandomBot(skull_king.Bot):
    def anything(self, view: skull_king.View) -> Any:
        return self.random.choice(view.legal_moves)

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = anything


if __name__ == "__main__":
    run(RandomBot)
