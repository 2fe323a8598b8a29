"""A Skull King bot that makes random legal moves. It is the baseline for measuring other bots."""

from typing import Any

from doubloon import run, skull_king

__all__ = ["RandomBot"]


class RandomBot(skull_king.Bot):
    """Chooses uniformly among the legal moves, for every kind of decision."""

    def random_move(self, view: skull_king.View) -> Any:
        """Returns one of the legal moves at random."""
        return self.random.choice(view.legal_moves)

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = random_move


if __name__ == "__main__":
    run(RandomBot)
