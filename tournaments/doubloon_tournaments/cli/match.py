"""`doubloon match`."""

from __future__ import annotations

from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_tournaments.cli import FAULTY, options
from doubloon_tournaments.cli.terminal import complain, typed

if TYPE_CHECKING:
    from pathlib import Path

    from doubloon_tournaments.cli.commentary import Commentary

DEFAULT_GAMES = 100


def match(
    game: options.Game,
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT...",
            help="A sample's name, a .py file, a folder, a zip, `human` or `remote`; or NAME=BOT.",
        ),
    ],
    games: Annotated[
        int | None, Option(metavar="N", help="How many to play. [default: 100; 1 with a human]")
    ] = None,
    seats: Annotated[
        int | None, Option(metavar="K", help="The last BOT fills the rest. [default: one for each BOT]")
    ] = None,
    param: options.Param = None,
    rule: options.Rule = None,
    move_time: options.MoveTime = None,
    time_bank: options.TimeBank = None,
    startup_time: options.StartupTime = None,
    like: options.Like = None,
    show_output: options.ShowOutput = False,
    sandbox: options.Sandbox = False,
    listen: Annotated[
        str | None,
        Option(
            metavar="HOST:PORT", help="Where a remote bot connects, unencrypted. [default: a local socket]"
        ),
    ] = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play games among a few bots, on duplicate deals."""
    from doubloon_rules.games import Setup
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.entries import fill_seats, read_entries
    from doubloon_tournaments.match import Match, check_listen, play_match, schedule_match, seats_a_human
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.runner.run import Manner

    conditions = options.conditions(game, like, rule, move_time, time_bank, startup_time)
    words = fill_seats(bots, conditions.game, conditions.seats if seats is None else seats)
    setup = Setup.read(conditions.game, len(words), conditions.rules)
    entries = read_entries(words, setup.game, param or ())
    check_listen(listen, entries)
    has_human = seats_a_human(entries)
    if games is None:
        games = 1 if has_human else DEFAULT_GAMES
    planned = Match(
        setup=setup,
        limits=conditions.limits,
        entries=entries,
        schedule=schedule_match(entries, games),
        seed=seed,
        sandbox="required" if sandbox else None,
        clocks_for_remote=any(flag is not None for flag in (move_time, time_bank, like)),
    )
    commentary = Commentary()
    if has_human:
        from doubloon_tournaments.cli.company import Company

        commentary = Company(planned, as_json=as_json)
    # The ratings need NumPy, which can load while the bots do.
    Thread(target=import_module, args=["numpy"]).start()
    with commentary, LocalPool(jobs, commentary) as pool:
        folder = play_match(planned, out, pool, commentary, Manner(show_output, listen))
    # One game rates nobody, and the person has just seen its result.
    if as_json or games > 1 or not has_human:
        _show_result(folder, as_json)
    if has_human:
        complain(f"To see every hand: {typed('doubloon', 'replay', folder, games)}")
    finish(folder, commentary)


def _show_result(folder: Path, as_json: bool) -> None:
    from doubloon_tournaments.cli.tables import show_standings
    from doubloon_tournaments.results.standings import compute_standings
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store:
        show_standings(compute_standings(store), as_json=as_json)


def finish(folder: Path, commentary: Commentary) -> None:
    complain(f"Results are in {folder}")
    if commentary.faults:
        complain(
            f"Every fault is in its bot's log: {typed('doubloon', 'logs', folder, min(commentary.faults)[0])}"
        )
        raise Exit(FAULTY)
