"""Tells the referee which game the bot is working on, so that a crash or a print is attributed to it."""

import faulthandler
import io
import mmap
import sys
from pathlib import Path

MARK_SIZE = 4


class GameMarker:
    """Publishes the current game's id in a memory-mapped file, and marks the bot's output with it.

    The referee reads `game_marker_file`. It is None if the referee did not launch the bot, and
    then nothing is published or marked.
    """

    def __init__(self, game_marker_file: str | None) -> None:
        self.launched = game_marker_file is not None
        self.game_id = 0
        self._sequence = 0
        self._last_marked = (0, 0)
        if game_marker_file is None:
            self._shared = memoryview(bytearray(MARK_SIZE)).cast("I")
            return
        with Path(game_marker_file).open("r+b") as file:
            self._shared = memoryview(mmap.mmap(file.fileno(), MARK_SIZE)).cast("I")
        # The referee aborts a bot that hangs, and faulthandler then writes the bot's stack to its log.
        if sys.__stderr__ is not None and not sys.__stderr__.closed:
            faulthandler.enable(sys.__stderr__, all_threads=True)
        for stream in sys.__stdout__, sys.__stderr__:
            if stream is not None and not stream.closed:
                self._mark_output(stream)

    def _mark_output(self, stream: io.TextIOWrapper) -> None:
        """Makes the stream write a mark before the output of each request.

        The stream is patched in place, because a logging handler that was created at import keeps a reference
        to it.
        """
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
        write = stream.write

        def write_marked(text: str) -> int:
            write(self._output_prefix() + text)
            stream.flush()
            return len(text)

        vars(stream)["write"] = write_marked

    def enter(self, game_id: int, sequence: int) -> None:
        """Records that the bot is now working on this request. A `game_id` of 0 means that it is idle."""
        self._shared[0] = self.game_id = game_id
        self._sequence = sequence

    def _output_prefix(self) -> str:
        """Returns the mark to write if this is the first output for the current request, or else nothing."""
        current = (self.game_id, self._sequence)
        if current == self._last_marked:
            return ""
        self._last_marked = current
        return f"\x1e{self.game_id}:{self._sequence}\n"
