"""Keeps the earlier results of games that are played again.

A result that is replaced moves from `games` and `seats` to `replaced_games` and `replaced_seats`. So whatever
reads the first two sees only the results that count, and the game is missing there until it is played again.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator

from doubloon.internal.faults import FaultKind
from doubloon_rules.registry import Setup
from doubloon_tournaments.store.games import Games
from doubloon_tournaments.store.rows import StoredGame

BY_HOST = 0
"""Stands in for an amendment's number if the host replaced a result itself, after a fault of the machine."""
REPLAY_FAULTS, REPLAY_GAMES, REINSTATE = REPLAY_ACTIONS = ("replay-faults", "replay-games", "reinstate")
"""The actions of the amendments that play games again."""
REPLAYABLE_KINDS = tuple(kind for kind in FaultKind if kind not in (FaultKind.ILLEGAL, FaultKind.EXCEPTION))
"""The kinds of fault that a machine can cause."""
_GAME_COLUMNS = "id, deal, rules_version, worker, seeds, shuffles, moves"
_SEAT_COLUMNS = """game, seat, bot, score, place, wins, contested, decisions, think_micros, slowest_micros,
                   fault_kind, fault_move, fault_fatal, fault_message, tally, fault_blame"""


class Replays:
    """The replaced results of one database. Amendments are numbered from 1, in the order they were made."""

    def __init__(self, connection: sqlite3.Connection, setup: Setup) -> None:
        self._connection, self._setup = connection, setup

    def set_aside(self, games: Iterable[int], amendment: int) -> None:
        """Marks the results of these games as replaced. Call this in a transaction."""
        ids = [(game,) for game in games]
        for table, columns, key in ("seats", _SEAT_COLUMNS, "game"), ("games", _GAME_COLUMNS, "id"):
            self._connection.executemany(
                f"""INSERT INTO replaced_{table} (amendment, {columns})
                    SELECT {amendment:d}, {columns} FROM {table} WHERE {key} = ?""",
                ids,
            )
            self._connection.executemany(f"DELETE FROM {table} WHERE {key} = ?", ids)

    def by_game(self) -> dict[int, list[int]]:
        """Returns, for each game with a replaced result, the amendments that replaced one, or BY_HOST."""
        found: dict[int, list[int]] = {}
        for game, amendment in self._connection.execute(
            "SELECT id, amendment FROM replaced_games ORDER BY 1, 2"
        ):
            found.setdefault(game, []).append(amendment)
        return found

    def amendments(self) -> list[int]:
        """Returns the numbers of the amendments that have replaced results, and BY_HOST if the host has."""
        query = "SELECT amendment FROM replaced_games UNION SELECT amendment FROM replaced_seats"
        return [amendment for (amendment,) in self._connection.execute(query)]

    def pending(self) -> list[int]:
        """Returns the ids of the games that an amendment set aside, and that are still to be played again."""
        query = """SELECT DISTINCT id FROM replaced_games
                   WHERE amendment != ? AND id NOT IN (SELECT id FROM games) ORDER BY id"""
        return [game for (game,) in self._connection.execute(query, (BY_HOST,))]

    def replaced_by(self, amendment: int) -> Games:
        """Returns the results that one amendment, or the host, replaced. They can only be read."""
        tables = f"""WITH games AS (SELECT * FROM replaced_games WHERE amendment = {amendment:d}),
                          seats AS (SELECT * FROM replaced_seats WHERE amendment = {amendment:d})"""
        return Games(self._connection, self._setup, tables)

    def with_replaced(
        self, games: Iterable[StoredGame]
    ) -> Iterator[tuple[StoredGame, dict[int, StoredGame]]]:
        """Yields each game with its replaced results, by the amendment that replaced them, or BY_HOST."""
        replaced = self.by_game()
        for game in games:
            yield (
                game,
                {number: self.replaced_by(number).get(game.id) for number in replaced.get(game.id, ())},
            )

    def counted_after(self, amendments: int) -> Games:
        """Returns the results that counted after that many `amendments`, without cards or moves."""
        later = f"FROM replaced_games WHERE amendment > {amendments:d}"
        tables = f"""WITH seats AS (
            SELECT {_SEAT_COLUMNS} FROM main.seats WHERE game NOT IN (SELECT id {later})
            UNION ALL SELECT {_SEAT_COLUMNS} FROM replaced_seats
            WHERE (game, amendment) IN (SELECT id, min(amendment) {later} GROUP BY id))"""
        return Games(self._connection, self._setup, tables)
