"""The `doubloon match` command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_stderr, shell_command

if TYPE_CHECKING:
    from pathlib import Path

    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.match.plan import Match

NUMPY_IMPORT_TIMEOUT = 2


@options.with_match_flags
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
        int | None, Option(metavar="N", help="How many games to play. [default: 100; 1 with a human]")
    ] = None,
    seats: Annotated[
        int | None, Option(metavar="K", help="Seats, which the last BOT fills. [default: one per BOT]")
    ] = None,
    *,
    flags: options.MatchFlags,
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
    """Play games among a few bots, repeating each deal with the seats rotated."""
    from doubloon_tournaments.match.plan import check_listen, plan_match
    from doubloon_tournaments.match.run import play_match
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.runner.run import RunOptions

    planned = plan_match(
        flags.conditions(game),
        bots,
        flags.params,
        seats=seats,
        games=games,
        seed=seed,
        sandboxed=sandbox,
        clocks_for_remote=flags.sets_clocks,
    )
    check_listen(listen, planned.entries)
    observer = _choose_observer(planned, as_json)
    with _preload_numpy(), observer, LocalPool(jobs, observer) as pool:
        folder = play_match(planned, out, pool, observer, RunOptions(show_output, listen))
    # After a person's single game, standings add nothing: one game gives no rating, and its result has just
    # been shown.
    if as_json or planned.schedule.games > 1 or not planned.has_human:
        _print_standings(folder, as_json)
    if planned.has_human:
        replay = shell_command("doubloon", "replay", folder, planned.schedule.games)
        print_stderr(f"To see every hand: {replay}")
    finish_match(folder, observer)


@contextmanager
def _preload_numpy() -> Iterator[None]:
    """Imports NumPy, which the ratings need, in the background while the bots start."""
    # Ctrl-C during an import can leave Python's import lock held, and then this thread never ends.
    loader = Thread(target=import_module, args=["numpy"], daemon=True)
    loader.start()
    try:
        yield
    finally:
        loader.join(NUMPY_IMPORT_TIMEOUT)


def _choose_observer(match: Match, as_json: bool) -> TerminalObserver:
    from doubloon_tournaments.cli.observer import TerminalObserver

    if not any(entry.is_external for entry in match.entries):
        return TerminalObserver()
    from doubloon_tournaments.cli.interactive import HumanSeatObserver, RemoteBotObserver

    return HumanSeatObserver(match, as_json=as_json) if match.has_human else RemoteBotObserver(match.entries)


def _print_standings(folder: Path, as_json: bool) -> None:
    from doubloon_tournaments.cli.tables import print_standings
    from doubloon_tournaments.results.standings import compute_standings
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store:
        print_standings(compute_standings(store), as_json=as_json)


def finish_match(folder: Path, observer: TerminalObserver) -> None:
    """Prints where the results are. If any bot faulted, prints how to see its log and exits with status 1."""
    print_stderr(f"Results are in {folder}")
    if observer.faults:
        command = shell_command("doubloon", "logs", folder, min(observer.faults)[0])
        print_stderr(f"Every fault is in its bot's log: {command}")
        raise Exit(FAULTY)
