"""Decides how many games a sitting opens at once, from what each bot has needed so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from doubloon_server.driver_group import DriverGroup
from doubloon_server.sitting_spec import Pace, Sitting

TARGET_WAVE_SECONDS = 20.0
MAX_WAVE_GROWTH = 128
MAX_MOVES_PER_WAVE = 400_000
# After each restart the bot is sent every open game's earlier requests again, so waves are kept small.
MAX_WAVE_AFTER_RESTART = 16


class WaveSizer:
    """Counts the games of the wave that is being opened, and learns each bot's pace from its result."""

    def __init__(self, sitting: Sitting) -> None:
        setup = sitting.setup
        moves_per_game = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        self._max_size = min(sitting.max_wave_size, MAX_MOVES_PER_WAVE // moves_per_game)
        unknown = Pace(TARGET_WAVE_SECONDS / ((sitting.first_wave + 0.5) * setup.seats), sitting.first_wave)
        self.paces = {spec.name: spec.pace or unknown for spec in sitting.specs}
        """The pace of each bot by name. All the processes of a bot share it."""
        for spec in sitting.specs:
            if spec.on_probation:
                self.paces[spec.name] = replace(self.paces[spec.name], max_games=1)
        self._games: Counter[str] = Counter()
        self._size, self._seconds = 0, 0.0

    def has_room(self, table: Sequence[DriverGroup]) -> bool:
        """Returns whether a game among these bots fits in the wave. The first game always does."""
        # A bot that could not start only forfeits, which takes no time.
        names = [group.spec.name for group in table if not group.failed_to_start]
        return self._size == 0 or (
            self._size < self._max_size
            and self._seconds + self._seconds_for(names) <= TARGET_WAVE_SECONDS
            and all(self._games[name] < self.paces[name].max_games for name in names)
        )

    def add(self, table: Sequence[DriverGroup]) -> None:
        """Counts a game among these bots."""
        names = [group.spec.name for group in table if not group.failed_to_start]
        self._size += 1
        self._seconds += self._seconds_for(names)
        self._games.update(set(names))

    def finish(self, groups: Sequence[DriverGroup], seconds: Mapping[str, float]) -> None:
        """Ends the wave, in which the sitting spent this many `seconds` on each bot."""
        for group in groups:
            name = group.spec.name
            # A bot that could not start has shown nothing of its speed.
            if (games := self._games[name]) and group.open_games and not group.failed_to_start:
                max_games = max(games * MAX_WAVE_GROWTH, self.paces[name].max_games)
                self.paces[name] = Pace(seconds.get(name, 0) / games, max_games)
        for name in {group.spec.name for group in groups if group.has_restarted}:
            self.paces[name] = replace(self.paces[name], max_games=MAX_WAVE_AFTER_RESTART)
        self._games.clear()
        self._size, self._seconds = 0, 0.0

    def _seconds_for(self, names: Sequence[str]) -> float:
        return sum(self.paces[name].seconds_per_game for name in set(names))
