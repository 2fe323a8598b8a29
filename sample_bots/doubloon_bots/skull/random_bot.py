"""A Skull bot that makes random legal moves. It is the baseline that other bots are measured against."""

from doubloon import run, skull

__all__ = ["RandomBot"]


class RandomBot(skull.Bot):
    """Chooses uniformly among the legal moves."""

    def move(self, view: skull.View) -> skull.Move:
        return self.random.choice(view.legal_moves)


if __name__ == "__main__":
    run(RandomBot)
