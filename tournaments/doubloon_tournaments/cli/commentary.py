"""Tells the person at the terminal how a run is going, on standard error."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from doubloon_server.log import LogEntry
from doubloon_server.plan import FaultNotice, PlayedGame
from doubloon_tournaments.cli.terminal import complain, typed
from doubloon_tournaments.runner.onlooker import Onlooker

if TYPE_CHECKING:
    from doubloon_tournaments.cli.progress import Bar


class Commentary(Onlooker):
    def __init__(
        self,
        *,
        resumable: bool = False,
        resume_flags: Sequence[object] = (),
        explain_faults: bool = True,
        bar: bool = True,
    ) -> None:
        self.folder: Path | None = None
        self.faults: set[tuple[str, str]] = set()
        """Each bot and kind that has been seen."""
        self.bar: Bar | None = None
        self._resumable, self._explain_faults = resumable, explain_faults
        self._resume_flags = resume_flags
        self._wants_bar = bar and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._lines: dict[str, MarkedLines] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close_bar()
        for lines in self._lines.values():
            for line in lines.finish():
                complain(line)
        if kind is not None and self.folder is not None:
            complain(f"Stopped. The games that were finished are kept in {self.folder}")
            if self._resumable:
                complain(f"To go on: {typed('doubloon', 'league', self.folder, *self._resume_flags)}")

    def opened(self, folder: Path) -> None:
        self.folder = folder

    def told(self, text: str) -> None:
        complain(text)

    def warned(self, text: str) -> None:
        complain(f"Warning: {_hanging(text)}")

    def began(self, stored: int, planned: int, moves_per_game: int) -> None:
        self._close_bar()
        if self._wants_bar:
            from doubloon_tournaments.cli.progress import Bar

            self.bar = Bar(stored, planned, moves_per_game)

    def decided(self, decisions: int) -> None:
        if self.bar:
            self.bar.advance(decisions)

    def stored(self, games: Sequence[PlayedGame]) -> None:
        if self.bar:
            self.bar.count(len(games), sum(seat.decisions for game in games for seat in game.thinking))

    def checked(self, moves: int) -> None:
        if self.bar:
            self.bar.advance(moves)
            self.bar.count(1, moves)

    def faulted(self, bot: str, notice: FaultNotice) -> None:
        fault = notice.fault
        if (bot, fault.kind) in self.faults:
            return
        self.faults.add((bot, fault.kind))
        where = f"game {notice.fixture_id}" + ("" if notice.after_the_end else f", move {fault.move}")
        heading = f"Fault: {bot}, {fault.kind}, in {where}."
        complain(_hanging(f"{heading}\n{fault.message}") if self._explain_faults else heading)

    def printed(self, bot: str, entry: LogEntry) -> None:
        for line in self._lines.setdefault(bot, MarkedLines(bot)).feed(entry):
            complain(line)

    def awaits(self, bot: str, address: str, token: str) -> None:
        settings = {"DOUBLOON_REFEREE": address, "DOUBLOON_TOKEN": token}
        if os.name == "nt":
            command = "".join(f'$env:{key}="{value}"; ' for key, value in settings.items())
        else:
            command = typed(*(f"{key}={value}" for key, value in settings.items())) + " "
        complain(
            f"Waiting for {bot}. Start it with these in its environment, as in:\n  {command}python my_bot.py"
        )

    def _close_bar(self) -> None:
        if self.bar:
            self.bar.close()
            self.bar = None


class MarkedLines:
    """Puts a bot's output together into whole lines, each marked with its game and move."""

    LONGEST = 10_000

    def __init__(self, bot: str = "") -> None:
        self._bot = bot
        self._mark = self._open = ""

    def feed(self, entry: LogEntry) -> list[str]:
        place = "" if entry.game is None else f"game {entry.game}, move {entry.move}"
        words = ", ".join(filter(None, (self._bot, place)))
        mark = f"[{words}] " if words else ""
        lines = self.finish() if mark != self._mark else []
        *whole, self._open = (self._open + entry.text).split("\n")
        self._mark = mark
        lines += [mark + line.removesuffix("\r") for line in whole]
        return lines + self.finish() if len(self._open) > self.LONGEST else lines

    def finish(self) -> list[str]:
        rest, self._open = self._open, ""
        return [self._mark + rest] if rest else []


def _hanging(text: str) -> str:
    first, newline, rest = text.partition("\n")
    return first + newline + textwrap.indent(rest, "    ")
