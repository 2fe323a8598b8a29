"""Results from a CSV file: a row for each game of two, or a row for each seat as `games --csv` writes."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.files.csv_table import CsvTable, plain_name
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.ratings.bradley_terry import Ratings, fit
from doubloon_tournaments.ratings.pairings import Pairings
from doubloon_tournaments.schedule.formats import MOST_SEATS

MOST_BYTES = 50_000_000
MOST_GAMES = 1_000_000
MOST_BOTS = 1000

_PAIR_COLUMNS = ("a", "b", "score_a")
_SEAT_COLUMNS = ("game", "bot", "place")


def read_results(path: str | Path) -> tuple[list[str], Pairings]:
    """The bots' names, and their results under the same numbers. Disqualified bots are left out."""
    sheet = CsvTable(Path(path), read_text(path, "results file", MOST_BYTES), (_PAIR_COLUMNS, _SEAT_COLUMNS))
    roster = _Roster(sheet)
    pairings = _read_pairs(sheet, roster) if sheet.form == _PAIR_COLUMNS else _read_seats(sheet, roster)
    if not roster.names:
        raise BadInput(f"{path} has no results to rate under its header.")
    return roster.names, pairings


def rate_file(path: str | Path, prior: float = 1.0) -> tuple[list[str], Pairings, Ratings]:
    """Read and rate a file in which games link every bot to every other."""
    names, pairings = read_results(path)
    ratings = fit(pairings, prior)
    if apart := [repr(name[:40]) for bot, name in enumerate(names) if ratings[bot] is None]:
        listed = ", ".join(apart[:10]) + (f" and {len(apart) - 10} more" if len(apart) > 10 else "")
        raise BadInput(
            f"{path}: these bots are not connected to the rest by any results: {listed}. "
            "Add games that link them, or rate them in a file of their own."
        )
    return names, pairings, ratings


class _Roster:
    """Numbers the bots as they appear. Spellings that differ only in case or spacing are one bot."""

    def __init__(self, sheet: CsvTable) -> None:
        self.names: list[str] = []
        self._sheet = sheet
        self._by_cell: dict[str, int] = {}
        self._by_folded: dict[str, int] = {}

    def number(self, cell: str) -> int:
        if cell not in self._by_cell:
            name = plain_name(cell)
            key = normalized_name(name)
            if key not in self._by_folded:
                if len(self.names) == MOST_BOTS:
                    raise self._sheet.refuse(f"A file can hold at most {MOST_BOTS:,} bots. Split it.")
                self._by_folded[key] = len(self.names)
                self.names.append(name)
            self._by_cell[cell] = self._by_folded[key]
        return self._by_cell[cell]


def _read_pairs(sheet: CsvTable, roster: _Roster) -> Pairings:
    games: list[tuple[int, int, float]] = []
    for row in sheet.rows():
        _check_room(sheet, len(games))
        a, b, score = roster.number(row["a"]), roster.number(row["b"]), sheet.number(row, "score_a")
        if not 0 <= score <= 1:
            raise sheet.refuse(
                f"score_a must be 1 (a won), 0.5 (a tie) or 0, or between them, not {score:g}."
            )
        if a == b:
            raise sheet.refuse(f"{row['a'][:40]!r} plays itself. Mend one name, or remove the row.")
        games.append((a, b, score))
    pairings = Pairings(len(roster.names))
    if games:
        # Each game is a block, numbered so that the order of the rows cannot matter.
        games.sort(key=lambda game: (roster.names[game[0]], roster.names[game[1]], game[2]))
        pairings.add_pairs(_scattered(len(games)), *zip(*games, strict=True))
    return pairings


@dataclass(slots=True)
class _Game:
    line: int
    block: str
    seats: list[str | int] = field(default_factory=list)
    bots: list[int] = field(default_factory=list)
    places: list[float] = field(default_factory=list)
    contested: list[bool] = field(default_factory=list)


def _read_seats(sheet: CsvTable, roster: _Roster) -> Pairings:
    games: dict[str, _Game] = {}
    for row in sheet.rows(optional=("deal", "seat", "contested", "disqualified")):
        block = row.get("deal") or row["game"]
        if row["game"] not in games:
            _check_room(sheet, len(games))
            games[row["game"]] = _Game(sheet.line, block)
        game = games[row["game"]]
        bot = -1 if sheet.flag(row, "disqualified", default=False) else roster.number(row["bot"])
        seat = row.get("seat") or (bot if bot >= 0 else row["bot"])
        if block != game.block or seat in game.seats or len(game.bots) == MOST_SEATS:
            raise sheet.refuse(
                f"This row does not fit game {row['game'][:40]!r}, which begins on line {game.line}. "
                f"A game has one deal and up to {MOST_SEATS} seats, each in one row. Give each game a "
                "number of its own, and remove repeated rows."
            )
        game.seats.append(seat)
        game.bots.append(bot)
        game.places.append(sheet.number(row, "place"))
        game.contested.append(sheet.flag(row, "contested", default=True))

    block_numbers = _block_numbers({game.block for game in games.values()})
    by_size: dict[int, list[_Game]] = defaultdict(list)
    for game in games.values():
        if len(game.bots) < 2:
            raise sheet.refuse("This is the only row of its game. Add the others, or remove it.", game.line)
        by_size[len(game.bots)].append(game)
    pairings = Pairings(len(roster.names))
    for alike in by_size.values():
        rows = ((block_numbers[game.block], game.bots, game.places, game.contested) for game in alike)
        pairings.add_games(*zip(*rows, strict=True))
    return pairings


def _block_numbers(labels: set[str]) -> dict[str, int]:
    """Blocks in order of their labels, from 0. Shorter labels come first, which puts numbers in order."""
    return {label: number for number, label in enumerate(sorted(labels, key=lambda text: (len(text), text)))}


def _scattered(count: int) -> list[int]:
    """Block numbers for sorted games. In order they would give every group like results, and no variance."""
    return Random(0).sample(range(count), count)


def _check_room(sheet: CsvTable, games: int) -> None:
    if games == MOST_GAMES:
        raise sheet.refuse(f"A file can hold at most {MOST_GAMES:,} games. Split it.")
