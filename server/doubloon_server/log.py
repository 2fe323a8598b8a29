"""Collects what a bot prints in one sitting, up to a size limit, and labels it by game and move."""

import codecs
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from doubloon_server.stack_traces import keep_bot_frames

HEAD_BYTES = TAIL_BYTES = 512 * 1024
"""How many bytes are kept from the start of the output, and how many from the end."""
MAX_SHOWN_BYTES = 16 * 1024 * 1024
"""How many bytes are shown live. They are queued in memory, so that a slow terminal never blocks the bot."""
_RECENT_BYTES = 32 * 1024

_MARKER = re.compile(r"\x1e(\d{1,10}):(\d{1,10})\n")
_PARTIAL_MARKER = re.compile(r"\x1e\d{0,10}(:\d{0,10})?\Z")
_MARKER_BYTES = re.compile(_MARKER.pattern.encode())
_NO_GAME_MARKER = b"\x1e0:0\n"


class LogEntry(NamedTuple):
    """A piece of a bot's output, with the game and move that the bot was thinking about."""

    game: int | None
    """The game's id, or None for output outside any game, such as during start-up."""
    move: int | None
    text: str


class _OutputSplitter:
    """Splits output at the markers that say which request the bot was thinking about."""

    def __init__(self, games: Sequence[int]) -> None:
        self._games = games
        self._decode = codecs.getincrementaldecoder("utf-8")("backslashreplace").decode
        self._partial_marker = ""
        self._position: tuple[int | None, int | None] = (None, None)

    def feed(self, data: bytes, *, final: bool = False) -> list[LogEntry]:
        """Returns the entries in `data`. An incomplete marker or character is kept for the next call."""
        text = self._partial_marker + self._decode(data, final)
        partial = None if final else _PARTIAL_MARKER.search(text, max(0, len(text) - 24))
        text, self._partial_marker = (text[: partial.start()], partial.group()) if partial else (text, "")
        first, *marked = _MARKER.split(text)
        entries = [LogEntry(self._position[0], self._position[1], first)]
        for game_id, move, printed in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
            known = 1 <= int(game_id) <= len(self._games)
            self._position = (self._games[int(game_id) - 1], int(move)) if known else (None, None)
            entries.append(LogEntry(self._position[0], self._position[1], printed))
        return [entry for entry in entries if entry.text]


class BotLog:
    """The output of one bot's processes. Its methods may be called from any thread."""

    def __init__(self, games: Sequence[int], show: Callable[[LogEntry], None] | None = None) -> None:
        """`games` holds the id of each scheduled game, in the order in which the bot's stream numbers them.

        `show`, if given, is called with the output as it arrives.
        """
        self._games = list(games)
        self._show = show
        self._live_splitter = _OutputSplitter(self._games)
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = self._dropped = self._size = 0
        self._tail_marker = self._latest_marker = _NO_GAME_MARKER
        self._recent = bytearray()
        self._waiting_notes: list[bytes] = []
        """The referee's notes that arrived in the middle of one of the bot's lines."""
        self._lock = threading.Lock()

    def add_game(self, game: int) -> int:
        """Adds a scheduled game, and returns the number by which the bot's stream knows it."""
        self._games.append(game)
        return len(self._games)

    def write(self, data: bytes) -> None:
        """Adds bytes that the bot printed."""
        with self._lock:
            was_shown = self._size <= MAX_SHOWN_BYTES
            self._size += len(data)
            line_end = data.find(b"\n") + 1 if self._waiting_notes else 0
            if line_end:
                self._store_output(data[:line_end])
                self._store_notes()
            self._store_output(data[line_end:])
            self._recent += data
            del self._recent[:-_RECENT_BYTES]
            if self._show is None or not was_shown:
                return
            shown = self._live_splitter.feed(data)
            if self._size > MAX_SHOWN_BYTES:
                shown.append(LogEntry(None, None, "[referee] The rest is not shown: too much output.\n"))
        for entry in shown:
            self._show(entry)

    def mark(self, game_id: int, move: int) -> None:
        """Files the output that follows under this game and move. A `game_id` of 0 stands for no game."""
        if (marker := b"\x1e%d:%d\n" % (game_id, move)) != self._latest_marker:
            self.write(marker)

    def note(self, text: str, game_id: int = 0, move: int = 0) -> None:
        """Adds a line from the referee. It is not shown live, because faults are reported as events."""
        with self._lock:
            self._waiting_notes.append(f"\x1e{game_id}:{move}\n[referee] {text}\n".encode(errors="replace"))
            # Output from before the fault may still be in the pipe, so a note waits for the line to end.
            if not self._recent or self._recent.endswith(b"\n"):
                self._store_notes()

    def new_process(self) -> None:
        """Marks the start of a new process's output, so that `tail` leaves out the earlier output."""
        with self._lock:
            self._store_notes()
            self._recent.clear()
            self._latest_marker = _NO_GAME_MARKER
            self._live_splitter = _OutputSplitter(self._games)
            self._store(_NO_GAME_MARKER)

    def tail(self, lines: int = 25, characters: int = 2500) -> str:
        """Returns the last output of the latest process, without markers."""
        with self._lock:
            text = self._recent.decode(errors="backslashreplace")
        text = keep_bot_frames(_MARKER.sub("", text))
        return "\n".join(text[-characters:].rstrip().lstrip("\r\n").splitlines()[-lines:])

    def entries(self) -> list[LogEntry]:
        """Returns all the output that was kept, with a note where the middle was left out."""
        with self._lock:
            self._store_notes()
            gap = b""
            if self._dropped:
                note = b"[referee] %d bytes of output are left out here.\n" % self._dropped
                gap = _NO_GAME_MARKER + note + self._tail_marker
            entries = _OutputSplitter(self._games).feed(b"".join([self._head, gap, *self._tail]), final=True)
        return [entry._replace(text=keep_bot_frames(entry.text)) for entry in entries]

    def _store_output(self, data: bytes) -> None:
        self._store(data)
        self._latest_marker = _last_marker(data) or self._latest_marker

    def _store_notes(self) -> None:
        """Stores the waiting notes, each followed by the marker under which the bot's output continues."""
        for note in self._waiting_notes:
            self._store(note + self._latest_marker)
        self._waiting_notes.clear()

    def _store(self, data: bytes) -> None:
        room = HEAD_BYTES - len(self._head)
        self._head += data[:room]
        if rest := data[room:]:
            self._tail.append(rest)
            self._tail_size += len(rest)
        while self._tail and self._tail_size - len(self._tail[0]) >= TAIL_BYTES:
            oldest = self._tail.popleft()
            self._tail_size -= len(oldest)
            if not self._dropped:
                self._tail_marker = _last_marker(self._head) or _NO_GAME_MARKER
            self._dropped += len(oldest)
            self._tail_marker = _last_marker(oldest) or self._tail_marker


def _last_marker(data: bytes | bytearray) -> bytes | None:
    marker = _MARKER_BYTES.match(data, max(0, data.rfind(b"\x1e")))
    return bytes(marker.group()) if marker else None
