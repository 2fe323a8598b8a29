"""Tells the referee which game the bot is thinking about, so that a crash or a print lands on that game."""

from __future__ import annotations

import faulthandler
import io
import mmap
import sys
from pathlib import Path

MARK_SIZE = 4


class GameMarker:
    def __init__(self, thinking_file: str | None) -> None:
        self.launched = thinking_file is not None
        self.game_id = 0
        self._sequence = 0
        self._last_printed = (0, 0)
        if thinking_file is None:
            self._shared = memoryview(bytearray(MARK_SIZE)).cast("I")
            return
        with Path(thinking_file).open("r+b") as file:
            self._shared = memoryview(mmap.mmap(file.fileno(), MARK_SIZE)).cast("I")
        # The referee aborts a hung bot, and this puts its stack in the log.
        if sys.__stderr__ is not None and not sys.__stderr__.closed:
            faulthandler.enable(sys.__stderr__, all_threads=True)
        for stream in sys.__stdout__, sys.__stderr__:
            if stream is not None and not stream.closed:
                self._mark_output(stream)

    def _mark_output(self, stream: io.TextIOWrapper) -> None:
        """In place, since a logging handler made at import holds on to the stream that it found."""
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        write = stream.write

        def write_marked(text: str) -> int:
            write(self._heading() + text)
            stream.flush()
            return len(text)

        vars(stream)["write"] = write_marked

    def enter(self, game_id: int, sequence: int) -> None:
        self._shared[0] = self.game_id = game_id
        self._sequence = sequence

    def _heading(self) -> str:
        """The mark to print first, if this is the first output since the bot took up another request."""
        current = (self.game_id, self._sequence)
        if current == self._last_printed:
            return ""
        self._last_printed = current
        return f"\x1e{self.game_id}:{self._sequence}\n"
