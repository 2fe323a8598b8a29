"""What each bot printed. A log keeps its beginning and its end."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from doubloon_server.log import LogEntry
from doubloon_tournaments.store.games import storable

HEAD = TAIL = 8 * 1024 * 1024
# So that many tiny entries cannot fill the disk either.
_ROW_SIZE = 32
_SDK_WARNING = re.compile(r"^doubloon: (the referee never calls [^\r\n]{1,200})", re.MULTILINE)
_MOST_WARNINGS = 8


class Logs:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, bot: int, entries: Sequence[LogEntry]) -> None:
        """Call in a transaction."""
        if not entries:
            return
        [(size,)] = self._connection.execute("SELECT log_size FROM bots WHERE id = ?", (bot,))
        rows = []
        for game, move, text in entries:
            rows.append((bot, game, move, size, storable(text)))
            size += _size(rows[-1][-1])
        self._connection.executemany("INSERT INTO logs VALUES (NULL,?,?,?,?,?)", rows)
        self._connection.execute("UPDATE bots SET log_size = ? WHERE id = ?", (size, bot))
        middle = "DELETE FROM logs WHERE bot = ? AND position >= ? AND position < ?"
        self._connection.execute(middle, (bot, HEAD, size - TAIL))

    def read(self, bot: int, game: int | None = None) -> Iterator[LogEntry]:
        """Oldest first. With a game, only what was printed in it."""
        expected = 0
        query = "SELECT game, move, position, text FROM logs WHERE bot = ? ORDER BY position"
        for in_game, move, position, text in self._connection.execute(query, (bot,)):
            if position > expected:
                yield LogEntry(None, None, "[referee] The middle of this log was dropped for its size.\n")
            expected = position + _size(text)
            if game is None or game == in_game:
                yield LogEntry(in_game, move, text)


def sdk_warnings(log: Iterable[LogEntry]) -> list[str]:
    """What the SDK had to say of the bot's class, before the first game."""
    printed = "".join(entry.text for entry in takewhile(lambda entry: entry.game is None, log))
    return list(dict.fromkeys(_SDK_WARNING.findall(printed)))[:_MOST_WARNINGS]


def _size(text: str) -> int:
    return len(text.encode()) + _ROW_SIZE
