"""Stores what each bot printed. When a log grows too long, its middle is dropped."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from doubloon_server.log import LogEntry
from doubloon_tournaments.store.games import escape_surrogates

HEAD_BYTES = TAIL_BYTES = 8 * 1024 * 1024
# Each entry counts as this many bytes more than its text, so that many tiny ones cannot fill the disk.
_ROW_OVERHEAD = 32
_SDK_WARNING = re.compile(r"^doubloon: (the referee never calls [^\r\n]{1,200})", re.MULTILINE)
_MAX_WARNINGS = 8


class Logs:
    """The `logs` table of one results database."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, bot: int, entries: Sequence[LogEntry]) -> None:
        """Appends entries to a bot's log. Call this in a transaction."""
        if not entries:
            return
        [(size,)] = self._connection.execute("SELECT log_size FROM bots WHERE id = ?", (bot,))
        rows = []
        for game, move, text in entries:
            rows.append((bot, game, move, size, escape_surrogates(text)))
            size += _size(rows[-1][-1])
        self._connection.executemany("INSERT INTO logs VALUES (NULL,?,?,?,?,?)", rows)
        self._connection.execute("UPDATE bots SET log_size = ? WHERE id = ?", (size, bot))
        middle = "DELETE FROM logs WHERE bot = ? AND position >= ? AND position < ?"
        self._connection.execute(middle, (bot, HEAD_BYTES, size - TAIL_BYTES))

    def read(self, bot: int, game: int | None = None) -> Iterator[LogEntry]:
        """Yields a bot's log, oldest first, or only the part that was printed in `game`."""
        expected = 0
        query = "SELECT game, move, position, text FROM logs WHERE bot = ? ORDER BY position"
        for in_game, move, position, text in self._connection.execute(query, (bot,)):
            if position > expected:
                yield LogEntry(None, None, "[referee] The middle of this log was dropped for its size.\n")
            expected = position + _size(text)
            if game is None or game == in_game:
                yield LogEntry(in_game, move, text)


def sdk_warnings(log: Iterable[LogEntry]) -> list[str]:
    """Returns the warnings about the bot's class that the SDK printed before the first game."""
    printed = "".join(entry.text for entry in takewhile(lambda entry: entry.game is None, log))
    return list(dict.fromkeys(_SDK_WARNING.findall(printed)))[:_MAX_WARNINGS]


def _size(text: str) -> int:
    return len(text.encode()) + _ROW_OVERHEAD
