"""Measures whole commands, with `random` bots at four seats, against the yardstick.

python benchmarks/runner_speed.py [--passes N] [--only WORD]

Each pass runs every row once, and a ratio is taken within its pass, so that a machine whose speed drifts
affects both sides of the ratio equally.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yardstick
from commands import MB, measure, pinned

BOTS = ("random",) * 4
VARIANTS = (
    "scoring=rascal",
    *(f"{rule}=true" for rule in ("cannonball", "kraken", "white_whale", "loot", "pirate_abilities")),
)
LEAGUE = 'game = "skull-king"\ngames_per_bot = 2000\nsandbox = "off"\n[bots]\n' + "".join(
    f'bot{number} = "random"\n' for number in range(8)
)
YARDSTICK_SECONDS = 4
REPEATS = 7


def match_rate(game: str, games: int, jobs: int, *rules: str) -> float:
    """Plays a match on `jobs` cores, and returns its decisions per second."""
    flags = [f"--rule={rule}" for rule in rules]
    with pinned(jobs):
        return measure(
            "match", game, *BOTS, *flags, "--games", games, "--jobs", jobs, "--json"
        ).decisions_per_second


def against_yardstick(rate: Callable[[], float]) -> tuple[float, float]:
    """Returns the result of `rate()`, and the mean of the yardstick's rates just before and just after."""
    with pinned(1):
        before = yardstick.decisions_per_second(YARDSTICK_SECONDS)
        measured = rate()
        return measured, (before + yardstick.decisions_per_second(YARDSTICK_SECONDS)) / 2


def against_import(*arguments: object) -> tuple[float, float]:
    """Returns the median seconds of a short command and of importing gRPC, which are timed alternately."""
    pairs = [
        (measure(*arguments).seconds, measure("-c", "import grpc", program=[sys.executable]).seconds)
        for _ in range(REPEATS)
    ]
    measured, baseline = zip(*pairs, strict=True)
    return statistics.median(measured), statistics.median(baseline)


class Pass:
    """One pass over the rows. Each method returns a measurement and the baseline to compare it with."""

    @cached_property
    def base(self) -> tuple[float, float]:
        """The rate of the base game on one core, which other rows reuse as their baseline."""
        return against_yardstick(lambda: match_rate("skull-king", 2000, 1))

    def two_jobs(self) -> tuple[float, float]:
        """Measures two jobs on two cores, against one job."""
        return match_rate("skull-king", 2000, 2), self.base[0]

    def league(self) -> tuple[float, float]:
        """Measures a league of eight bots on one core, against the yardstick."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "league.toml")
            file.write_text(LEAGUE)
            return against_yardstick(
                lambda: measure("league", file, "--jobs", 1, "--json").decisions_per_second
            )

    def skull(self) -> tuple[float, float]:
        """Measures Skull, against the base game of Skull King."""
        # This makes about as many decisions as 2,000 games of Skull King, so start-up has the same weight.
        return match_rate("skull", 5500, 1), self.base[0]

    def variants(self) -> tuple[float, float]:
        """Measures Skull King with every variant, against the base game."""
        return match_rate("skull-king", 2000, 1, *VARIANTS), self.base[0]


def memory() -> tuple[float, float]:
    """Returns the peak megabytes of a match of 20,000 games, and of one of 2,000."""
    small, large = (
        measure(
            "match", "skull-king", *BOTS, "--games", games, "--jobs", 1, "--json", watch_memory=True
        ).memory
        / MB
        for games in (2000, 20_000)
    )
    return large, small


@dataclass(frozen=True)
class Row:
    """One row of the output table. With `once`, it is measured only in the first pass."""

    title: str
    measure: Callable[[Pass], tuple[float, float]]
    unit: str
    against: str
    target: str
    once: bool = False


ROWS = (
    Row("Match of 2,000 games, one core", lambda run: run.base, "decisions/s", "yardstick", "at least 1.5"),
    Row("The same, two jobs on two cores", Pass.two_jobs, "decisions/s", "one job", "at least 1.6"),
    Row("Skull, one core", Pass.skull, "decisions/s", "base game", "at least 0.67"),
    Row("Every variant, one core", Pass.variants, "decisions/s", "base game", "at least 0.67"),
    Row("League of 8 bots, one core", Pass.league, "decisions/s", "yardstick", "at least 0.5"),
    Row(
        "One game, start to exit",
        lambda _: against_import("match", "skull-king", *BOTS, "--games", 1),
        "s",
        "import grpc",
        "at most 12",
    ),
    Row("doubloon --help", lambda _: against_import("--help"), "s", "import grpc", "at most 3"),
    Row(
        "Memory at 20,000 games",
        lambda _: memory(),
        "MB",
        "2,000 games",
        "at most 1.5, from under 250",
        once=True,
    ),
)


def main() -> None:
    """Takes the measurements and prints them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--only", default="", help="only the rows with this in their title")
    options = parser.parse_args()
    results: dict[Row, list[tuple[float, float]]] = {
        row: [] for row in ROWS if options.only.lower() in row.title.lower()
    }
    for number in range(options.passes):
        run = Pass()
        for row, samples in results.items():
            if not (row.once and samples):
                print(f"pass {number + 1}: {row.title}", file=sys.stderr)
                samples.append(row.measure(run))
    print("| Measure | Median | Against | Ratio | Spread | Target |\n|---|---|---|---|---|---|")
    for row, samples in results.items():
        measured, baseline = (_format_figure(statistics.median(side)) for side in zip(*samples, strict=True))
        ratios = sorted(one / other for one, other in samples)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}" if len(ratios) > 1 else "one run"
        cells = (
            row.title,
            f"{measured} {row.unit}",
            f"{row.against}, {baseline}",
            f"{statistics.median(ratios):.2f}",
            spread,
            row.target,
        )
        print(f"| {' | '.join(cells)} |")


def _format_figure(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 10 else f"{figure:.3f}"


if __name__ == "__main__":
    main()
