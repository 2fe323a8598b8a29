"""The stored games: adding them, and reading them back."""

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
from doubloon_rules.record import Fault, Record, SeatResult
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.store import packing
from doubloon_tournaments.store.rows import Stage, StoredGame, StoredSeat

EVERY_GAME = range(1, 2**62)
_FAULT = "fault_kind, fault_move, fault_message, fault_fatal"


class Games:
    def __init__(self, connection: sqlite3.Connection, setup: Setup) -> None:
        self._connection, self._setup = connection, setup

    def add(self, stage: Stage, games: Iterable[PlayedGame], worker: str | None = None) -> list[PlayedGame]:
        """Call in a transaction. Returns those that were new: a game delivered twice is counted once."""
        new = []
        for game in games:
            record = game.record
            chance = packing.pack_seeds(record.seeds), packing.pack_shuffles(record.shuffles)
            row = (
                game.game_id,
                stage.deal(game.game_id),
                record.setup.rules_version,
                worker,
                *chance,
                record.moves,
            )
            if self._connection.execute("INSERT OR IGNORE INTO games VALUES (?,?,?,?,?,?,?)", row).rowcount:
                seats = _seat_rows(game, stage.seating(game.game_id))
                self._connection.executemany(
                    "INSERT INTO seats VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", seats
                )
                new.append(game)
        return new

    def count(self, among: range = EVERY_GAME) -> int:
        query = "SELECT count(*) FROM seats WHERE game >= ? AND game < ? AND seat = 0"
        return int(self._connection.execute(query, (among.start, among.stop)).fetchone()[0])

    def last_id(self) -> int:
        return int(self._connection.execute("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])

    def first_stray(self, scheduled: range) -> int | None:
        """The first game that is outside this range, or that has seats and no moves or the reverse."""
        query = """SELECT min(game) FROM (
            SELECT game FROM seats WHERE game < :start OR game >= :stop OR game NOT IN (SELECT id FROM games)
                OR bot NOT IN (SELECT id FROM bots) OR seat < 0 OR seat >= :seats
            UNION ALL SELECT id FROM games WHERE id NOT IN (SELECT game FROM seats))"""
        bounds = {"start": scheduled.start, "stop": scheduled.stop, "seats": self._setup.seats}
        stray: int | None = self._connection.execute(query, bounds).fetchone()[0]
        return stray

    def ids(self, among: range = EVERY_GAME) -> Iterator[int]:
        query = "SELECT game FROM seats WHERE game >= ? AND game < ? AND seat = 0 ORDER BY game"
        return (game for (game,) in self._connection.execute(query, (among.start, among.stop)))

    def read(self, among: range = EVERY_GAME) -> Iterator[StoredGame]:
        """In schedule order."""
        rows = self._connection.execute(
            f"""SELECT game, deal, worker, name, hash, score, place, contested, decisions, think_micros,
                       slowest_micros, {_FAULT}
                FROM seats JOIN games ON games.id = game JOIN bots ON bots.id = bot
                WHERE game >= ? AND game < ? ORDER BY game, seat""",
            (among.start, among.stop),
        )
        for (game, deal, worker), seats in groupby(rows, itemgetter(0, 1, 2)):
            yield StoredGame(game, deal, tuple(_stored_seat(*seat[3:]) for seat in seats), worker)

    def get(self, game: int) -> StoredGame:
        found = next(self.read(range(game, game + 1)), None) if game in EVERY_GAME else None
        if found is None:
            last = self.last_id()
            known = f"The stored games are among 1 to {last}." if last else "No game has been stored yet."
            raise BadInput(f"There is no game {game}. {known}")
        return found

    def record(self, game: int) -> Record:
        """With its cards and moves. The game must be stored."""
        query = "SELECT rules_version, shuffles, seeds, moves FROM games WHERE id = ?"
        version, shuffles, seeds, moves = self._connection.execute(query, (game,)).fetchone()
        query = f"""SELECT seat, score, place, wins, contested, tally, {_FAULT}
                    FROM seats WHERE game = ? ORDER BY seat"""
        setup = replace(self._setup, rules_version=version)
        columns = len(setup.ruleset.tally_columns)
        results, faults = [], {}
        for seat, score, place, wins, contested, tally, *fault in self._connection.execute(query, (game,)):
            results.append(
                SeatResult(score, place, wins, bool(contested), packing.unpack_tally(tally, columns))
            )
            if found := _fault(*fault):
                faults[seat] = found
        chance = packing.unpack_shuffles(shuffles), packing.unpack_seeds(seeds)
        return Record(setup, *chance, moves, faults, tuple(results))

    def columns(self, names: Sequence[str], among: range) -> list[tuple[Any, ...]]:
        """These columns of the table of seats, in order of game and seat. For sums over many games."""
        query = f"SELECT {', '.join(names)} FROM seats WHERE game >= ? AND game < ? ORDER BY game, seat"
        return self._connection.execute(query, (among.start, among.stop)).fetchall()

    def columns_as_text(self, names: Sequence[str], among: range) -> tuple[str, ...]:
        """Each column's numbers joined by commas, with the seats in any one order; or nothing if there
        are none. This takes half the time of a Python object for each number."""
        lists = ", ".join(f"group_concat({name})" for name in names)
        query = f"SELECT {lists} FROM seats WHERE game >= ? AND game < ?"
        texts: tuple[str, ...] = self._connection.execute(query, (among.start, among.stop)).fetchone()
        return texts if texts[0] else ()

    def first_error(self, bot: int, holding: str) -> str | None:
        """The message of the bot's first `exception` fault that holds this text."""
        query = """SELECT fault_message FROM seats
                   WHERE bot = ? AND fault_kind = 'exception' AND instr(fault_message, ?)
                   ORDER BY game LIMIT 1"""
        return next((message for (message,) in self._connection.execute(query, (bot, holding))), None)

    def fault_counts(self) -> dict[int, Counter[str]]:
        """By bot, and by kind."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        query = "SELECT bot, fault_kind, count(*) FROM seats WHERE fault_kind IS NOT NULL GROUP BY 1, 2"
        for bot, kind, count in self._connection.execute(query):
            counts[bot][kind] = count
        return counts


def _seat_rows(game: PlayedGame, seating: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    for seat, (bot, result, thinking) in enumerate(
        zip(seating, game.record.results, game.thinking, strict=True)
    ):
        fault = game.record.faults.get(seat)
        yield (
            *(game.game_id, seat, bot, result.score, result.place, result.wins, result.contested),
            *(thinking.decisions, round(thinking.total * 1e6), round(thinking.slowest * 1e6)),
            *((fault.kind, fault.move, fault.fatal, storable(fault.message)) if fault else (None,) * 4),
            packing.pack_tally(result.tally),
        )


def storable(text: str) -> str:
    """SQLite refuses the lone surrogates that stand for a file name's undecodable bytes."""
    return text.encode(errors="backslashreplace").decode()


def _fault(kind: str | None, move: int, message: str | None, fatal: int) -> Fault | None:
    if kind is None:
        return None
    if kind not in list(FaultKind):
        raise BadInput(
            f"The results file is damaged: {repr(kind)[:40]} is no kind of fault. Restore it from a copy."
        )
    return Fault(FaultKind(kind), move, message or "", bool(fatal))


def _stored_seat(
    bot: str,
    bot_hash: str | None,
    score: int,
    place: int,
    contested: int,
    decisions: int,
    think: int,
    slowest: int,
    *fault: Any,
) -> StoredSeat:
    return StoredSeat(
        bot, bot_hash, score, place, _fault(*fault), bool(contested), decisions, think / 1e6, slowest / 1e6
    )
