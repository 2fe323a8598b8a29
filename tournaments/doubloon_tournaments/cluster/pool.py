"""A cluster as a pool: it holds the sittings that this machine would, and gives the same news."""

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
from doubloon_common.formatting import show_seconds
from doubloon_server.progress import Notice, RunObserver
from doubloon_tournaments.cluster.bot_bundles import BotBundles
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.messages import RunSettings
from doubloon_tournaments.cluster.network import KNOCK_EVERY, knock, no_scheduler
from doubloon_tournaments.cluster.scheduler_connection import SchedulerConnection
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, Pool, WorkerEvent
from doubloon_tournaments.store import Store

_GLANCE = 0.05


@dataclass(frozen=True)
class Cluster:
    folder: ClusterFolder
    patience: float
    """Seconds to wait for the scheduler at the start, and whenever there is no worker."""

    @contextmanager
    def pool(self, store: Store, home: Pool, observer: RunObserver) -> Iterator[ClusterPool]:
        """For a league whose bots have been prepared on this machine. `home` holds what no worker can."""
        self._await_scheduler(observer)
        event = store.competition
        settings = RunSettings(secrets.token_hex(8), event.setup, event.limits, event.settings["sandbox"])
        with (
            tempfile.TemporaryDirectory(prefix="doubloon-", ignore_cleanup_errors=True) as scratch,
            closing(SchedulerConnection(self.folder, settings, BotBundles(store, Path(scratch)))) as line,
        ):
            pool = ClusterPool(self, line, home, observer)
            # The runner cuts a short league into sittings by the capacity that it finds at the start.
            while not line.jobs:
                pool.next_event(_GLANCE)
            yield pool

    def _await_scheduler(self, observer: RunObserver) -> None:
        deadline, said = time.monotonic() + self.patience, False
        while True:
            try:
                knock(self.folder)
                return
            except OSError as error:
                silence = no_scheduler(self.folder, error)
            if time.monotonic() > deadline:
                raise MachineFailure(f"{silence} Start it with: {self.folder.command('scheduler')}")
            if not said:
                observer.info(f"{silence} Waiting up to {show_seconds(self.patience)}.")
            said = True
            time.sleep(min(KNOCK_EVERY, self.patience))


class ClusterPool:
    def __init__(
        self, cluster: Cluster, line: SchedulerConnection, home: Pool, observer: RunObserver
    ) -> None:
        self._cluster, self._line, self._home, self._observer = cluster, line, home, observer
        self.stop_token = home.stop_token
        self._returned: deque[Job] = deque()
        """Jobs that no worker can hold, waiting for a core of this machine."""
        self._at_home = 0
        self._held_any_at_home = self._stopped = False
        self._waiting_since: float | None = None

    @property
    def capacity(self) -> int:
        # With no worker, one job waits for the next.
        return max(1, (self._line.jobs or 0) + self._at_home)

    def submit(self, job: Job) -> None:
        self._line.submit(job)

    def stop(self) -> None:
        self._stopped = True
        self._line.stop()
        self._home.stop()

    def next_event(self, timeout: float) -> WorkerEvent | None:
        """Raises MachineFailure if the scheduler is lost, or there has been no worker for too long."""
        deadline = time.monotonic() + timeout
        while (news := self._hear_home() or self._hear_line()) is None:
            self._check_crew()
            if time.monotonic() >= deadline:
                break
        return news

    def _hear_line(self) -> WorkerEvent | None:
        try:
            message = self._line.inbox.get(timeout=_GLANCE)
        except Empty:
            return None
        match message:
            case Notice():
                self._observer.notify(message)
            case Job():
                if not self._held_any_at_home:
                    self._observer.warn("Sittings that no worker can hold are held on this machine.")
                self._held_any_at_home = True
                self._returned.append(message)
            case Exception():
                raise message
            case _:
                return message
        return None

    def _hear_home(self) -> WorkerEvent | None:
        if self._returned and self._stopped:
            return JobFailed(self._returned.popleft().id, "It was stopped before it began.")
        while self._returned and self._at_home < self._home.capacity:
            self._home.submit(self._returned.popleft())
            self._at_home += 1
        news = self._home.next_event(0)
        if isinstance(news, JobDone | JobFailed):
            self._at_home -= 1
        return news

    def _check_crew(self) -> None:
        now, cluster = time.monotonic(), self._cluster
        start_one = f"Start one with: {cluster.folder.command('worker')}"
        if self._line.jobs != 0 or self._at_home or self._stopped:
            self._waiting_since = None
        elif self._waiting_since is None:
            self._waiting_since = now
            waiting = f"Waiting up to {show_seconds(cluster.patience)}."
            self._observer.info(f"The cluster has no worker that can play. {waiting} {start_one}")
        elif now - self._waiting_since > cluster.patience and self._line.inbox.empty():
            raise MachineFailure(f"The cluster has no worker that can play. {start_one}")
