"""`doubloon compare`."""

from __future__ import annotations

import shutil
import sys
import textwrap
import time
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Argument, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.match import finish
from doubloon_tournaments.cli.terminal import complain, say, say_json

if TYPE_CHECKING:
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.workbench.compare import Comparison

SECONDS_BETWEEN_LINES = 10


@options.with_terms
def compare(
    game: options.Game,
    new: Annotated[str, Argument(metavar="NEW", help="The bot that may be better, or NAME=BOT.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat, or NAME=BOT.")],
    seats: Annotated[
        int | None, Option(metavar="K", help="Seats at the table. [default: 4, if the game allows]")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="For the other seats. Repeatable; the last fills the rest. [default: heuristic]",
        ),
    ] = None,
    min_gain: Annotated[
        float,
        Option(metavar="ELO", help="The least gain worth finding. Half of it takes four times the games."),
    ] = 20,
    max_games: Annotated[int, Option(metavar="N", help="Stop undecided after this many.")] = 20_000,
    *,
    terms: options.Terms,
    sandbox: options.Sandbox = False,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play until it can be said whether NEW is better than OLD."""
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.workbench.compare import Comparison, seat_for_comparison

    conditions = terms.conditions(game)
    setup = conditions.at(seats)
    comparison = Comparison(
        setup,
        conditions.limits,
        seat_for_comparison(setup, new, old, against or (), terms.params),
        min_gain=min_gain,
        max_games=max_games,
        seed=seed,
        sandboxed=sandbox,
    )
    try:
        with Commentary() as commentary, LocalPool(jobs, commentary) as pool:
            folder = comparison.play(out, pool, commentary, _Progress(comparison, commentary).show)
    except KeyboardInterrupt:
        if comparison.games:
            complain(_fitted(comparison.in_words(), sys.stderr))
        raise
    if as_json:
        say_json(comparison.as_json())
    else:
        say(_fitted(comparison.in_words(), sys.stdout))
    if comparison.test.verdict is None:
        complain("For a verdict, raise --max-games or --min-gain.")
    finish(folder, commentary)


def _fitted(text: str, stream: TextIO) -> str:
    """The verdict is longer than most terminals are wide, and they would break it inside a figure."""
    if not stream.isatty():
        return text
    wrapper = textwrap.TextWrapper(
        shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, text.splitlines()))


class _Progress:
    """Beside the bar, or where there is no terminal as a line now and then."""

    def __init__(self, comparison: Comparison, commentary: Commentary) -> None:
        self._comparison, self._commentary = comparison, commentary
        self._last_line = time.monotonic()

    def show(self) -> None:
        test = self._comparison.test
        if not test.samples or test.verdict:
            return
        leaning = "better" if test.llr > 0 else "no gain"
        remark = f"NEW {test.estimate().elo:+.0f} Elo, {abs(test.llr) / test.BOUND:.0%} to '{leaning}'"
        if self._commentary.bar:
            self._commentary.bar.remark = remark
        elif time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            complain(f"{self._comparison.games:,} games: {remark}")
