"""The `doubloon replay` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_json, shell_command

if TYPE_CHECKING:
    from doubloon_tournaments.config.limits import Limits
    from doubloon_tournaments.replay.game_file import RecordedGame

MARGIN = 6


def replay(
    path: Annotated[Path, Argument(metavar="DIR", help="A results folder, or a game file with no ID.")],
    game_id: Annotated[
        int | None, Argument(metavar="ID", help="The game's number, as `doubloon games` lists it.")
    ] = None,
    seat: Annotated[str | None, Option(metavar="N|NAME", help="Show only what this seat saw.")] = None,
    bot: Annotated[
        str | None, Option("--bot", metavar="BOT", help="Ask this bot for the seat's moves, with no clock.")
    ] = None,
    param: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Change one of the bot's parameters. Repeatable.")
    ] = None,
    sandbox: options.Sandbox = False,
    as_json: options.Json = False,
) -> None:
    """Show a game move by move, or ask a bot to make one seat's decisions again."""
    from doubloon_tournaments.cli.line_wrapping import print_paragraphs
    from doubloon_tournaments.replay.game_file import as_game_file
    from doubloon_tournaments.replay.transcript import find_seat, seat_as_json, transcript

    if bot is None and (param or sandbox):
        raise BadInput(f"{'--param' if param else '--sandbox'} is for a bot. Add --bot BOT, or leave it out.")
    game, limits = _load_game(path, game_id)
    seat_index = None if seat is None else find_seat(game, seat)
    if bot is not None:
        from doubloon_tournaments.cli.replay_bot import print_rerun

        if not print_rerun(game, seat_index, bot, param or (), limits if sandbox else None, as_json):
            raise Exit(FAULTY)
    elif as_json:
        fields = as_game_file(game) if seat_index is None else seat_as_json(game, seat_index)
        print_json(fields, one_line=True)
    else:
        for index, (move, paragraphs) in enumerate(transcript(game, seat_index)):
            print_paragraphs(paragraphs, MARGIN if index else 0, move)


def _load_game(path: Path, game_id: int | None) -> tuple[RecordedGame, Limits]:
    """Returns the game from a game file or a results folder, and the limits for a sandboxed bot."""
    from doubloon_tournaments.config.limits import Limits
    from doubloon_tournaments.replay.game_file import stored_game
    from doubloon_tournaments.replay.game_file_reader import is_game_file, read_game_file
    from doubloon_tournaments.store import Store

    if is_game_file(path):
        game = read_game_file(path)
        if game_id not in (None, game.id):
            raise BadInput(f"{path} holds only game {game.id}. Leave the number out.")
        return game, Limits()
    with Store.open(path) as store, store.reading():
        if game_id is None and store.games.count() != 1:
            raise BadInput(
                f"Which game? Add its number, as in: {shell_command('doubloon', 'replay', path, 1)}\n"
                f"This lists them: {shell_command('doubloon', 'games', path)}"
            )
        game = stored_game(store, store.games.last_id() if game_id is None else game_id)
        return game, store.competition.limits
