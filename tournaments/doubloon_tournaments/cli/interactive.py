"""Observers for a match in which a remote bot, or the person at the terminal, has a seat."""

from __future__ import annotations

import json
import os
import select
import sys
from collections.abc import Sequence

from doubloon_common.shell import quoted_argument
from doubloon_common.stop import Stopped
from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
from doubloon_tournaments.cli.observer import TerminalObserver
from doubloon_tournaments.cli.terminal import escape_controls, print_stderr
from doubloon_tournaments.entrant_tools.human import play_human_seat
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.presentation.narration import Paragraph

_MAX_LINE_BYTES = 10_000
_POLL_SECONDS = 0.1


class RemoteBotObserver(TerminalObserver):
    """Also prints a remote bot's parameters.

    They go in the bot's environment, which only the person who starts it can set.
    """

    def __init__(self, entries: Sequence[Entry], *, bar: bool = True) -> None:
        super().__init__(bar=bar)
        self._params = {entry.name: entry.params for entry in entries}

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        super()._await_bot(bot, address, token)
        if self._params[bot]:
            value = json.dumps(self._params[bot])
            prefix = "$env:" if os.name == "nt" else ""
            print_stderr(f"For its parameters, also set:\n  {prefix}DOUBLOON_PARAMS={quoted_argument(value)}")


class HumanSeatObserver(RemoteBotObserver):
    """Lets the person at the terminal play a seat, and serves as that seat's `Console`.

    The person plays every game inside `_await_bot`. The runner handles no other events meanwhile, so fault
    messages and the bots' output, which could reveal a hand, appear only after the last game.
    """

    def __init__(self, match: Match, *, as_json: bool) -> None:
        super().__init__(match.entries, bar=False)
        self._match = match
        self._stream = sys.stderr if as_json else sys.stdout
        self._human_name = next(entry.name for entry in match.entries if entry.is_human)
        self._unannounced = {entry.name for entry in match.entries if entry.is_external}
        self._address_and_token = ("", "")
        self._after_blank_line = True

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        if bot not in self._unannounced:
            return
        self._unannounced.remove(bot)
        if bot == self._human_name:
            self._address_and_token = address, token
        else:
            super()._await_bot(bot, address, token)
        if not self._unannounced:
            play_human_seat(self._match, self._human_name, *self._address_and_token, self)

    def show(self, paragraphs: Sequence[Paragraph]) -> None:
        """Prints the paragraphs, never with two blank lines in a row."""
        for text in wrap_paragraphs(paragraphs):
            if text or not self._after_blank_line:
                print(text, file=self._stream, flush=True)
            self._after_blank_line = not text

    def ask(self, prompt: str) -> str:
        """Prints the prompt and returns the line that is typed. Raises Stopped on Ctrl-C or end of input."""
        print(prompt, end="", file=self._stream, flush=True)
        try:
            # The line is read as bytes, so that a wrong encoding is treated like any other typo.
            line = _read_line() if sys.stdin else b""
        except (KeyboardInterrupt, OSError):
            print(file=self._stream, flush=True)
            raise Stopped from None
        answer = line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff") if line else ""
        if not line or not sys.stdin.isatty():
            print(escape_controls(answer.strip()), file=self._stream, flush=True)
        if not line:
            print_stderr("The input ended before the game did.")
            raise Stopped
        return answer


def _read_line() -> bytes:
    """Returns the next line of standard input, and notices Ctrl-C while it waits."""
    if sys.platform == "win32":
        return sys.stdin.buffer.readline(_MAX_LINE_BYTES)
    # A signal does not end a blocking read if it comes just before it, or goes to another thread.
    while not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
        pass
    # A buffer would take the following lines too, and `select` would then not see them.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
        return stream.readline(_MAX_LINE_BYTES)
