"""Assigns each job to a worker, and to another one if that worker leaves or fails."""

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
from doubloon_tournaments.runner.run import MAX_ATTEMPTS

MAX_DEPARTURES = 10
"""How many workers may leave during one job before it fails. It may be the job that crashes them."""


@dataclass(eq=False)
class _Assignment:
    """The state of one job, from its submission to its last event."""

    job: Job
    bots: tuple[FrozenBot | None, ...]
    failed_on: set[RemoteWorker] = field(default_factory=set)
    departures: int = 0
    decisions: int = 0
    """How many decisions its current worker has reported."""

    def can_run_on(self, worker: RemoteWorker) -> bool:
        """Returns whether the worker has failed neither this job nor any of its bots."""
        hashes = (bot.hash for bot in self.bots if bot)
        return worker not in self.failed_on and worker.failed_bots.isdisjoint(hashes)


class JobDispatcher:
    """Runs jobs on the cluster's workers."""

    def __init__(
        self,
        worker_set: WorkerSet,
        settings: RunSettings,
        bundles: BotBundles,
        emit: Callable[[WorkerEvent | Job], None],
        observer: RunObserver,
    ) -> None:
        """`emit` receives every event of every job, and any job that no worker can run."""
        self._workers, self._settings, self._bundles = worker_set, settings, bundles
        self._emit, self._observer = emit, observer
        self._tasks: dict[_Assignment, asyncio.Task[None]] = {}
        self._playing: dict[str, _Assignment] = {}
        self._stopping = False

    def begin(self, job: Job, tasks: asyncio.TaskGroup) -> None:
        """Starts a task that runs the job on the first suitable worker."""
        assignment = _Assignment(job, tuple(map(self._bundles.reference, job.sitting.specs)))
        self._tasks[assignment] = tasks.create_task(self._run_job(assignment))

    def stop(self, tasks: asyncio.TaskGroup) -> None:
        """Cancels the waiting jobs, and asks the running ones to end and report their finished games."""
        self._stopping = True
        for assignment in self._tasks.keys() - self._playing.values():
            self._tasks.pop(assignment).cancel()
            self._emit(JobFailed(assignment.job.id, "It was stopped before it began."))
        for worker in self._workers.present:
            if worker.busy:
                tasks.create_task(worker.cancel_sittings())

    def on_worker_event(self, event: tuple[float, tuple[str, bytes]]) -> None:
        """Forwards a worker's progress, unless it is for another runner or for a job that has been moved."""
        _, (key, events) = event
        if key in self._playing:
            self._forward(self._playing[key], pickle.loads(events))

    def _forward(self, assignment: _Assignment, events: Sequence[WorkerEvent]) -> None:
        for item in events:
            if isinstance(item, JobProgress) and isinstance(item.event, DecisionsMade):
                assignment.decisions += item.event.count
            self._emit(item)

    async def _run_job(self, assignment: _Assignment) -> None:
        self._emit(await self._outcome(assignment))
        del self._tasks[assignment]

    async def _outcome(self, assignment: _Assignment) -> JobDone | JobFailed | Job:
        """Returns the job's last event, or the job itself if no worker can run it."""
        job = assignment.job
        while not self._stopping:
            if assignment.departures == MAX_DEPARTURES:
                return JobFailed(job.id, f"{assignment.departures} workers in a row left while they ran it.")
            worker = (
                await self._workers.acquire(assignment.can_run_on)
                if len(assignment.failed_on) < MAX_ATTEMPTS
                else None
            )
            if worker is None:
                return job
            try:
                ready = await self._prepare_bots(worker, assignment)
                if ready and (done := await self._run_on(worker, assignment)):
                    return done
            except WorkerLeft:
                assignment.departures += 1
            finally:
                self._workers.release(worker)
            self._forward(assignment, [JobProgress(job.id, DecisionsMade(-assignment.decisions))])
        return JobFailed(job.id, "It was stopped.")

    async def _prepare_bots(self, worker: RemoteWorker, assignment: _Assignment) -> bool:
        for bot in filter(None, assignment.bots):
            try:
                await worker.prepare_bot(bot, self._bundles)
            except MachineFailure as failure:
                self._observer.warn(
                    f"The worker {worker.name} cannot run {self._bundles.names[bot.hash]}, "
                    "although this machine can. "
                    f"The bot is not blamed, and plays on another machine.\n{failure}"
                )
            if not assignment.can_run_on(worker):
                return False
        return True

    async def _run_on(self, worker: RemoteWorker, assignment: _Assignment) -> JobDone | None:
        key, bots = new_key(), assignment.bots
        request = SittingRequest(
            key, self._settings, with_launchers(assignment.job, [None] * len(bots)), bots
        )
        self._playing[key] = assignment
        try:
            *events, done = await worker.run_sitting(request)
        except MachineFailure as failure:
            assignment.failed_on.add(worker)
            self._record_failure(worker, failure)
            return None
        finally:
            del self._playing[key]
        assert isinstance(done, JobDone)
        worker.failures_in_a_row = 0
        self._forward(assignment, events)
        return replace(done, worker=worker.name)

    def _record_failure(self, worker: RemoteWorker, failure: MachineFailure) -> None:
        self._observer.warn(
            f"A sitting failed on the worker {worker.name}, and is run again elsewhere. {failure}"
        )
        worker.failures_in_a_row += 1
        if worker.accepted and worker.failures_in_a_row >= MAX_ATTEMPTS:
            self._workers.refuse(
                worker, f"{MAX_ATTEMPTS} sittings in a row failed there. Fix it, and start it again."
            )
