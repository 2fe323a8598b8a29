"""A progress bar that moves with the decisions made. It needs a terminal."""

from __future__ import annotations

import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from doubloon_common.formatting import counted


class ProgressBar:
    def __init__(self, stored: int, planned: int, moves_per_game: int) -> None:
        self._stored, self._planned, self._guess = stored, planned, moves_per_game
        self._to_play = planned - stored
        self._decisions = self._games = self._decisions_in_games = 0
        self._began = time.monotonic()
        self.remark = ""
        columns = BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True, soft_wrap=True, highlight=False)
        self._progress = Progress(
            *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=5
        )
        self._task = self._progress.add_task("starting", total=planned, completed=stored)
        self._progress.start()

    def advance(self, decisions: int) -> None:
        self._decisions += decisions
        # Games differ in length, so the guess gives way to the mean of those that are stored.
        per_game = max(self._decisions_in_games / self._games, 1) if self._games else self._guess
        done = max(self._games, min(self._decisions / per_game, self._to_play * 0.99))
        seconds = max(time.monotonic() - self._began, 1e-3)
        parts = [f"{self._stored + self._games:,} of {counted(self._planned, 'game')}"]
        if done > 0:
            # The rate comes last, where a narrow terminal cuts the line.
            parts += (
                self.remark or f"{_clock(seconds * (self._to_play / done - 1))} left",
                f"{self._decisions / seconds:,.0f} decisions/s",
            )
        self._progress.update(self._task, completed=self._stored + done, description=", ".join(parts))

    def count(self, games: int, decisions: int) -> None:
        """These games are done. Their decisions have been, or will be, given to `advance`."""
        self._games += games
        self._decisions_in_games += decisions
        self.advance(0)

    def close(self) -> None:
        self._progress.stop()


def _clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
