"""Refits the ladder's ratings to every game ever published, in bounded time and memory.

A fit's memory grows with the square of the number of bots, and new versions keep arriving. So beyond a limit,
the oldest retired versions are grouped into bands by their last rating, and each band counts as one bot.
Their games still connect the other bots.
"""

from __future__ import annotations

import sqlite3
import threading

import numpy as np

from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.contest.lineup import MAX_DEALS
from doubloon_tournaments.ratings import Pairings, fit
from doubloon_tournaments.store.database import transaction

MAX_RETIRED_RATED_ALONE = 150
"""How many retired versions keep a rating of their own. Older ones are grouped into bands."""
BAND_ELO = 25
"""The width of a band."""
SPARE_INDICES = 50
"""The room that a fit leaves for new versions. Until it is used up, only new leagues have to be read."""
_LEAGUES_PER_QUERY = 50
_IGNORED = -1
"""The index of a version whose games do not count."""


class Rater:
    """Keeps the ladder's ratings up to date. Threads may share one."""

    def __init__(self, max_retired: int = MAX_RETIRED_RATED_ALONE) -> None:
        self._max_retired = max_retired
        self._lock = threading.Lock()
        self._fitted_state: object = None
        self._leagues_in_history: int | None = None
        self._reset()

    def refit(self, database: ContestDatabase, anchor: str) -> None:
        """Fits and stores the ratings, unless nothing has changed or another thread is already fitting."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            with transaction(database, write=False):
                [published] = database.execute("SELECT coalesce(max(published), 0) FROM leagues").fetchone()
                rows = database.execute("SELECT id FROM entrants WHERE disqualified IS NOT NULL")
                disqualified_ids = [entrant for [entrant] in rows]
                state = published, disqualified_ids, anchor
                if state == self._fitted_state:
                    return
                self._assign_indices(database, disqualified_ids)
                self._read_leagues(database, published)
                anchor_version = self._anchor_version(database, anchor)
            self._fit_and_store(database, anchor_version)
            self._fitted_state = state
        except BaseException:
            self._reset()
            raise
        finally:
            self._lock.release()

    def _reset(self) -> None:
        self._pairings, self._leagues_read = Pairings(0), 0
        self._disqualified_ids: list[int] = []
        self._own_index: dict[int, int] = {}
        """The index in the fit of each version that is rated on its own."""
        self._shared_index: dict[int, int] = {}
        """For every other version, the index of its band, or _IGNORED."""
        self._indices_used = 0

    def _assign_indices(self, database: ContestDatabase, disqualified_ids: list[int]) -> None:
        """Gives an index in the fit to every version that has played, the most recently seated first."""
        versions = database.execute(
            """SELECT versions.id, versions.id IS active OR house AS current, disqualified, elo FROM versions
               JOIN entrants ON entrants.id = entrant WHERE games > 0
               ORDER BY (SELECT max(league) FROM lineups WHERE version = versions.id) DESC"""
        ).fetchall()
        shared = self._shared_index
        new = [row for row in versions if row["id"] not in self._own_index and row["id"] not in shared]
        revived = any(row["current"] and not row["disqualified"] and row["id"] in shared for row in versions)
        is_full = self._indices_used + len(new) > self._pairings.bots
        if revived or is_full or disqualified_ids != self._disqualified_ids:
            self._reassign_indices(versions)
            self._disqualified_ids = disqualified_ids
            return
        for row in new:
            if row["disqualified"]:
                self._shared_index[row["id"]] = _IGNORED
            else:
                self._own_index[row["id"]] = self._indices_used
                self._indices_used += 1

    def _reassign_indices(self, versions: list[sqlite3.Row]) -> None:
        self._reset()
        indices: dict[tuple[str, int], int] = {}
        retired = 0
        for version, current, disqualified, elo in versions:
            retired += not current and not disqualified
            if disqualified:
                self._shared_index[version] = _IGNORED
            elif current or retired <= self._max_retired or elo is None:
                self._own_index[version] = indices.setdefault(("version", version), len(indices))
            else:
                band = round(elo / BAND_ELO)
                self._shared_index[version] = indices.setdefault(("band", band), len(indices))
        self._indices_used = len(indices)
        self._pairings = Pairings(len(indices) + SPARE_INDICES)

    def _read_leagues(self, database: ContestDatabase, published: int) -> None:
        indices = self._own_index | self._shared_index
        # The number of seats is fixed for the whole contest, so the first league's lineup gives it.
        [seats] = database.execute("SELECT count(*) FROM lineups WHERE league = 1").fetchone()
        query = """SELECT leagues.id * ? + deal - 1, version, place, contested
                   FROM leagues CROSS JOIN seats ON seats.league = leagues.id
                   LEFT JOIN lineups ON lineups.league = leagues.id AND lineups.bot = seats.bot
                       AND NOT excused
                   WHERE published > ? AND published <= ? ORDER BY published, game, seat"""
        for after in range(self._leagues_read, published, _LEAGUES_PER_QUERY):
            rows = database.execute(query, (MAX_DEALS, after, after + _LEAGUES_PER_QUERY))
            table = [(block, indices.get(version, _IGNORED), *rest) for block, version, *rest in rows]
            block, bot, place, contested = np.moveaxis(np.array(table).reshape(-1, seats, 4), 2, 0)
            self._pairings.add_games(block[:, 0], bot, place, contested)
        self._leagues_read = published

    def _anchor_version(self, database: ContestDatabase, anchor: str) -> int | None:
        """Returns the anchor's version. After a change of code, that is the old one until the new plays."""
        query = """SELECT versions.id FROM versions JOIN entrants ON entrants.id = entrant
                   WHERE house AND name = ? AND games > 0 ORDER BY versions.id IS active DESC, number DESC"""
        return next((int(version) for [version] in database.execute(query, (anchor,)).fetchall()), None)

    def _fit_and_store(self, database: ContestDatabase, anchor: int | None) -> None:
        if not self._indices_used:
            return
        ratings = fit(self._pairings, anchor=None if anchor is None else self._own_index[anchor])
        rows = []
        for version, index in self._own_index.items():
            rating = ratings[index]
            ends = (rating.elo, rating.low, rating.high) if rating else (None,) * 3
            rows.append((*(None if end is None else round(end, 3) for end in ends), version))
        with transaction(database):
            database.executemany("UPDATE versions SET elo = ?, elo_low = ?, elo_high = ? WHERE id = ?", rows)
            self._add_to_history(database)

    def _add_to_history(self, database: ContestDatabase) -> None:
        """Records the ratings of the versions that have played since the last fit."""
        last = self._leagues_read
        database.execute(
            """INSERT OR REPLACE INTO rating_history (version, league, at, elo, elo_low, elo_high)
               SELECT version, published, published_at, elo, elo_low, elo_high
               FROM leagues CROSS JOIN lineups ON league = leagues.id JOIN versions ON versions.id = version
               WHERE published > ? AND published <= ? AND elo IS NOT NULL""",
            (last - 1 if self._leagues_in_history is None else self._leagues_in_history, last),
        )
        self._leagues_in_history = last
