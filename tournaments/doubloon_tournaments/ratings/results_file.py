"""Reads results from a CSV file with a row per two-player game, or per seat as `games --csv` writes."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.files.csv_table import CsvTable, unescape_name
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.ratings.bradley_terry import Ratings, fit
from doubloon_tournaments.ratings.pairings import Pairings
from doubloon_tournaments.schedule.formats import MAX_SEATS

MAX_BYTES = 50_000_000
MAX_GAMES = 1_000_000
MAX_BOTS = 1000

MAX_NAME_LENGTH = 1000
_PAIR_COLUMNS = ("a", "b", "score_a")
_SEAT_COLUMNS = ("game", "bot", "place")


def read_results(path: str | Path) -> tuple[list[str], Pairings]:
    """Returns the bots' names and their results, in which a bot's number is the index of its name.

    Disqualified bots are left out. Raises BadInput, with the line, if the file has a mistake.
    """
    table = CsvTable(Path(path), read_text(path, "results file", MAX_BYTES), (_PAIR_COLUMNS, _SEAT_COLUMNS))
    bots = _BotNumbers(table)
    pairings = _read_pairs(table, bots) if table.layout == _PAIR_COLUMNS else _read_seats(table, bots)
    if not bots.names:
        raise BadInput(f"{path} has no results to rate under its header.")
    return bots.names, pairings


def rate_file(path: str | Path, prior: float = 1.0) -> tuple[list[str], Pairings, Ratings]:
    """Returns the names, results and ratings. Raises BadInput unless games connect all of the bots."""
    names, pairings = read_results(path)
    ratings = fit(pairings, prior)
    if unrated := [repr(name[:40]) for bot, name in enumerate(names) if ratings[bot] is None]:
        listed = ", ".join(unrated[:10]) + (f" and {len(unrated) - 10} more" if len(unrated) > 10 else "")
        raise BadInput(
            f"{path}: these bots are not connected to the rest by any results: {listed}. "
            "Add games that link them, or rate them in a file of their own."
        )
    return names, pairings, ratings


class _BotNumbers:
    """Numbers the bots as they appear. Spellings that differ only in case or spacing are one bot."""

    def __init__(self, table: CsvTable) -> None:
        self.names: list[str] = []
        self._table = table
        self._by_cell: dict[str, int] = {}
        self._by_name: dict[str, int] = {}

    def number(self, cell: str) -> int:
        if cell not in self._by_cell:
            # Normalizing a name can take time that is quadratic in its length.
            if len(cell) > MAX_NAME_LENGTH:
                raise self._table.error(
                    f"A name has more than {MAX_NAME_LENGTH:,} characters. Is a quote missing?"
                )
            name = unescape_name(cell)
            key = normalized_name(name)
            if key not in self._by_name:
                if len(self.names) == MAX_BOTS:
                    raise self._table.error(f"A file can hold at most {MAX_BOTS:,} bots. Split it.")
                self._by_name[key] = len(self.names)
                self.names.append(name)
            self._by_cell[cell] = self._by_name[key]
        return self._by_cell[cell]


def _read_pairs(table: CsvTable, bots: _BotNumbers) -> Pairings:
    games: list[tuple[int, int, float]] = []
    for row in table.rows():
        _check_game_count(table, len(games))
        a, b, score = bots.number(row["a"]), bots.number(row["b"]), table.number(row, "score_a")
        if not 0 <= score <= 1:
            raise table.error(f"score_a must be 1 (a won), 0.5 (a tie) or 0, or between them, not {score:g}.")
        if a == b:
            raise table.error(f"{row['a'][:40]!r} plays itself. Fix one of the names, or remove the row.")
        games.append((a, b, score))
    pairings = Pairings(len(bots.names))
    if games:
        # Each game is a block, numbered so that the order of the rows cannot matter.
        games.sort(key=lambda game: (bots.names[game[0]], bots.names[game[1]], game[2]))
        pairings.add_pairs(_shuffled_blocks(len(games)), *zip(*games, strict=True))
    return pairings


@dataclass(slots=True)
class _Game:
    line: int
    block: str
    seats: list[str | int] = field(default_factory=list)
    bots: list[int] = field(default_factory=list)
    places: list[float] = field(default_factory=list)
    contested: list[bool] = field(default_factory=list)


def _read_seats(table: CsvTable, bots: _BotNumbers) -> Pairings:
    games: dict[str, _Game] = {}
    for row in table.rows(optional=("deal", "seat", "contested", "disqualified")):
        block = row.get("deal") or row["game"]
        if row["game"] not in games:
            _check_game_count(table, len(games))
            games[row["game"]] = _Game(table.line, block)
        game = games[row["game"]]
        bot = -1 if table.flag(row, "disqualified", default=False) else bots.number(row["bot"])
        seat = row.get("seat") or (bot if bot >= 0 else row["bot"])
        if block != game.block or seat in game.seats or len(game.bots) == MAX_SEATS:
            raise table.error(
                f"This row does not fit game {row['game'][:40]!r}, which begins on line {game.line}. "
                f"A game has one deal and up to {MAX_SEATS} seats, each in one row. Give each game a "
                "number of its own, and remove repeated rows."
            )
        game.seats.append(seat)
        game.bots.append(bot)
        game.places.append(table.number(row, "place"))
        game.contested.append(table.flag(row, "contested", default=True))

    block_numbers = _block_numbers({game.block for game in games.values()})
    by_size: dict[int, list[_Game]] = defaultdict(list)
    for game in games.values():
        if len(game.bots) < 2:
            raise table.error("This is the only row of its game. Add the others, or remove it.", game.line)
        by_size[len(game.bots)].append(game)
    pairings = Pairings(len(bots.names))
    for same_size in by_size.values():
        rows = ((block_numbers[game.block], game.bots, game.places, game.contested) for game in same_size)
        pairings.add_games(*zip(*rows, strict=True))
    return pairings


def _block_numbers(labels: set[str]) -> dict[str, int]:
    """Numbers the labels from 0. Shorter labels come first, so that numeric labels are in numeric order."""
    return {label: number for number, label in enumerate(sorted(labels, key=lambda text: (len(text), text)))}


def _shuffled_blocks(count: int) -> list[int]:
    """Returns block numbers for sorted games, in a fixed random order.

    Consecutive numbers would give every jackknife group nearly the same results, and so no variance.
    """
    return Random(0).sample(range(count), count)


def _check_game_count(table: CsvTable, games: int) -> None:
    if games == MAX_GAMES:
        raise table.error(f"A file can hold at most {MAX_GAMES:,} games. Split it.")
