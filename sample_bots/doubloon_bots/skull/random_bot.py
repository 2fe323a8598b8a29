"""Makes any legal move. The floor that every other bot is measured against."""

from doubloon import run, skull

__all__ = ["RandomBot"]


class RandomBot(skull.Bot):
    def move(self, view: skull.View) -> skull.Move:
        return self.random.choice(view.legal_moves)


if __name__ == "__main__":
    run(RandomBot)
