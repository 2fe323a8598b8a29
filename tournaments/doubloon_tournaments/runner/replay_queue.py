"""Groups the games that must be played again into as few sittings as possible."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterable
from itertools import islice

from doubloon_tournaments.runner.queue import MayPlay, Offer
from doubloon_tournaments.schedule import Schedule


class ReplayQueue:
    """Games that wait to be played again, by their index in the schedule.

    An offer has games of one of GameQueue's lanes, since those have the same bots and different deals.
    """

    def __init__(self, schedule: Schedule, max_offer_size: int) -> None:
        self._lanes, self._max_offer_size = len(schedule.tables) * schedule.block_size, max_offer_size
        self._waiting: dict[int, set[int]] = {}
        self._since = math.inf

    @property
    def seconds_waited(self) -> float:
        """How long the queue has had games without a break. It is negative if there are none."""
        return time.monotonic() - self._since

    def add(self, games: Iterable[int]) -> None:
        """Queues these games."""
        for game in games:
            self._waiting.setdefault(game % self._lanes, set()).add(game)
            self._since = min(self._since, time.monotonic())

    def take(self, may_play: MayPlay, jobs: int = 1) -> Offer | None:
        """Removes and returns an offer, or returns None if no lane's first game may be played now."""
        for lane, waiting in self._waiting.items():
            if may_play(min(waiting)):
                games = list(islice(sorted(waiting), self._max_offer_size))
                waiting.difference_update(games)
                if not waiting:
                    del self._waiting[lane]
                if not self._waiting:
                    self._since = math.inf
                return games
        return None

    def finish(self, offer: Offer, played: Collection[int]) -> None:
        """Returns to the queue those of an offer's games that its sitting did not play."""
        self.add(set(offer).difference(played))
