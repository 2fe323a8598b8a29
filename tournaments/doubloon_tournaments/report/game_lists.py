"""Writes the result of every game, in parts that the page of games loads as it needs them.

Each part is a script, because a page that is opened from disk cannot fetch data in any other way.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from doubloon_tournaments.results.standings import game_batches
from doubloon_tournaments.store import Store

GAMES_PER_PART = 4000
_FOLDER = "lists"
_SEAT_COLUMNS = ("bot", "score", "place", "fault_kind", "fault_move")


class _ListedGame(NamedTuple):
    id: int
    deal: int
    seats: list[tuple[Any, ...]]
    """The `_SEAT_COLUMNS` of each seat. A seat without a fault has only the first three."""


class _GameList:
    def __init__(self, report: Path, name: str) -> None:
        self._report, self._name = report, name
        self._unwritten: list[_ListedGame] = []
        self.parts: list[dict[str, Any]] = []

    def add(self, game: _ListedGame) -> None:
        self._unwritten.append(game)
        if len(self._unwritten) == GAMES_PER_PART:
            self.flush()

    def flush(self) -> None:
        if not self._unwritten:
            return
        path = f"{_FOLDER}/{self._name}-{len(self.parts)}.js"
        games = json.dumps(self._unwritten, separators=(",", ":"))
        (self._report / path).write_text(f"document.currentScript.games = {games};\n", encoding="utf-8")
        self.parts.append({"path": path, "first": self._unwritten[0].id, "last": self._unwritten[-1].id})
        self._unwritten = []


def write_game_lists(store: Store, report: Path) -> dict[str, list[dict[str, Any]]]:
    """Writes a list of all games and one of the games with a fault, and returns the parts of each.

    With the second list, a search for a rare fault does not have to load every game.
    """
    (report / _FOLDER).mkdir()
    every_game, with_faults = _GameList(report, "games"), _GameList(report, "faults")
    for game in _public_games(store):
        every_game.add(game)
        if any(len(seat) == len(_SEAT_COLUMNS) for seat in game.seats):
            with_faults.add(game)
    every_game.flush()
    with_faults.flush()
    return {"games": every_game.parts, "faults": with_faults.parts}


def _public_games(store: Store) -> Iterator[_ListedGame]:
    """Yields the games in order, except those of a deal that is still being played in other seatings."""
    ended = [segment.games for segment in store.segments() if segment.finished_at]
    for batch in game_batches(store):
        ids = range(int(batch.game[0]), int(batch.game[-1]) + 1)
        has_ended = any(ids.start in games for games in ended)
        by_game = groupby(store.games.columns(("game", *_SEAT_COLUMNS), ids), itemgetter(0))
        for (game, rows), deal, counts in zip(by_game, batch.deal.tolist(), batch.counts, strict=True):
            if counts or has_ended:
                yield _ListedGame(game, deal, [row[1:] if row[4] else row[1:4] for row in rows])
