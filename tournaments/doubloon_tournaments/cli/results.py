"""The commands that read a results folder: `standings`, `games`, `dataset`, `logs` and `verify`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_csv, print_json, print_stderr, print_text


def standings(
    folder: options.Folder,
    head_to_head: Annotated[
        bool, Option("--head-to-head", help="Also show how each bot did against each other.")
    ] = False,
    as_csv: options.Csv = False,
    as_json: options.Json = False,
) -> None:
    """Show the standings, even while a league is running."""
    from doubloon_tournaments.cli.tables import print_head_to_head, print_standings
    from doubloon_tournaments.results.standings import compute_standings
    from doubloon_tournaments.store import Store

    options.check_one_format(as_json, as_csv)
    with Store.open(folder) as store:
        table = compute_standings(store)
    print_standings(table, as_json=as_json, as_csv=as_csv)
    if head_to_head and not (as_json or as_csv):
        print_head_to_head(table.rows)


def games(folder: options.Folder, as_csv: options.Csv = False, as_json: options.Json = False) -> None:
    """List the games, numbered from 1."""
    from doubloon_tournaments.cli.tables import print_games
    from doubloon_tournaments.results.export import games_as_json, games_as_rows
    from doubloon_tournaments.store import Store

    options.check_one_format(as_json, as_csv)
    with Store.open(folder) as store, store.reading():
        if as_csv:
            bots = store.bots()
            print_csv(games_as_rows(store.games.read(), {bots[bot].name for bot in store.disqualified()}))
        elif as_json:
            for game in games_as_json(store):
                print_json(game, one_line=True)
        else:
            print_games(store.replays.with_replaced(store.games.read()))


def dataset(
    folder: options.Folder,
    out: Annotated[Path, Option(metavar="FILE.npz", help="The file to write.")],
    bot: Annotated[str | None, Option(metavar="NAME", help="Take only this bot's decisions.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write the stored decisions as NumPy arrays, for training."""
    from doubloon_tournaments.results.dataset import write_dataset
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store, store.reading():
        count = write_dataset(store, out, bot)
    if as_json:
        print_json({"file": str(out), "decisions": count})
    else:
        print_text(f"Wrote {format_count(count, 'decision')} to {out}.")


def logs(
    folder: options.Folder,
    name: Annotated[str, Argument(metavar="NAME", help="The bot.")],
    game: Annotated[int | None, Option(metavar="ID", help="Show only this game's output.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show what a bot printed, and its faults."""
    from doubloon_tournaments.cli.observer import LinePrefixer
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store, store.reading():
        bot = store.bot_named(name)
        if game is not None and all(seat.bot != bot.name for seat in store.games.get(game).seats):
            raise BadInput(f"{bot.name} did not play in game {game}. `doubloon games` lists who did.")
        prefixer, entry = LinePrefixer(), None
        for entry in store.logs.read(bot.id, game):
            if as_json:
                print_json(entry._asdict(), one_line=True)
            else:
                for line in prefixer.feed(entry):
                    print_text(line)
    for line in prefixer.finish():
        print_text(line)
    if entry is None:
        print_stderr(f"{bot.name} printed nothing{'' if game is None else f' in game {game}'}.")


def verify(folder: options.Folder, as_json: options.Json = False) -> None:
    """Recheck every deal, move, score and rating."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cli.tables import print_amendments, print_commitments
    from doubloon_tournaments.results import verify as verifying
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store, TerminalObserver() as observer:
        result = verifying.verify(store, observer)
    if as_json:
        print_json({"verified": result.difference is None, **asdict(result)})
    elif result.difference:
        print_text(f"Not verified. {result.difference}")
    else:
        completeness = "and none is missing" if result.finished else "but the run is unfinished"
        print_text(f"Verified {format_count(result.games, 'game')}, {completeness}.")
        print_text("Every deal, move, score and rating is correct.")
        if any(commitment.seed is not None for commitment in result.commitments):
            print_text("The deals come from a seed, which a bot can guess: these results are practice.")
        print_amendments(result.amendments)
        print_commitments(result.commitments)
        print_text("The file cannot prove these, so they are taken on trust:")
        for sentence in result.taken_on_trust:
            print_text(f"  {sentence}")
    if result.difference:
        raise Exit(FAULTY)
