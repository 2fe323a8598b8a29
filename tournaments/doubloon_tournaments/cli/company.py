"""The commentary of a match with a seat for a remote bot, or for the person at the terminal."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence

from doubloon_rules.telling import Line
from doubloon_tournaments.cli.commentary import Commentary
from doubloon_tournaments.cli.narration import lay_out
from doubloon_tournaments.cli.terminal import complain, plain, typed
from doubloon_tournaments.entries import Entry
from doubloon_tournaments.match import Match
from doubloon_tournaments.workbench.human import take_seat


class Reception(Commentary):
    """A remote bot's parameters are in its environment, which only the person who starts it can set."""

    def __init__(self, entries: Sequence[Entry], *, bar: bool = True) -> None:
        super().__init__(bar=bar)
        self._params = {entry.name: entry.params for entry in entries}

    def awaits(self, bot: str, address: str, token: str) -> None:
        super().awaits(bot, address, token)
        if self._params[bot]:
            value = json.dumps(self._params[bot])
            # In PowerShell's single quotes, only a single quote is special.
            quoted = "'{}'".format(value.replace("'", "''")) if os.name == "nt" else typed(value)
            complain(
                f"For its parameters, also set:\n  {'$env:' * (os.name == 'nt')}DOUBLOON_PARAMS={quoted}"
            )


class Company(Reception):
    """The person plays inside `awaits`. The runner hears nothing meanwhile, so fault messages and bots'
    output, which can give away a hand, wait until the last game is over."""

    def __init__(self, match: Match, *, as_json: bool) -> None:
        super().__init__(match.entries, bar=False)
        self._match = match
        self._screen = sys.stderr if as_json else sys.stdout
        self._person = next(entry.name for entry in match.entries if entry.is_human)
        self._unannounced = {entry.name for entry in match.entries if entry.by_hand}
        self._ticket = ("", "")
        self._blank = True

    def awaits(self, bot: str, address: str, token: str) -> None:
        if bot not in self._unannounced:
            return
        self._unannounced.remove(bot)
        if bot == self._person:
            self._ticket = address, token
        else:
            super().awaits(bot, address, token)
        if not self._unannounced:
            take_seat(self._match, self._person, *self._ticket, self)

    def show(self, lines: Sequence[Line]) -> None:
        for text in lay_out(lines):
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
            raise KeyboardInterrupt from None
        answer = line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff") if line else ""
        if not line or not sys.stdin.isatty():
            print(plain(answer.strip()), file=self._screen, flush=True)
        if not line:
            complain("The input ended before the game did.")
            raise KeyboardInterrupt
        return answer
