"""Measures how often `grade` says that a copy of the reference beats it, or loses to it.

    python benchmarks/grading_errors.py [--deals N] [--gradings N]

Each deal is really played, once for each seat, by copies that draw their own random numbers. A simulated
grading draws deals from those, and takes one seat of each game, a different one each time, as the student's.
"""

import argparse
import random
from collections import Counter

from doubloon_bots.skull.heuristic import HeuristicBot as SkullHeuristic
from doubloon_bots.skull_king.heuristic import HeuristicBot
from doubloon_bots.skull_king.random_bot import RandomBot
from doubloon_rules import play_game
from doubloon_rules.record import Record, SeatResult
from doubloon_rules.registry import Setup
from doubloon_tournaments.course.marks import TeamGame, Verdict, measure_lead, verdict_on

SEATS = 4
REFERENCES = {
    ("skull-king", "heuristic"): HeuristicBot,
    ("skull-king", "random"): RandomBot,
    ("skull", "heuristic"): SkullHeuristic,
}


def play_blocks(game: str, bot: type, deals: int, rng: random.Random) -> list[list[Record]]:
    """Returns the results of SEATS games on each deal."""

    class Copy(bot):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.random.seed(rng.random())

    def play(deal: int) -> Record:
        outcome = play_game([Copy] * SEATS, seed=deal)
        results = tuple(
            # In Skull, only the winner's place is contested.
            SeatResult(score, place, 0, game != "skull" or place == 1, ())
            for score, place in zip(outcome.scores, outcome.places, strict=True)
        )
        return Record(Setup.read(game, SEATS, {}), {}, (), b"", {}, results)

    return [[play(deal) for _ in range(SEATS)] for deal in range(deals)]


def grade(blocks: list[list[Record]], games: int, rng: random.Random) -> Verdict:
    """Returns the verdict of one simulated grading."""
    played = [
        TeamGame(0, deal, seat, record)
        for deal, block in enumerate(rng.choices(blocks, k=games // SEATS))
        for seat, record in zip(rng.sample(range(SEATS), SEATS), block, strict=True)
    ]
    return verdict_on(measure_lead(played))


def main() -> None:
    """Prints a row of a Markdown table for each reference."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=250)
    parser.add_argument("--gradings", type=int, default=2000)
    arguments, rng = parser.parse_args(), random.Random(1)
    print("| Game | Reference | 20 games | 100 games | 1,000 games |\n|---|---|---|---|---|")
    for (game, name), bot in REFERENCES.items():
        blocks, cells = play_blocks(game, bot, arguments.deals, rng), []
        for games in 20, 100, 1000:
            verdicts = Counter(grade(blocks, games, rng) for _ in range(arguments.gradings))
            yes, no = (verdicts[verdict] / arguments.gradings for verdict in (Verdict.YES, Verdict.NO))
            cells.append(f"{yes:.1%} ({no:.1%})")
        print(f"| {game} | `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
