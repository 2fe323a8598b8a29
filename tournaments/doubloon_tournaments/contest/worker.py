"""The contest worker, which checks submissions and plays the ladder.

It has one thread for each core, and a thread runs one sitting or one build at a time. So however much work is
waiting, no bot shares its core.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable
from math import inf
from random import Random
from threading import Lock, Thread
from typing import Self

from doubloon_common.stop import Stopped, StopToken
from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest import ladder, submissions
from doubloon_tournaments.contest.check_queue import CheckQueue
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, log, log_failure
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.versions import admit_house_bots
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Job, Pool, WorkerEvent
from doubloon_tournaments.runner.pool import STOP_TIMEOUT, LocalPool
from doubloon_tournaments.runner.run import MAX_ATTEMPTS

IDLE_SECONDS = 0.2
RETRY_SECONDS = 20.0


class _Preempted(Exception):
    """Pauses a league between two sittings, so that a check can run. The league is resumed later."""


class _PreemptiblePool:
    """Wraps a pool of one worker, and raises _Preempted before a sitting if more urgent work is waiting."""

    capacity = 1

    def __init__(self, pool: Pool, should_yield: Callable[[], bool]) -> None:
        self._pool, self._should_yield = pool, should_yield
        self.stop_token = pool.stop_token

    def submit(self, job: Job) -> None:
        if self._should_yield():
            raise _Preempted
        self._pool.submit(job)

    def next_event(self, timeout: float) -> WorkerEvent | None:
        return self._pool.next_event(timeout)

    def stop(self) -> None:
        self._pool.stop()


class ContestWorker:
    """Runs its threads for the length of a `with` block. The caller must hold `Contest.worker_lock`."""

    def __init__(self, contest: Contest, threads: int) -> None:
        self._contest, self._sandbox_mode = contest, contest.settings.sandbox
        self._sandbox = choose_sandbox(self._sandbox_mode)
        self._rater, self._random = Rater(), Random()
        self._stop, self._lock = StopToken(), Lock()
        self._queue = CheckQueue()
        self._leagues_being_played: set[int] = set()
        self._check_failures: Counter[int] = Counter()
        """How often the machine has failed to check each submission."""
        self._ladder_retry_at = 0.0
        # The second thread, if there is one, plays a whole league before each check. So a flood of
        # submissions cannot stop the ladder, and one long build cannot stop the checks.
        self._threads = [Thread(target=self._work, args=(n == 1,), daemon=True) for n in range(threads)]

    def __enter__(self) -> Self:
        if self._sandbox.warning:
            log.warning("%s", self._sandbox.warning)
        remove_tree(self._contest.scratch)
        with self._contest.database() as database:
            if not self._contest.finalists_are_fixed(database):
                with LocalPool(len(self._threads), RunObserver()) as pool:
                    admit_house_bots(database, self._contest.settings.house, self._admitter(), pool)
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        # This does not wait for a build. The build dies with this process, and the next server restarts it.
        deadline = time.monotonic() + STOP_TIMEOUT
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    @property
    def is_working(self) -> bool:
        """Whether every thread is still alive."""
        return all(thread.is_alive() for thread in self._threads)

    def finish(self) -> None:
        """Does the work left after the deadline, in the calling thread. Raises on the first failure."""
        remove_tree(self._contest.scratch)
        with self._contest.database() as database, LocalPool(1, RunObserver()) as pool:
            for number, _ in submissions.waiting(database):
                self._check_and_record(database, number, pool)
            for league in ladder.unfinished(database):
                ladder.play(self._contest, database, league, self._sandbox_mode, pool)
            self._rater.refit(database, self._contest.settings.anchor)

    def _admitter(self) -> Admitter:
        settings = self._contest.settings
        return Admitter(settings.setup, settings.conditions.limits, self._contest.bot_store, self._sandbox)

    def _work(self, ladder_first: bool) -> None:
        while not self._stop.is_set():
            try:
                with self._contest.database() as database, LocalPool(1, RunObserver(), self._stop) as pool:
                    while not self._stop.is_set():
                        self._do_next_task(database, pool, ladder_first)
            except Stopped:
                return
            except Exception as error:
                log_failure("A task failed, and will resume where it stopped.", error)
                self._stop.wait(RETRY_SECONDS / 10)

    def _do_next_task(self, database: ContestDatabase, pool: Pool, ladder_first: bool) -> None:
        with self._contest.failures.watch("ratings"):
            self._rater.refit(database, self._contest.settings.anchor)
        if ladder_first:
            busy = self._play(database, pool, preemptible=False)
            busy = self._check(database, pool) or busy
        else:
            busy = self._check(database, pool) or self._play(database, pool, preemptible=True)
        if not busy:
            # The wait grows with the number of threads, so that together they poll at about the same rate.
            self._stop.wait(IDLE_SECONDS * self._random.uniform(0.5, len(self._threads)))

    def _has_due_check(self, database: ContestDatabase) -> bool:
        with self._lock:
            return self._queue.has_due(submissions.waiting(database))

    def _check(self, database: ContestDatabase, pool: Pool) -> bool:
        with self._lock:
            # After the deadline the ladder needs no turn, and the finals are waiting.
            found = self._queue.take(submissions.waiting(database), delays=self._contest.is_open(database))
        if found is None:
            return False
        number, entrant = found
        try:
            with self._contest.failures.watch("check"):
                self._check_and_record(database, number, pool)
        except Exception:
            self._check_failures[number] += 1
            with self._lock:
                self._queue.postpone(number, RETRY_SECONDS)
            if self._check_failures[number] >= MAX_ATTEMPTS:
                submissions.mark_unchecked(database, number)
            raise
        finally:
            with self._lock:
                self._queue.release(entrant)
        return True

    def _check_and_record(self, database: ContestDatabase, number: int, pool: Pool) -> None:
        verdict = submissions.check(self._contest, database, number, self._admitter(), pool)
        # The signal that stops the server may also have killed a build, which would make the verdict wrong.
        if not self._stop.is_set():
            submissions.record_verdict(self._contest, database, number, verdict)
            log.info("Submission %d, from %r: %s.", number, verdict.bot, verdict.status)

    def _play(self, database: ContestDatabase, pool: Pool, *, preemptible: bool) -> bool:
        if time.monotonic() < self._ladder_retry_at:
            return False
        with self._lock, self._contest.failures.watch("schedule"):
            idle = (each for each in ladder.unfinished(database) if each not in self._leagues_being_played)
            league = next(idle, None) or ladder.open_next(self._contest, database, self._random)
            if league is None:
                return False
            self._leagues_being_played.add(league)
        try:
            pool = _PreemptiblePool(pool, lambda: preemptible and self._has_due_check(database))
            with self._contest.failures.watch("league", league, seconds=inf, expected=_Preempted):
                ladder.play(self._contest, database, league, self._sandbox_mode, pool)
            log.info("Ladder league %d is published.", league)
        except _Preempted:
            pass
        except Exception:
            log.error("Ladder league %d has stopped.", league)
            self._ladder_retry_at = time.monotonic() + RETRY_SECONDS
            raise
        finally:
            self._leagues_being_played.remove(league)
        return True
