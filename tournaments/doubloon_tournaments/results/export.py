"""Exports games and standings as JSON, and as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from doubloon.internal.faults import FaultKind
from doubloon_tournaments.store import Store, StoredGame

if TYPE_CHECKING:
    from doubloon_tournaments.results.standings import StandingsRow

_STANDINGS_COLUMNS = (
    "rank",
    "bot",
    "owner",
    "house",
    "status",
    "reason",
    "elo",
    "elo_low",
    "elo_high",
    "apart_from_next",
    "games",
    "wins",
    "mean_score",
    "think_ms",
    "hash",
)
_LATER_STANDINGS_COLUMNS = ("stage", "chance_first", "rank_low", "rank_high")
"""These follow the fault counts, since a new column goes at the end of the row."""
_GAMES_COLUMNS = (
    "game",
    "deal",
    "seat",
    "bot",
    "score",
    "place",
    "contested",
    "disqualified",
    "fault",
    "fault_move",
    "fault_message",
    "hash",
)
# A spreadsheet evaluates a cell that begins with one of these, so an apostrophe is put in front. Text that
# looks escaped already gets one too, so that `unescape_name` gives it back unchanged.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'=", "'+", "'-", "'@", "''")


def games_as_json(store: Store) -> Iterator[dict[str, Any]]:
    """Yields the dict that `doubloon games --json` prints for each game."""
    for game, replaced in store.replays.with_replaced(store.games.read()):
        earlier = [{"amendment": number or None, **_result_as_json(one)} for number, one in replaced.items()]
        yield {"id": game.id, "deal": game.deal, **_result_as_json(game), "replaced": earlier}


def _result_as_json(game: StoredGame) -> dict[str, Any]:
    seats = [
        {
            "bot": seat.bot,
            "hash": seat.hash,
            "score": seat.score,
            "place": seat.place,
            "fault": seat.fault and seat.fault.as_json(),
        }
        for seat in game.seats
    ]
    return {"seats": seats, "worker": game.worker}


def games_as_rows(games: Iterable[StoredGame], disqualified: Collection[str]) -> Iterator[Sequence[object]]:
    """Yields a CSV header, and then a row for each seat of each game. `disqualified` holds bots' names."""
    yield _GAMES_COLUMNS
    for game in games:
        for number, seat in enumerate(game.seats):
            fault = (seat.fault.kind, seat.fault.move, seat.fault.message) if seat.fault else (None,) * 3
            result = (seat.score, seat.place, seat.contested, seat.bot in disqualified)
            yield game.id, game.deal, number, seat.bot, *result, *fault, seat.hash


def standings_as_rows(rows: Iterable[StandingsRow]) -> Iterator[Sequence[object]]:
    """Yields a CSV header, and then a row for each bot."""
    yield *_STANDINGS_COLUMNS, *(f"faults_{kind}" for kind in FaultKind), *_LATER_STANDINGS_COLUMNS
    for row in rows:
        faults = (row.faults.get(kind, 0) for kind in FaultKind)
        later = (getattr(row, column) for column in _LATER_STANDINGS_COLUMNS)
        yield *(getattr(row, column) for column in _STANDINGS_COLUMNS), *faults, *later


def write_csv(rows: Iterable[Sequence[object]], file: TextIO) -> None:
    """Writes the rows to a UTF-8 file that was opened with `newline=""`.

    A byte-order mark comes first, since without one Excel guesses the encoding.
    """
    file.write("\ufeff")
    csv.writer(file).writerows(map(_csv_value, row) for row in rows)


def _csv_value(value: object) -> object:
    if isinstance(value, str):
        text = "".join(char if char.isprintable() or char > "\x9f" else " " for char in value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return int(value) if isinstance(value, bool) else value
