"""Adds games to the database, and reads them back."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_rules.record import Blame, Fault, Record, SeatResult
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.store import packing
from doubloon_tournaments.store.damage import damaged
from doubloon_tournaments.store.rows import Segment, StoredGame, StoredSeat

EVERY_GAME = range(1, 2**62)
"""A range that includes every game id."""
_FAULT_COLUMNS = "fault_kind, fault_move, fault_message, fault_fatal, fault_blame"


class Games:
    """The `games` and `seats` tables of one results database."""

    def __init__(self, connection: sqlite3.Connection, setup: Setup, tables: str = "") -> None:
        """`tables` is a WITH clause that puts other rows in the place of either table, for reading."""
        self._connection, self._setup, self._tables = connection, setup, tables

    def add(
        self, segment: Segment, games: Iterable[PlayedGame], worker: str | None = None
    ) -> list[PlayedGame]:
        """Stores the games, and returns those that were not stored already. Call this in a transaction."""
        new = []
        for game in games:
            game_id, record = game.game_id, game.record
            dealt = packing.pack_seeds(record.seeds), packing.pack_shuffles(record.shuffles)
            row = game_id, segment.deal(game_id), record.setup.rules_version, worker, *dealt, record.moves
            if self._connection.execute("INSERT OR IGNORE INTO games VALUES (?,?,?,?,?,?,?)", row).rowcount:
                query = "INSERT INTO seats VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
                self._connection.executemany(query, _seat_rows(game, segment.seating(game_id)))
                new.append(game)
        return new

    def count(self, id_range: range = EVERY_GAME) -> int:
        """Returns how many games in this range are stored."""
        query = "SELECT count(*) FROM seats WHERE game >= ? AND game < ? AND seat = 0"
        return int(self._select(query, (id_range.start, id_range.stop)).fetchone()[0])

    def last_id(self) -> int:
        """Returns the highest id of a stored game, or 0 if there is none."""
        return int(self._select("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])

    def first_inconsistent(self, scheduled: range) -> int | None:
        """Returns the id of the first stored game whose rows do not fit the schedule, or None.

        Such a game is outside `scheduled`, has an unknown bot or seat, or is in only one of the two tables.
        """
        query = """SELECT min(game) FROM (
            SELECT game FROM seats WHERE game < :start OR game >= :stop OR game NOT IN (SELECT id FROM games)
                OR bot NOT IN (SELECT id FROM bots) OR seat < 0 OR seat >= :seats
            UNION ALL SELECT id FROM games WHERE id NOT IN (SELECT game FROM seats))"""
        bounds = {"start": scheduled.start, "stop": scheduled.stop, "seats": self._setup.seats}
        game: int | None = self._select(query, bounds).fetchone()[0]
        return game

    def ids(self, id_range: range = EVERY_GAME) -> Iterator[int]:
        """Returns the ids of the stored games in this range, in order."""
        query = "SELECT game FROM seats WHERE game >= ? AND game < ? AND seat = 0 ORDER BY game"
        return (game for (game,) in self._select(query, (id_range.start, id_range.stop)))

    def read(self, id_range: range = EVERY_GAME) -> Iterator[StoredGame]:
        """Yields the results of the stored games in this range, in schedule order."""
        rows = self._select(
            f"""SELECT game, deal, worker, name, hash, score, place, contested, decisions, think_micros,
                       slowest_micros, {_FAULT_COLUMNS}
                FROM seats JOIN games ON games.id = game JOIN bots ON bots.id = bot
                WHERE game >= ? AND game < ? ORDER BY game, seat""",
            (id_range.start, id_range.stop),
        )
        for (game, deal, worker), seats in groupby(rows, itemgetter(0, 1, 2)):
            yield StoredGame(game, deal, tuple(_stored_seat(seat[3:]) for seat in seats), worker)

    def get(self, game: int) -> StoredGame:
        """Returns one game's results. Raises BadInput if the game is not stored."""
        found = next(self.read(range(game, game + 1)), None) if game in EVERY_GAME else None
        if found is None:
            last = self.last_id()
            known = f"The stored games are among 1 to {last}." if last else "No game has been stored yet."
            raise BadInput(f"There is no game {game}. {known}")
        return found

    def record(self, game: int) -> Record:
        """Returns a game's full record, with its cards and moves. The game must be stored."""
        query = "SELECT rules_version, shuffles, seeds, moves FROM games WHERE id = ?"
        version, shuffles, seeds, moves = self._select(query, (game,)).fetchone()
        query = f"""SELECT seat, score, place, wins, contested, tally, {_FAULT_COLUMNS}
                    FROM seats WHERE game = ? ORDER BY seat"""
        setup = replace(self._setup, rules_version=version)
        columns = len(setup.ruleset.tally_columns)
        results, faults = [], {}
        for seat, score, place, wins, contested, tally, *fault in self._select(query, (game,)):
            rounds = packing.unpack_tally(tally, columns)
            results.append(SeatResult(score, place, wins, bool(contested), rounds))
            if found := _fault(*fault):
                faults[seat] = found
        dealt = packing.unpack_shuffles(shuffles), packing.unpack_seeds(seeds)
        return Record(setup, *dealt, moves, faults, tuple(results))

    def columns(self, names: Sequence[str], id_range: range) -> list[tuple[Any, ...]]:
        """Returns these columns of the `seats` table, ordered by game and seat, for sums over many games."""
        query = f"SELECT {', '.join(names)} FROM seats WHERE game >= ? AND game < ? ORDER BY game, seat"
        return self._select(query, (id_range.start, id_range.stop)).fetchall()

    def columns_as_text(self, names: Sequence[str], id_range: range) -> tuple[str, ...]:
        """Returns each of these columns of `seats` as comma-separated numbers, or () if there are no rows.

        The rows are in an arbitrary order, which is the same for every column. Parsing this text takes half
        as long as creating a Python object for each number.
        """
        lists = ", ".join(f"group_concat({name})" for name in names)
        query = f"SELECT {lists} FROM seats WHERE game >= ? AND game < ?"
        texts: tuple[str, ...] = self._select(query, (id_range.start, id_range.stop)).fetchone()
        return texts if texts[0] else ()

    def first_error(self, bot: int, containing: str) -> str | None:
        """Returns the message of the bot's first `exception` fault that contains this text, or None."""
        query = """SELECT fault_message FROM seats
                   WHERE bot = ? AND fault_kind = 'exception' AND instr(fault_message, ?)
                   ORDER BY game LIMIT 1"""
        return next((message for (message,) in self._select(query, (bot, containing))), None)

    def fault_counts(self) -> dict[int, Counter[str]]:
        """Returns, for each bot id, how many faults of each kind the bot has."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        query = "SELECT bot, fault_kind, count(*) FROM seats WHERE fault_kind IS NOT NULL GROUP BY 1, 2"
        for bot, kind, count in self._select(query):
            counts[bot][kind] = count
        return counts

    def blamed_on(self, blame: Blame) -> Counter[int]:
        """Returns, for each bot id, how many of its timeouts were the machine's, or were of unsure cause."""
        query = (
            "SELECT bot, count(*) FROM seats WHERE fault_kind = 'timeout' AND fault_blame = ? GROUP BY bot"
        )
        return Counter(dict(self._select(query, (blame,))))

    def faults_of_kind(self, kind: FaultKind, message: str | None = None) -> list[tuple[int, int]]:
        """Returns the game id and bot id of each fault of this kind, and with this message if given."""
        query = """SELECT game, bot FROM seats WHERE fault_kind = :kind
                   AND (:message IS NULL OR fault_message = :message) ORDER BY game"""
        return self._select(query, {"kind": kind, "message": message}).fetchall()

    def _select(self, query: str, values: Sequence[Any] | dict[str, Any] = ()) -> sqlite3.Cursor:
        return self._connection.execute(f"{self._tables} {query}", values)


def _seat_rows(game: PlayedGame, seating: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    seats = zip(seating, game.record.results, game.thinking, strict=True)
    for seat, (bot, result, thinking) in enumerate(seats):
        fault = game.record.faults.get(seat)
        yield (
            *(game.game_id, seat, bot, result.score, result.place, result.wins, result.contested),
            *(thinking.decisions, round(thinking.total * 1e6), round(thinking.slowest * 1e6)),
            *(
                (fault.kind, fault.move, fault.fatal, escape_surrogates(fault.message))
                if fault
                else (None,) * 4
            ),
            packing.pack_tally(result.tally),
            fault.blame if fault and fault.blame != Blame.BOT else None,
        )


def escape_surrogates(text: str) -> str:
    """Escapes lone surrogates, which SQLite rejects. They come from undecodable bytes in file names."""
    return text.encode(errors="backslashreplace").decode()


def _fault(kind: str | None, move: int, message: str | None, fatal: int, blame: str | None) -> Fault | None:
    if kind is None:
        return None
    if kind not in list(FaultKind):
        raise damaged(f"{repr(kind)[:40]} is not a fault kind")
    blamed = Blame(blame) if blame and blame in list(Blame) else Blame.BOT
    return Fault(FaultKind(kind), move, message or "", bool(fatal), blamed)


def _stored_seat(row: Sequence[Any]) -> StoredSeat:
    bot, bot_hash, score, place, contested, decisions, think_micros, slowest_micros, *fault = row
    seconds = think_micros / 1e6, slowest_micros / 1e6
    return StoredSeat(bot, bot_hash, score, place, _fault(*fault), bool(contested), decisions, *seconds)
