"""`doubloon replay`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_json, print_text

if TYPE_CHECKING:
    from doubloon_tournaments.config.limits import Limits
    from doubloon_tournaments.replay.game_file import PastGame

MARGIN = 6


def replay(
    place: Annotated[
        Path, Argument(metavar="DIR", help="A results folder, or a game file in place of DIR ID.")
    ],
    game_id: Annotated[
        int | None, Argument(metavar="ID", help="The game's number, as `doubloon games` lists it.")
    ] = None,
    seat: Annotated[str | None, Option(metavar="N|NAME", help="Show only what this seat saw.")] = None,
    bot: Annotated[
        str | None,
        Option("--bot", metavar="BOT", help="Put the seat's decisions to this bot, with no clock."),
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Change one of the bot's parameters. Repeatable.")
    ] = None,
    sandbox: options.Sandbox = False,
    as_json: options.Json = False,
) -> None:
    """Show a game move by move, or put one seat's decisions to a bot."""
    from doubloon_common.errors import BadInput
    from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
    from doubloon_tournaments.replay.game_file import as_file
    from doubloon_tournaments.replay.transcript import find_seat, seat_as_json, transcript

    if bot is None and (param or sandbox):
        raise BadInput(f"{'--param' if param else '--sandbox'} is for a bot. Add --bot BOT, or leave it out.")
    game, limits = _open(place, game_id)
    number = None if seat is None else find_seat(game, seat)
    if bot is not None:
        from doubloon_tournaments.cli.replay_bot import show_rerun

        if not show_rerun(game, number, bot, param or (), limits if sandbox else None, as_json=as_json):
            raise Exit(FAULTY)
    elif as_json:
        print_json(as_file(game) if number is None else seat_as_json(game, number), one_line=True)
    else:
        for index, (move, lines) in enumerate(transcript(game, number)):
            for text in wrap_paragraphs(lines, MARGIN if index else 0, move):
                print_text(text)


def _open(place: Path, game_id: int | None) -> tuple[PastGame, Limits]:
    from doubloon_common.errors import BadInput
    from doubloon_tournaments.cli.terminal import shell_command
    from doubloon_tournaments.config.limits import Limits
    from doubloon_tournaments.replay.game_file import stored_game
    from doubloon_tournaments.replay.game_file_reader import is_game_file, read_game_file
    from doubloon_tournaments.store import Store

    if is_game_file(place):
        game = read_game_file(place)
        if game_id not in (None, game.id):
            raise BadInput(f"{place} holds only game {game.id}. Leave the number out.")
        return game, Limits()
    with Store.open(place) as store, store.reading():
        if game_id is None and store.games.count() != 1:
            raise BadInput(
                f"Which game? Add its number, as in: {shell_command('doubloon', 'replay', place, 1)}\n"
                f"This lists them: {shell_command('doubloon', 'games', place)}"
            )
        return stored_game(
            store, store.games.last_id() if game_id is None else game_id
        ), store.competition.limits
