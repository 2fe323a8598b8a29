"""A progress bar for the terminal, which advances with each decision that the bots make."""

from __future__ import annotations

import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from doubloon_common.formatting import format_count


class ProgressBar:
    """Shows the games done, the time left and the rate on standard error, until it is closed.

    `stored` of the `planned` games were played earlier, and `moves_per_game` is an estimate. Set `status` to
    show other text in place of the time left.
    """

    def __init__(self, stored: int, planned: int, moves_per_game: int) -> None:
        self._stored, self._planned, self._estimate = stored, planned, moves_per_game
        self._to_play = planned - stored
        self._decisions = self._games = self._decisions_in_games = 0
        self._start_time = time.monotonic()
        self.status = ""
        columns = BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True, soft_wrap=True, highlight=False)
        self._progress = Progress(
            *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=5
        )
        self._task = self._progress.add_task("starting", total=planned, completed=stored)
        self._progress.start()

    def advance(self, decisions: int) -> None:
        """Adds newly made decisions, and updates the bar."""
        self._decisions += decisions
        # Games differ in length, so the mean of the finished games replaces the first estimate.
        per_game = max(self._decisions_in_games / self._games, 1) if self._games else self._estimate
        done = max(self._games, min(self._decisions / per_game, self._to_play * 0.99))
        seconds = max(time.monotonic() - self._start_time, 1e-3)
        parts = [f"{self._stored + self._games:,} of {format_count(self._planned, 'game')}"]
        if done > 0:
            # The rate comes last, because a narrow terminal cuts off the end of the line.
            parts += (
                self.status or f"{_format_duration(seconds * (self._to_play / done - 1))} left",
                f"{self._decisions / seconds:,.0f} decisions/s",
            )
        self._progress.update(self._task, completed=self._stored + done, description=", ".join(parts))

    def add_games(self, games: int, decisions: int) -> None:
        """Adds finished games, and how many decisions they took. Those must also be passed to `advance`."""
        self._games += games
        self._decisions_in_games += decisions
        self.advance(0)

    def close(self) -> None:
        """Removes the bar from the terminal."""
        self._progress.stop()


def _format_duration(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
