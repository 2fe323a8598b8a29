"""`doubloon compare`."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.match import finish
from doubloon_tournaments.cli.terminal import complain, say, say_json

if TYPE_CHECKING:
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.workbench.compare import Comparison

SECONDS_BETWEEN_LINES = 10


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
    param: options.Param = None,
    rule: options.Rule = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    startup_time: options.StartupTime = None,
    like: options.Like = None,
    sandbox: options.Sandbox = False,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play until it can be said whether NEW is better than OLD."""
    from doubloon_rules.errors import BadInput
    from doubloon_rules.games import Setup
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.entries import fill_seats, read_entries
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.workbench.compare import Comparison

    conditions = options.conditions(game, like, rule, move_time, time_bank, startup_time)
    setup = conditions.setup() if seats is None else Setup.read(conditions.game, seats, conditions.rules)
    if against and len(against) > setup.seats - 2:
        raise BadInput(f"NEW, OLD and the bots of --against need --seats {len(against) + 2} or more.")
    words = fill_seats([new, old, *(against or ["heuristic"])][: setup.seats], setup.game, setup.seats)
    comparison = Comparison(
        setup,
        conditions.limits,
        read_entries(words, setup.game, param or ()),
        min_gain=min_gain,
        max_games=max_games,
        seed=seed,
        sandbox="required" if sandbox else None,
    )
    try:
        with Commentary() as commentary, LocalPool(jobs, commentary) as pool:
            folder = comparison.play(out, pool, commentary, _Progress(comparison, commentary).show)
    except KeyboardInterrupt:
        if comparison.games:
            complain(comparison.in_words())
        raise
    if as_json:
        say_json(comparison.as_json())
    else:
        say(comparison.in_words())
    if comparison.test.verdict is None:
        complain("For a verdict, raise --max-games or --min-gain.")
    finish(folder, commentary)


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
