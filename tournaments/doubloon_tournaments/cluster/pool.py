"""A pool that runs sittings on a cluster. To the runner it looks like a local pool."""

from __future__ import annotations

import secrets
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from doubloon_common.errors import MachineFailure
from doubloon_common.formatting import format_seconds
from doubloon_server.progress import Notice, RunObserver
from doubloon_tournaments.cluster.bot_bundles import BotBundles
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.messages import RunSettings
from doubloon_tournaments.cluster.network import CONNECT_RETRY_SECONDS, no_scheduler_message, probe_scheduler
from doubloon_tournaments.cluster.scheduler_connection import SchedulerConnection
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, Pool, WorkerEvent
from doubloon_tournaments.store import Store

_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Cluster:
    """A cluster that a league can be sent to."""

    folder: ClusterFolder
    wait_seconds: float
    """Seconds to wait for the scheduler at the start, and whenever there is no worker."""

    @contextmanager
    def pool(self, store: Store, local_pool: Pool, observer: RunObserver) -> Iterator[ClusterPool]:
        """Connects to the scheduler, and yields a pool for a league whose bots are built on this machine.

        `local_pool` runs the sittings that no worker can run.
        """
        self._await_scheduler(observer)
        competition, run_id = store.competition, secrets.token_hex(8)
        settings = RunSettings(run_id, competition.setup, competition.limits, competition.settings["sandbox"])
        with (
            tempfile.TemporaryDirectory(prefix="doubloon-", ignore_cleanup_errors=True) as scratch,
            closing(
                SchedulerConnection(self.folder, settings, BotBundles(store, Path(scratch)))
            ) as connection,
        ):
            pool = ClusterPool(self, connection, local_pool, observer)
            # The runner splits a short league into sittings by the capacity that it finds at the start.
            while not connection.capacity:
                pool.next_event(_POLL_SECONDS)
            yield pool

    def _await_scheduler(self, observer: RunObserver) -> None:
        deadline, reported = time.monotonic() + self.wait_seconds, False
        while True:
            try:
                probe_scheduler(self.folder)
                return
            except OSError as error:
                problem = no_scheduler_message(self.folder, error)
            if time.monotonic() > deadline:
                raise MachineFailure(f"{problem} Start it with: {self.folder.command('scheduler')}")
            if not reported:
                observer.info(f"{problem} Waiting up to {format_seconds(self.wait_seconds)}.")
            reported = True
            time.sleep(min(CONNECT_RETRY_SECONDS, self.wait_seconds))


class ClusterPool:
    """Sends jobs to the cluster, and runs on this machine those that come back."""

    def __init__(
        self, cluster: Cluster, connection: SchedulerConnection, local_pool: Pool, observer: RunObserver
    ) -> None:
        self._cluster, self._connection = cluster, connection
        self._local_pool, self._observer = local_pool, observer
        self.stop_token = local_pool.stop_token
        self._returned: deque[Job] = deque()
        """Jobs that no worker can run. They wait for a core of this machine."""
        self._local_jobs = 0
        self._warned_of_local_jobs = self._stopped = False
        self._waiting_since: float | None = None

    @property
    def capacity(self) -> int:
        # With no worker, one job waits until a worker joins.
        return max(1, (self._connection.capacity or 0) + self._local_jobs)

    def submit(self, job: Job) -> None:
        self._connection.submit(job)

    def stop(self) -> None:
        self._stopped = True
        self._connection.stop()
        self._local_pool.stop()

    def next_event(self, timeout: float) -> WorkerEvent | None:
        """Returns the next event, or None at the timeout.

        Raises MachineFailure if the scheduler is lost, or if there has been no worker for too long.
        """
        deadline = time.monotonic() + timeout
        while (event := self._next_local_event() or self._next_cluster_event()) is None:
            self._check_for_workers()
            if time.monotonic() >= deadline:
                break
        return event

    def _next_cluster_event(self) -> WorkerEvent | None:
        try:
            message = self._connection.inbox.get(timeout=_POLL_SECONDS)
        except Empty:
            return None
        match message:
            case Notice():
                self._observer.notify(message)
            case Job():
                if not self._warned_of_local_jobs:
                    self._observer.warn("Sittings that no worker can run are run on this machine.")
                self._warned_of_local_jobs = True
                self._returned.append(message)
            case Exception():
                raise message
            case _:
                return message
        return None

    def _next_local_event(self) -> WorkerEvent | None:
        if self._returned and self._stopped:
            return JobFailed(self._returned.popleft().id, "It was stopped before it began.")
        while self._returned and self._local_jobs < self._local_pool.capacity:
            self._local_pool.submit(self._returned.popleft())
            self._local_jobs += 1
        event = self._local_pool.next_event(0)
        if isinstance(event, JobDone | JobFailed):
            self._local_jobs -= 1
        return event

    def _check_for_workers(self) -> None:
        now, cluster = time.monotonic(), self._cluster
        start_one = f"Start one with: {cluster.folder.command('worker')}"
        if self._connection.capacity != 0 or self._local_jobs or self._stopped:
            self._waiting_since = None
        elif self._waiting_since is None:
            self._waiting_since = now
            waiting = f"Waiting up to {format_seconds(cluster.wait_seconds)}."
            self._observer.info(f"The cluster has no worker that can play. {waiting} {start_one}")
        elif now - self._waiting_since > cluster.wait_seconds and self._connection.inbox.empty():
            raise MachineFailure(f"The cluster has no worker that can play. {start_one}")
