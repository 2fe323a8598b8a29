"""The commentary of a match with a seat for a remote bot, or for the person at the terminal."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence

from doubloon_common.stop import Stopped
from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
from doubloon_tournaments.cli.observer import TerminalObserver
from doubloon_tournaments.cli.terminal import escape_controls, print_stderr, shell_command
from doubloon_tournaments.entrant_tools.human import take_seat
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.presentation.narration import Paragraph


class RemoteBotObserver(TerminalObserver):
    """A remote bot's parameters are in its environment, which only the person who starts it can set."""

    def __init__(self, entries: Sequence[Entry], *, bar: bool = True) -> None:
        super().__init__(bar=bar)
        self._params = {entry.name: entry.params for entry in entries}

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        super()._await_bot(bot, address, token)
        if self._params[bot]:
            value = json.dumps(self._params[bot])
            # In PowerShell's single quotes, only a single quote is special.
            quoted = "'{}'".format(value.replace("'", "''")) if os.name == "nt" else shell_command(value)
            print_stderr(
                f"For its parameters, also set:\n  {'$env:' * (os.name == 'nt')}DOUBLOON_PARAMS={quoted}"
            )


class HumanSeatObserver(RemoteBotObserver):
    """The person plays inside `awaits`. The runner hears nothing meanwhile, so fault messages and bots'
    output, which can give away a hand, wait until the last game is over."""

    def __init__(self, match: Match, *, as_json: bool) -> None:
        super().__init__(match.entries, bar=False)
        self._match = match
        self._screen = sys.stderr if as_json else sys.stdout
        self._person = next(entry.name for entry in match.entries if entry.is_human)
        self._unannounced = {entry.name for entry in match.entries if entry.is_external}
        self._start_info = ("", "")
        self._blank = True

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        if bot not in self._unannounced:
            return
        self._unannounced.remove(bot)
        if bot == self._person:
            self._start_info = address, token
        else:
            super()._await_bot(bot, address, token)
        if not self._unannounced:
            take_seat(self._match, self._person, *self._start_info, self)

    def show(self, lines: Sequence[Paragraph]) -> None:
        for text in wrap_paragraphs(lines):
            if text or not self._blank:
                print(text, file=self._screen, flush=True)
            self._blank = not text

    def ask(self, prompt: str) -> str:
        print(prompt, end="", file=self._screen, flush=True)
        try:
            # As bytes, since a wrong encoding is a slip like any other.
            line = sys.stdin.buffer.readline(10_000) if sys.stdin else b""
        except (KeyboardInterrupt, OSError):
            print(file=self._screen, flush=True)
            raise Stopped from None
        answer = line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff") if line else ""
        if not line or not sys.stdin.isatty():
            print(escape_controls(answer.strip()), file=self._screen, flush=True)
        if not line:
            print_stderr("The input ended before the game did.")
            raise Stopped
        return answer
