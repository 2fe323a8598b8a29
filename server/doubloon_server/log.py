"""What a bot printed in one sitting: capped, and sorted by game and move."""

from __future__ import annotations

import codecs
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from doubloon_server.stack_traces import own_frames_only

HEAD = TAIL = 512 * 1024
"""How many bytes are kept of the start and of the end."""
MOST_SHOWN = 16 * 1024 * 1024
"""How many are passed on live. They wait in memory for the terminal, so that it never holds the bot up."""
_RECENT = 32 * 1024

_MARK = re.compile(r"\x1e(\d{1,10}):(\d{1,10})\n")
_CUT_MARK = re.compile(r"\x1e\d{0,10}(:\d{0,10})?\Z")
_RAW_MARK = re.compile(_MARK.pattern.encode())
_NO_GAME = b"\x1e0:0\n"


class LogEntry(NamedTuple):
    game: int | None
    """None outside any game, as during start-up."""
    move: int | None
    text: str


class _Transcriber:
    """Cuts output at the marks that say which request the bot was thinking about."""

    def __init__(self, games: Sequence[int]) -> None:
        self._games = games
        self._decode = codecs.getincrementaldecoder("utf-8")("backslashreplace").decode
        self._held = ""
        self._at: tuple[int | None, int | None] = (None, None)

    def feed(self, data: bytes, *, final: bool = False) -> list[LogEntry]:
        text = self._held + self._decode(data, final)
        cut = None if final else _CUT_MARK.search(text, max(0, len(text) - 24))
        text, self._held = (text[: cut.start()], cut.group()) if cut else (text, "")
        first, *marked = _MARK.split(text)
        entries = [LogEntry(self._at[0], self._at[1], first)]
        for game_id, move, printed in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            known = 1 <= int(game_id) <= len(self._games)
            self._at = (self._games[int(game_id) - 1], int(move)) if known else (None, None)
            entries.append(LogEntry(self._at[0], self._at[1], printed))
        return [entry for entry in entries if entry.text]


class BotLog:
    def __init__(self, games: Sequence[int], show: Callable[[LogEntry], None] | None = None) -> None:
        """`games` has the number of each game, in the order of their ids in the stream."""
        self._games = games
        self._show = show
        self._live = _Transcriber(games)
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = self._dropped = self._size = 0
        self._tail_mark = self._latest_mark = _NO_GAME
        self._recent = bytearray()
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            was_shown = self._size <= MOST_SHOWN
            self._size += len(data)
            self._keep(data)
            self._latest_mark = _last_mark(data) or self._latest_mark
            self._recent += data
            del self._recent[:-_RECENT]
            if self._show is None or not was_shown:
                return
            shown = self._live.feed(data)
            if self._size > MOST_SHOWN:
                shown.append(LogEntry(None, None, "[referee] That is too much output to show any more.\n"))
        for entry in shown:
            self._show(entry)

    def note(self, text: str, game_id: int = 0, move: int = 0) -> None:
        """Put a word of the referee's in the log. It is not shown live: faults have their own way out."""
        with self._lock:
            # What the bot printed before it faulted may still be in the pipe, and belongs under its own mark.
            note = f"\x1e{game_id}:{move}\n[referee] {text}\n".encode(errors="replace")
            self._keep(note + self._latest_mark)

    def new_process(self) -> None:
        with self._lock:
            self._recent.clear()
            self._latest_mark = _NO_GAME
            self._live = _Transcriber(self._games)
            self._keep(_NO_GAME)

    def tail(self, lines: int = 25, characters: int = 2500) -> str:
        """The last output of the latest process."""
        with self._lock:
            text = self._recent.decode(errors="backslashreplace")
        text = own_frames_only(_MARK.sub("", text))
        return "\n".join(text[-characters:].rstrip().lstrip("\r\n").splitlines()[-lines:])

    def entries(self) -> list[LogEntry]:
        with self._lock:
            gap = b""
            if self._dropped:
                note = b"[referee] %d bytes of output are left out here.\n" % self._dropped
                gap = _NO_GAME + note + self._tail_mark
            entries = _Transcriber(self._games).feed(b"".join([self._head, gap, *self._tail]), final=True)
        return [entry._replace(text=own_frames_only(entry.text)) for entry in entries]

    def _keep(self, data: bytes) -> None:
        room = HEAD - len(self._head)
        self._head += data[:room]
        if rest := data[room:]:
            self._tail.append(rest)
            self._tail_size += len(rest)
        while self._tail and self._tail_size - len(self._tail[0]) >= TAIL:
            oldest = self._tail.popleft()
            self._tail_size -= len(oldest)
            if not self._dropped:
                self._tail_mark = _last_mark(self._head) or _NO_GAME
            self._dropped += len(oldest)
            self._tail_mark = _last_mark(oldest) or self._tail_mark


def _last_mark(data: bytes | bytearray) -> bytes | None:
    mark = _RAW_MARK.match(data, max(0, data.rfind(b"\x1e")))
    return bytes(mark.group()) if mark else None
