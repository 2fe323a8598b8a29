"""Finds each sitting a worker, and another if that one leaves or fails."""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from doubloon_common.errors import MachineFailure
from doubloon_server.progress import DecisionsMade, RunObserver
from doubloon_tournaments.cluster.bot_bundles import BotBundles
from doubloon_tournaments.cluster.messages import FrozenBot, RunSettings, SittingRequest, with_launchers
from doubloon_tournaments.cluster.remote_worker import RemoteWorker, WorkerLeft, new_key
from doubloon_tournaments.cluster.worker_set import WorkerSet
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, JobProgress, WorkerEvent
from doubloon_tournaments.runner.run import TRIES

DEPARTURES_FOR_A_TRY = 10
"""Workers come and go through no sitting's fault. But one that brings down every machine must end."""


@dataclass(eq=False)
class _Assignment:
    """A job, from the runner's asking to its last news."""

    job: Job
    bots: tuple[FrozenBot | None, ...]
    failed_on: set[RemoteWorker] = field(default_factory=set)
    departures: int = 0
    decisions: int = 0
    """That have been reported from the worker that now has it."""

    def suits(self, worker: RemoteWorker) -> bool:
        hashes = (bot.hash for bot in self.bots if bot)
        return worker not in self.failed_on and worker.unfit_for.isdisjoint(hashes)


class Dispatch:
    def __init__(
        self,
        worker_set: WorkerSet,
        settings: RunSettings,
        bundles: BotBundles,
        tell: Callable[[WorkerEvent | Job], None],
        observer: RunObserver,
    ) -> None:
        """`tell` is given the news, and any job that no worker can hold."""
        self._worker_set, self._settings, self._bundles = worker_set, settings, bundles
        self._tell, self._observer = tell, observer
        self._under_way: dict[_Assignment, asyncio.Task[None]] = {}
        self._playing: dict[str, _Assignment] = {}
        self._stopping = False

    def begin(self, job: Job, tasks: asyncio.TaskGroup) -> None:
        assignment = _Assignment(job, tuple(map(self._bundles.label, job.sitting.specs)))
        self._under_way[assignment] = tasks.create_task(self._see_through(assignment))

    def stop(self, tasks: asyncio.TaskGroup) -> None:
        self._stopping = True
        for assignment in self._under_way.keys() - self._playing.values():
            self._under_way.pop(assignment).cancel()
            self._tell(JobFailed(assignment.job.id, "It was stopped before it began."))
        for worker in self._worker_set.present:
            if worker.busy:
                tasks.create_task(worker.call_off())

    def hear(self, event: tuple[float, tuple[str, bytes]]) -> None:
        """News from another runner's sitting, or from a worker that has been given up on, is dropped."""
        _, (key, news) = event
        if key in self._playing:
            self._pass_on(self._playing[key], pickle.loads(news))

    def _pass_on(self, assignment: _Assignment, news: Sequence[WorkerEvent]) -> None:
        for item in news:
            if isinstance(item, JobProgress) and isinstance(item.event, DecisionsMade):
                assignment.decisions += item.event.count
            self._tell(item)

    async def _see_through(self, assignment: _Assignment) -> None:
        self._tell(await self._outcome(assignment))
        del self._under_way[assignment]

    async def _outcome(self, assignment: _Assignment) -> JobDone | JobFailed | Job:
        job = assignment.job
        while not self._stopping:
            if assignment.departures == DEPARTURES_FOR_A_TRY:
                return JobFailed(job.id, f"{assignment.departures} workers in a row left while they held it.")
            worker = (
                await self._worker_set.engage(assignment.suits) if len(assignment.failed_on) < TRIES else None
            )
            if worker is None:
                return job
            try:
                ready = await self._get_ready(worker, assignment)
                if ready and (done := await self._hold(worker, assignment)):
                    return done
            except WorkerLeft:
                assignment.departures += 1
            finally:
                self._worker_set.release(worker)
            self._pass_on(assignment, [JobProgress(job.id, DecisionsMade(-assignment.decisions))])
        return JobFailed(job.id, "It was stopped.")

    async def _get_ready(self, worker: RemoteWorker, assignment: _Assignment) -> bool:
        for bot in filter(None, assignment.bots):
            try:
                await worker.get_ready(bot, self._bundles)
            except MachineFailure as failure:
                self._observer.warn(
                    f"The worker {worker.name} cannot run {self._bundles.names[bot.hash]}, which runs here. "
                    f"That is not held against the bot, and it plays elsewhere.\n{failure}"
                )
            if not assignment.suits(worker):
                return False
        return True

    async def _hold(self, worker: RemoteWorker, assignment: _Assignment) -> JobDone | None:
        key, bots = new_key(), assignment.bots
        order = SittingRequest(key, self._settings, with_launchers(assignment.job, [None] * len(bots)), bots)
        self._playing[key] = assignment
        try:
            *news, done = await worker.hold(order)
        except MachineFailure as failure:
            assignment.failed_on.add(worker)
            self._blame(worker, failure)
            return None
        finally:
            del self._playing[key]
        assert isinstance(done, JobDone)
        worker.failures_in_a_row = 0
        self._pass_on(assignment, news)
        return replace(done, worker=worker.name)

    def _blame(self, worker: RemoteWorker, failure: MachineFailure) -> None:
        self._observer.warn(f"A sitting failed on the worker {worker.name}, and is held elsewhere. {failure}")
        worker.failures_in_a_row += 1
        if worker.in_service and worker.failures_in_a_row >= TRIES:
            self._worker_set.refuse(
                worker, f"{TRIES} sittings in a row failed there. Mend it, and start it again."
            )
