"""The `doubloon compare` command."""

from __future__ import annotations

import shutil
import sys
import textwrap
import time
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from typer import Argument, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.cluster import OnCluster, Wait, chosen_cluster
from doubloon_tournaments.cli.match import finish_match
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command

if TYPE_CHECKING:
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.compare import Comparison

SECONDS_BETWEEN_LINES = 10


@options.with_match_flags
def compare(
    game: options.Game,
    new: Annotated[str, Argument(metavar="NEW", help="The bot that may be better, or NAME=BOT.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat, or NAME=BOT.")],
    seats: options.Seats = None,
    against: options.Against = None,
    by: Annotated[
        Literal["place", "score"],
        Option(metavar="place|score", help="What to compare. Score margins need fewer games."),
    ] = "place",
    min_gain: Annotated[
        float,
        Option(
            metavar="GAIN",
            help="The smallest gain to detect, in Elo, or in points a game with --by score. "
            "Halving it takes four times the games.",
        ),
    ] = 20,
    max_games: Annotated[int, Option(metavar="N", help="Give up after this many games.")] = 20_000,
    *,
    flags: options.MatchFlags,
    sandbox: options.Sandbox = False,
    on_cluster: OnCluster = None,
    wait: Wait = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play until a statistical test decides whether NEW is better than OLD. The same --out resumes."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.compare import Comparison, Measure, comparison_entries
    from doubloon_tournaments.runner.pool import LocalPool

    conditions = flags.conditions(game)
    setup, limits = conditions.setup_for_seats(seats), conditions.limits
    entries = comparison_entries(setup, new, old, against or (), flags.params)
    comparison = Comparison(
        setup,
        limits,
        entries,
        min_gain=min_gain,
        max_games=max_games,
        by=Measure(by),
        seed=seed,
        sandboxed=sandbox,
    )
    cluster, observer = chosen_cluster(on_cluster, wait), TerminalObserver()
    try:
        with observer, LocalPool(jobs, observer) as pool:
            folder = comparison.play(out, pool, observer, _Progress(comparison, observer).show, cluster)
    except KeyboardInterrupt:
        if comparison.games:
            print_stderr(_wrap_for(comparison.summary(), sys.stderr))
        if observer.folder:
            print_stderr(f"To resume, run the same command with {shell_command('--out', observer.folder)}")
        raise
    if as_json:
        print_json(comparison.as_json())
    else:
        print_text(_wrap_for(comparison.summary(), sys.stdout))
    if comparison.test.verdict is None:
        print_stderr(
            f"To go on from these games, raise --max-games and give {shell_command('--out', folder)}"
        )
    observer.faults |= comparison.earlier_faults
    finish_match(folder, observer)


def _wrap_for(text: str, stream: TextIO) -> str:
    """Wraps text between words for a terminal, which would otherwise break it inside a number."""
    if not stream.isatty():
        return text
    width = shutil.get_terminal_size().columns
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))


class _Progress:
    """Shows the test's progress beside the progress bar or, without a terminal, as an occasional line."""

    def __init__(self, comparison: Comparison, observer: TerminalObserver) -> None:
        self._comparison, self._observer = comparison, observer
        self._last_line = time.monotonic()

    def show(self) -> None:
        test = self._comparison.test
        if not test.samples or test.verdict:
            return
        leaning = "better" if test.llr > 0 else "no gain"
        lead = f"{self._comparison.lead:+.0f} {self._comparison.unit}"
        status = f"NEW {lead}, {abs(test.llr) / test.BOUND:.0%} of the way to '{leaning}'"
        if self._observer.bar:
            self._observer.bar.status = status
        elif time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            print_stderr(f"{self._comparison.games:,} games: {status}")
