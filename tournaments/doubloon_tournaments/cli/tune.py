"""The `doubloon tune` command."""

from __future__ import annotations

import sys
from typing import Annotated

from typer import Argument, Exit, Option

from doubloon_common.stop import Stopped
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command


@options.with_match_flags
def tune(
    game: options.Game,
    bot: Annotated[str, Argument(metavar="BOT", help="The bot whose parameters are searched, or NAME=BOT.")],
    ranges: Annotated[
        list[str],
        Option(
            "--range",
            metavar="KEY=LOW:HIGH",
            help="A parameter to search. 1.0:9.0 gives any number. 1:9 gives whole numbers, "
            "unless the bot's default has a decimal point. Repeatable.",
        ),
    ],
    games: Annotated[int, Option(metavar="N", help="Games in all. The last fifth measure the gain.")] = 3000,
    seats: options.Seats = None,
    against: options.Against = None,
    *,
    flags: options.MatchFlags,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Search for a bot's best parameters, and measure their gain over its defaults."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.tune.ranges import read_ranges
    from doubloon_tournaments.entrant_tools.tune.run import Tuning, tuning_entries
    from doubloon_tournaments.runner.pool import LocalPool

    conditions = flags.conditions(game)
    setup = conditions.setup_for_seats(seats)
    entries = tuning_entries(setup, bot, against or (), flags.params)
    tuning = Tuning(setup, conditions.limits, entries, read_ranges(ranges), games=games, seed=seed)
    observer = TerminalObserver()
    try:
        with observer, LocalPool(jobs, observer) as pool:
            result = tuning.run(out, pool, observer)
    except (KeyboardInterrupt, Stopped):
        if observer.folder:
            out_flag = () if out else ("--out", observer.folder)
            print_stderr(f"To resume: {shell_command('doubloon', *sys.argv[1:], *out_flag)}")
        raise
    if as_json:
        print_json(result.as_json())
    else:
        print_text(result.summary())
    print_stderr(f"Results are in {result.folder}")
    if result.first_fault:
        command = shell_command("doubloon", "logs", *result.first_fault)
        print_stderr(f"Faults counted as losses. The first is in this log: {command}")
        raise Exit(FAULTY)
