"""`doubloon match`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_tournaments.cli import FAULTY, options
from doubloon_tournaments.cli.terminal import complain, typed

if TYPE_CHECKING:
    from pathlib import Path

    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.match import Match

SECONDS_TO_AWAIT_NUMPY = 2


@options.with_terms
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
    *,
    terms: options.Terms,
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
    from doubloon_tournaments.match import check_listen, plan_match, play_match
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.runner.run import Manner

    planned = plan_match(
        terms.conditions(game),
        bots,
        terms.params,
        seats=seats,
        games=games,
        seed=seed,
        sandboxed=sandbox,
        clocks_for_remote=terms.sets_clocks,
    )
    check_listen(listen, planned.entries)
    commentary = _commentary(planned, as_json)
    with _loading_numpy(), commentary, LocalPool(jobs, commentary) as pool:
        folder = play_match(planned, out, pool, commentary, Manner(show_output, listen))
    # One game rates nobody, and the person has just seen its result.
    if as_json or planned.schedule.games > 1 or not planned.has_human:
        _show_result(folder, as_json)
    if planned.has_human:
        complain(f"To see every hand: {typed('doubloon', 'replay', folder, planned.schedule.games)}")
    finish(folder, commentary)


@contextmanager
def _loading_numpy() -> Iterator[None]:
    """The ratings need NumPy, which can load while the bots do."""
    # Ctrl-C during an import can leave Python's import lock held, and then this thread never ends.
    loader = Thread(target=import_module, args=["numpy"], daemon=True)
    loader.start()
    try:
        yield
    finally:
        loader.join(SECONDS_TO_AWAIT_NUMPY)


def _commentary(match: Match, as_json: bool) -> Commentary:
    from doubloon_tournaments.cli.commentary import Commentary

    if not any(entry.by_hand for entry in match.entries):
        return Commentary()
    from doubloon_tournaments.cli.company import Company, Reception

    return Company(match, as_json=as_json) if match.has_human else Reception(match.entries)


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
