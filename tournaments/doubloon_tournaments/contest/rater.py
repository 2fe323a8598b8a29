"""Refits the ladder's ratings to every game ever published, in bounded time and memory.

A fit needs memory by the square of the number of bots, and versions never stop coming. So past a number,
the oldest retired versions are rated in bands: all whose last ratings were alike count as one bot. Their
games still tie the others together.
"""

from __future__ import annotations

import sqlite3
import threading

import numpy as np

from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.contest.seating import MOST_DEALS
from doubloon_tournaments.ratings import Pairings, fit
from doubloon_tournaments.store.database import transaction

RETIRED_APART = 150
BAND = 25
"""In Elo."""
ROOM = 50
"""For new versions. Until they have filled it, only new leagues are read."""
_LEAGUES_AT_A_TIME = 50


class Rater:
    """Threads may share one."""

    def __init__(self, retired_apart: int = RETIRED_APART) -> None:
        self._retired_apart = retired_apart
        self._lock = threading.Lock()
        self._fitted_to: object = None
        self._start_again()

    def refit(self, database: ContestDatabase, anchor: str) -> None:
        """Unless nothing has changed, or another thread is at it."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            with transaction(database, write=False):
                [published] = database.execute("SELECT coalesce(max(published), 0) FROM leagues").fetchone()
                barred = database.execute("SELECT id FROM entrants WHERE disqualified IS NOT NULL").fetchall()
                state = published, [entrant for [entrant] in barred], anchor
                if state == self._fitted_to:
                    return
                self._number_versions(database, state[1])
                self._read_leagues(database, published)
                anchored = self._version_of(database, anchor)
            self._write(database, anchored)
            self._fitted_to = state
        except BaseException:
            self._start_again()
            raise
        finally:
            self._lock.release()

    def _start_again(self) -> None:
        self._pairings, self._read = Pairings(0), 0
        self._barred: list[int] = []
        self._apart: dict[int, int] = {}
        """The number in the fit of each version that has one to itself."""
        self._banded: dict[int, int] = {}
        """Of the others; -1 for those whose games do not count."""
        self._numbers_used = 0

    def _number_versions(self, database: ContestDatabase, barred: list[int]) -> None:
        """Those with games. The most recently seated come first."""
        versions = database.execute(
            """SELECT versions.id, versions.id IS active OR house AS current, disqualified, elo FROM versions
               JOIN entrants ON entrants.id = entrant WHERE games > 0
               ORDER BY (SELECT max(league) FROM lineups WHERE version = versions.id) DESC"""
        ).fetchall()
        new = [row for row in versions if row["id"] not in self._apart and row["id"] not in self._banded]
        revived = any(
            row["current"] and not row["disqualified"] and row["id"] in self._banded for row in versions
        )
        if revived or barred != self._barred or self._numbers_used + len(new) > self._pairings.bots:
            self._renumber(versions)
            self._barred = barred
            return
        for row in new:
            if row["disqualified"]:
                self._banded[row["id"]] = -1
            else:
                self._apart[row["id"]] = self._numbers_used
                self._numbers_used += 1

    def _renumber(self, versions: list[sqlite3.Row]) -> None:
        self._start_again()
        numbers: dict[tuple[str, int], int] = {}
        retired = 0
        for version, current, disqualified, elo in versions:
            retired += not current and not disqualified
            if disqualified:
                self._banded[version] = -1
            elif current or retired <= self._retired_apart or elo is None:
                self._apart[version] = numbers.setdefault(("version", version), len(numbers))
            else:
                self._banded[version] = numbers.setdefault(("band", round(elo / BAND)), len(numbers))
        self._numbers_used = len(numbers)
        self._pairings = Pairings(len(numbers) + ROOM)

    def _read_leagues(self, database: ContestDatabase, published: int) -> None:
        numbers = self._apart | self._banded
        # As many as there are seats, which are fixed for the whole contest.
        [seats] = database.execute("SELECT count(*) FROM lineups WHERE league = 1").fetchone()
        query = """SELECT leagues.id * ? + deal - 1, version, place, contested
                   FROM leagues CROSS JOIN seats ON seats.league = leagues.id
                   LEFT JOIN lineups ON lineups.league = leagues.id AND lineups.bot = seats.bot
                       AND NOT excused
                   WHERE published > ? AND published <= ? ORDER BY published, game, seat"""
        for after in range(self._read, published, _LEAGUES_AT_A_TIME):
            rows = database.execute(query, (MOST_DEALS, after, after + _LEAGUES_AT_A_TIME))
            table = [(block, numbers.get(version, -1), *result) for block, version, *result in rows]
            block, bot, place, contested = np.moveaxis(np.array(table).reshape(-1, seats, 4), 2, 0)
            self._pairings.add_games(block[:, 0], bot, place, contested)
        self._read = published

    def _version_of(self, database: ContestDatabase, anchor: str) -> int | None:
        """If the anchor's code has changed, its old version holds the scale until the new one has played."""
        query = """SELECT versions.id FROM versions JOIN entrants ON entrants.id = entrant
                   WHERE house AND name = ? AND games > 0 ORDER BY versions.id IS active DESC, number DESC"""
        return next((int(version) for [version] in database.execute(query, (anchor,)).fetchall()), None)

    def _write(self, database: ContestDatabase, anchor: int | None) -> None:
        if not self._numbers_used:
            return
        ratings = fit(self._pairings, anchor=None if anchor is None else self._apart[anchor])
        rows = []
        for version, number in self._apart.items():
            rating = ratings[number]
            ends = (rating.elo, rating.low, rating.high) if rating else (None,) * 3
            rows.append((*(None if end is None else round(end, 3) for end in ends), version))
        with transaction(database):
            database.executemany("UPDATE versions SET elo = ?, elo_low = ?, elo_high = ? WHERE id = ?", rows)
