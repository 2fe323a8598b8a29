"""Checks submissions and plays the ladder.

There is one lane for each core, and a lane holds one sitting or one build at a time. So however much work is
waiting, no bot shares its core.
"""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Self

from doubloon_common.errors import BadInput, MachineFailure
from doubloon_common.stop import Stopped, StopToken
from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest import ladder, submissions
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, log
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.versions import admit_house
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Job, Pool, WorkerEvent
from doubloon_tournaments.runner.pool import TIME_TO_STOP, LocalPool
from doubloon_tournaments.runner.run import TRIES

IDLE_SECONDS = 0.2
RETRY_SECONDS = 20.0


class _GiveWay(Exception):
    """A league stops between two sittings, and is resumed later."""


class _YieldingPool:
    """A pool of one worker that lets more urgent work go first, between two sittings."""

    capacity = 1

    def __init__(self, pool: Pool, gives_way: Callable[[], bool]) -> None:
        self._pool, self._gives_way = pool, gives_way
        self.stop_token = pool.stop_token

    def submit(self, job: Job) -> None:
        if self._gives_way():
            raise _GiveWay
        self._pool.submit(job)

    def next_event(self, timeout: float) -> WorkerEvent | None:
        return self._pool.next_event(timeout)

    def stop(self) -> None:
        self._pool.stop()


class ContestWorker:
    """Works while it is entered. The caller holds the contest's stewardship."""

    def __init__(self, contest: Contest, lanes: int) -> None:
        self._contest, self._sandbox_mode = contest, contest.settings.sandbox
        self._sandbox = choose_sandbox(self._sandbox_mode)
        self._rater, self._random = Rater(), Random()
        self._stopping, self._lock = StopToken(), threading.Lock()
        self._entrants_in_hand: set[int] = set()
        self._leagues_in_hand: set[int] = set()
        self._failures: Counter[int] = Counter()
        self._retry_at: dict[int, float] = {}
        """These two are by submission."""
        self._ladder_retry_at = 0.0
        # With a lane to spare, a flood of submissions does not stop the ladder.
        self._threads = [
            threading.Thread(target=self._work, args=(lane == 1,), daemon=True) for lane in range(lanes)
        ]

    def __enter__(self) -> Self:
        if self._sandbox.warning:
            log.warning("%s", self._sandbox.warning)
        remove_tree(self._contest.scratch)
        with self._contest.database() as database:
            if not self._contest.is_pinned(database):
                with LocalPool(len(self._threads), RunObserver()) as pool:
                    admit_house(database, self._contest.settings.house, self._admitter(), pool)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        # A build is not waited for. It dies with this process, and is begun again.
        deadline = time.monotonic() + TIME_TO_STOP
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    @property
    def is_working(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def finish(self) -> None:
        """Does what is left after the deadline, in this thread. The first failure stops it."""
        remove_tree(self._contest.scratch)
        with self._contest.database() as database, LocalPool(1, RunObserver()) as pool:
            for number, _ in submissions.waiting(database):
                self._give_verdict(database, number, pool)
            for league in ladder.unfinished(database):
                ladder.play(self._contest, database, league, self._sandbox_mode, pool)
            self._rater.refit(database, self._contest.settings.anchor)

    def _admitter(self) -> Admitter:
        settings = self._contest.settings
        return Admitter(settings.setup, settings.conditions.limits, self._contest.bot_store, self._sandbox)

    def _work(self, ladder_first: bool) -> None:
        while not self._stopping.is_set():
            try:
                with (
                    self._contest.database() as database,
                    LocalPool(1, RunObserver(), self._stopping) as pool,
                ):
                    while not self._stopping.is_set():
                        self._take_turn(database, pool, ladder_first)
            except Stopped:
                return
            except Exception as error:
                expected = isinstance(error, BadInput | MachineFailure | OSError)
                log.error("The work is kept, and will be tried again. %s", error, exc_info=not expected)
                self._stopping.wait(RETRY_SECONDS / 10)

    def _take_turn(self, database: ContestDatabase, pool: Pool, ladder_first: bool) -> None:
        self._rater.refit(database, self._contest.settings.anchor)
        if ladder_first:
            busy = self._play(database, pool, lambda: False) or self._check(database, pool)
        else:
            busy = self._check(database, pool) or self._play(
                database, pool, lambda: bool(self._next_check(database))
            )
        if not busy:
            # However many lanes are idle, together they look for work at about the same rate.
            self._stopping.wait(IDLE_SECONDS * self._random.uniform(0.5, len(self._threads)))

    def _next_check(self, database: ContestDatabase) -> tuple[int, int] | None:
        """One of an entrant's at a time, so that nobody fills every lane."""
        for number, entrant in submissions.waiting(database):
            if entrant not in self._entrants_in_hand and self._retry_at.get(number, 0) <= time.monotonic():
                return number, entrant
        return None

    def _check(self, database: ContestDatabase, pool: Pool) -> bool:
        with self._lock:
            if (found := self._next_check(database)) is None:
                return False
            number, entrant = found
            self._entrants_in_hand.add(entrant)
        try:
            self._give_verdict(database, number, pool)
        except Exception:
            self._failures[number] += 1
            self._retry_at[number] = time.monotonic() + RETRY_SECONDS
            if self._failures[number] >= TRIES:
                submissions.give_up(database, number)
            raise
        finally:
            self._entrants_in_hand.remove(entrant)
        return True

    def _give_verdict(self, database: ContestDatabase, number: int, pool: Pool) -> None:
        verdict = submissions.check(self._contest, database, number, self._admitter(), pool)
        # The signal that stops the server may have ended a build too.
        if not self._stopping.is_set():
            submissions.give_verdict(self._contest, database, number, verdict)
            log.info("Submission %d, from %r: %s.", number, verdict.bot, verdict.status)

    def _play(self, database: ContestDatabase, pool: Pool, gives_way: Callable[[], bool]) -> bool:
        if time.monotonic() < self._ladder_retry_at:
            return False
        with self._lock:
            idle = (league for league in ladder.unfinished(database) if league not in self._leagues_in_hand)
            league = next(idle, None) or ladder.open_next(self._contest, database, self._random)
            if league is None:
                return False
            self._leagues_in_hand.add(league)
        try:
            lane = _YieldingPool(pool, gives_way)
            ladder.play(self._contest, database, league, self._sandbox_mode, lane)
            log.info("Ladder league %d is published.", league)
        except _GiveWay:
            pass
        except Exception:
            log.error("Ladder league %d has stopped.", league)
            self._ladder_retry_at = time.monotonic() + RETRY_SECONDS
            raise
        finally:
            self._leagues_in_hand.remove(league)
        return True
