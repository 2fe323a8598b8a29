"""Reports a run's progress on standard error."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from doubloon_server import progress
from doubloon_server.log import LogEntry
from doubloon_tournaments.cli.terminal import print_stderr, shell_command

if TYPE_CHECKING:
    from doubloon_tournaments.cli.progress_bar import ProgressBar


class TerminalObserver(progress.RunObserver):
    """Shows a progress bar, warnings, faults and the bots' output.

    Use it as a context manager, so that the bar is closed and an interrupted run says where its games are.
    For a league, pass `resume_flags`: the flags, if any, that `doubloon league` needs to resume it. With
    `explain_faults`, a fault is shown with its message.
    """

    def __init__(
        self, *, resume_flags: Sequence[object] | None = None, explain_faults: bool = True, bar: bool = True
    ) -> None:
        self.folder: Path | None = None
        self.faults: set[tuple[str, str]] = set()
        """The pairs of bot name and fault kind that have occurred. Only the first fault of each is shown."""
        self.bar: ProgressBar | None = None
        self._resume_flags, self._explain_faults = resume_flags, explain_faults
        self._wants_bar = bar and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._prefixers: dict[str, LinePrefixer] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close_bar()
        for prefixer in self._prefixers.values():
            for line in prefixer.finish():
                print_stderr(line)
        if kind is not None and self.folder is not None:
            print_stderr(f"Stopped. The games that were finished are kept in {self.folder}")
            if self._resume_flags is not None:
                command = shell_command("doubloon", "league", self.folder, *self._resume_flags)
                print_stderr(f"To resume: {command}")

    def notify(self, event: progress.ProgressEvent) -> None:
        match event:
            case progress.FolderOpened(folder):
                self.folder = folder
            case progress.Notice(text, is_warning):
                print_stderr(f"Warning: {_hanging_indent(text)}" if is_warning else text)
            case progress.RunStarted():
                self._open_bar(event)
            case progress.DecisionsMade(count) if self.bar:
                self.bar.advance(count)
            case progress.GamesStored(games) if self.bar:
                decisions = sum(seat.decisions for game in games for seat in game.thinking)
                self.bar.add_games(len(games), decisions)
            case progress.GameVerified(moves) if self.bar:
                self.bar.advance(moves)
                self.bar.add_games(1, moves)
            case progress.BotFaulted(bot, _, fault) if (bot, fault.kind) not in self.faults:
                self._show_fault(event)
            case progress.BotPrinted(bot, entry):
                for line in self._prefixers.setdefault(bot, LinePrefixer(bot)).feed(entry):
                    print_stderr(line)
            case progress.BotAwaited(bot, address, token):
                self._await_bot(bot, address, token)

    def _show_fault(self, event: progress.BotFaulted) -> None:
        fault = event.fault
        self.faults.add((event.bot, fault.kind))
        where = f"game {event.game_id}" + ("" if event.after_game_over else f", move {fault.move}")
        heading = f"Fault: {event.bot}, {fault.kind}, in {where}."
        print_stderr(_hanging_indent(f"{heading}\n{fault.message}") if self._explain_faults else heading)

    def _await_bot(self, bot: str, address: str, token: str) -> None:
        variables = {"DOUBLOON_REFEREE": address, "DOUBLOON_TOKEN": token}
        if os.name == "nt":
            command = "".join(f'$env:{key}="{value}"; ' for key, value in variables.items())
        else:
            command = shell_command(*(f"{key}={value}" for key, value in variables.items())) + " "
        print_stderr(f"Waiting for {bot}. Start it with these variables, as in:\n  {command}python my_bot.py")

    def _open_bar(self, event: progress.RunStarted) -> None:
        self._close_bar()
        if self._wants_bar:
            from doubloon_tournaments.cli.progress_bar import ProgressBar

            self.bar = ProgressBar(event.stored, event.planned, event.estimated_moves_per_game)

    def _close_bar(self) -> None:
        if self.bar:
            self.bar.close()
            self.bar = None


class LinePrefixer:
    """Joins the pieces of a bot's output into whole lines, each prefixed with its game and move."""

    MAX_LINE_LENGTH = 10_000

    def __init__(self, bot: str = "") -> None:
        self._bot = bot
        self._prefix = self._partial_line = ""

    def feed(self, entry: LogEntry) -> list[str]:
        """Adds a piece of output, and returns the lines that it completes."""
        place = "" if entry.game is None else f"game {entry.game}, move {entry.move}"
        label = ", ".join(filter(None, (self._bot, place)))
        prefix = f"[{label}] " if label else ""
        lines = self.finish() if prefix != self._prefix else []
        *complete, self._partial_line = (self._partial_line + entry.text).split("\n")
        self._prefix = prefix
        lines += [prefix + line.removesuffix("\r") for line in complete]
        return lines + self.finish() if len(self._partial_line) > self.MAX_LINE_LENGTH else lines

    def finish(self) -> list[str]:
        """Returns the unfinished last line, if there is one, and forgets it."""
        rest, self._partial_line = self._partial_line, ""
        return [self._prefix + rest] if rest else []


def _hanging_indent(text: str) -> str:
    first, newline, rest = text.partition("\n")
    return first + newline + textwrap.indent(rest, "    ")
