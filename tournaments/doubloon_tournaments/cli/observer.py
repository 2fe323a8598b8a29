"""Tells the person at the terminal how a run is going, on standard error."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from doubloon_server.log import LogEntry
from doubloon_server.progress import (
    BotAwaited,
    BotFaulted,
    BotPrinted,
    DecisionsMade,
    FolderOpened,
    GamesStored,
    GameVerified,
    Notice,
    ProgressEvent,
    RunObserver,
    RunStarted,
)
from doubloon_tournaments.cli.terminal import print_stderr, shell_command

if TYPE_CHECKING:
    from doubloon_tournaments.cli.progress_bar import ProgressBar


class TerminalObserver(RunObserver):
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
        self.bar: ProgressBar | None = None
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
                print_stderr(line)
        if kind is not None and self.folder is not None:
            print_stderr(f"Stopped. The games that were finished are kept in {self.folder}")
            if self._resumable:
                print_stderr(
                    f"To go on: {shell_command('doubloon', 'league', self.folder, *self._resume_flags)}"
                )

    def notify(self, event: ProgressEvent) -> None:
        match event:
            case FolderOpened(folder):
                self.folder = folder
            case Notice(text, is_warning):
                print_stderr(f"Warning: {_hanging(text)}" if is_warning else text)
            case RunStarted():
                self._open_bar(event)
            case DecisionsMade(count) if self.bar:
                self.bar.advance(count)
            case GamesStored(games) if self.bar:
                self.bar.count(len(games), sum(seat.decisions for game in games for seat in game.thinking))
            case GameVerified(moves) if self.bar:
                self.bar.advance(moves)
                self.bar.count(1, moves)
            case BotFaulted(bot, _, fault) if (bot, fault.kind) not in self.faults:
                self._show_fault(event)
            case BotPrinted(bot, entry):
                for line in self._lines.setdefault(bot, MarkedLines(bot)).feed(entry):
                    print_stderr(line)
            case BotAwaited(bot, address, token):
                self._await_bot(bot, address, token)

    def _show_fault(self, event: BotFaulted) -> None:
        fault = event.fault
        self.faults.add((event.bot, fault.kind))
        where = f"game {event.game_id}" + ("" if event.after_the_end else f", move {fault.move}")
        heading = f"Fault: {event.bot}, {fault.kind}, in {where}."
        print_stderr(_hanging(f"{heading}\n{fault.message}") if self._explain_faults else heading)

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        settings = {"DOUBLOON_REFEREE": address, "DOUBLOON_TOKEN": token}
        if os.name == "nt":
            command = "".join(f'$env:{key}="{value}"; ' for key, value in settings.items())
        else:
            command = shell_command(*(f"{key}={value}" for key, value in settings.items())) + " "
        print_stderr(
            f"Waiting for {bot}. Start it with these in its environment, as in:\n  {command}python my_bot.py"
        )

    def _open_bar(self, event: RunStarted) -> None:
        self._close_bar()
        if self._wants_bar:
            from doubloon_tournaments.cli.progress_bar import ProgressBar

            self.bar = ProgressBar(event.stored, event.planned, event.estimated_moves_per_game)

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
