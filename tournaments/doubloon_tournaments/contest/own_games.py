"""An entrant's results and log, one game at a time. Only the entrant may see them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, islice

from doubloon_rules.record import Fault
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.store import Store, StoredBot

GAMES_PER_PAGE = 100


@dataclass(frozen=True)
class OwnGame:
    """The bot's result in one game."""

    id: int
    seat: int
    score: int
    place: int
    fault: Fault | None
    lines: int
    """How many lines the bot printed during the game."""


def own_games(store: Store, bot: StoredBot, after: int = 0) -> list[OwnGame]:
    """Returns a page of the bot's games after game `after`, and one more game if another page follows."""
    lines: Counter[int | None] = Counter()
    for game_id, entries in groupby(store.logs.read(bot.id), lambda entry: entry.game):
        lines[game_id] += len("".join(entry.text for entry in entries).splitlines())
    games = (
        OwnGame(game.id, number, seat.score, seat.place, seat.fault, lines[game.id])
        for game in store.games.read(range(after + 1, store.games.last_id() + 1))
        for number, seat in enumerate(game.seats)
        if seat.bot == bot.name
    )
    return list(islice(games, GAMES_PER_PAGE + 1))


def own_game(store: Store, bot: StoredBot, game: int) -> tuple[OwnGame, OwnGame | None]:
    """Returns a game and the bot's next game, if any. Raises NotFound if the bot did not play the first."""
    games = own_games(store, bot, game - 1)
    if not games or games[0].id != game:
        raise NotFound(f"Your bot did not play in game {game}.")
    return games[0], next(iter(games[1:]), None)


def log_by_move(store: Store, bot: StoredBot, game: int) -> list[tuple[int | None, str]]:
    """Returns what the bot printed during a game, as pairs of a move's number and the text."""
    moves = groupby(store.logs.read(bot.id, game), lambda entry: entry.move)
    return [(move, "".join(entry.text for entry in entries).rstrip("\n")) for move, entries in moves]
