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
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text

if TYPE_CHECKING:
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.compare import Comparison

SECONDS_BETWEEN_LINES = 10


@options.with_match_flags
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
    flags: options.MatchFlags,
    sandbox: options.Sandbox = False,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play until it can be said whether NEW is better than OLD."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.compare import Comparison, seat_for_comparison
    from doubloon_tournaments.runner.pool import LocalPool

    conditions = flags.conditions(game)
    setup = conditions.at(seats)
    comparison = Comparison(
        setup,
        conditions.limits,
        seat_for_comparison(setup, new, old, against or (), flags.params),
        min_gain=min_gain,
        max_games=max_games,
        seed=seed,
        sandboxed=sandbox,
    )
    try:
        with TerminalObserver() as observer, LocalPool(jobs, observer) as pool:
            folder = comparison.play(out, pool, observer, _Progress(comparison, observer).show)
    except KeyboardInterrupt:
        if comparison.games:
            print_stderr(_fitted(comparison.in_words(), sys.stderr))
        raise
    if as_json:
        print_json(comparison.as_json())
    else:
        print_text(_fitted(comparison.in_words(), sys.stdout))
    if comparison.test.verdict is None:
        print_stderr("For a verdict, raise --max-games or --min-gain.")
    finish(folder, observer)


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

    def __init__(self, comparison: Comparison, observer: TerminalObserver) -> None:
        self._comparison, self._observer = comparison, observer
        self._last_line = time.monotonic()

    def show(self) -> None:
        test = self._comparison.test
        if not test.samples or test.verdict:
            return
        leaning = "better" if test.llr > 0 else "no gain"
        remark = f"NEW {test.estimate().elo:+.0f} Elo, {abs(test.llr) / test.BOUND:.0%} to '{leaning}'"
        if self._observer.bar:
            self._observer.bar.remark = remark
        elif time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            print_stderr(f"{self._comparison.games:,} games: {remark}")
