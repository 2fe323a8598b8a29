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

from doubloon_server.clocks import show_seconds
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.line import Line, Remark
from doubloon_tournaments.cluster.network import KNOCK_EVERY, knock, no_scheduler
from doubloon_tournaments.cluster.orders import Terms
from doubloon_tournaments.cluster.parcels import Parcels
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.runner.news import Done, Failed, Job, News, Pool
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.store import Store

_GLANCE = 0.05


@dataclass(frozen=True)
class Cluster:
    folder: ClusterFolder
    patience: float
    """Seconds to wait for the scheduler at the start, and whenever there is no worker."""

    @contextmanager
    def pool(self, store: Store, home: Pool, onlooker: Onlooker) -> Iterator[ClusterPool]:
        """For a league whose bots have been prepared on this machine. `home` holds what no worker can."""
        self._await_scheduler(onlooker)
        event = store.event
        terms = Terms(secrets.token_hex(8), event.setup, event.limits, event.settings["sandbox"])
        with (
            tempfile.TemporaryDirectory(prefix="doubloon-", ignore_cleanup_errors=True) as desk,
            closing(Line(self.folder, terms, Parcels(store, Path(desk)))) as line,
        ):
            pool = ClusterPool(self, line, home, onlooker)
            # The runner cuts a short league into sittings by the capacity that it finds at the start.
            while not line.jobs:
                pool.hear(_GLANCE)
            yield pool

    def _await_scheduler(self, onlooker: Onlooker) -> None:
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
                onlooker.told(f"{silence} Waiting up to {show_seconds(self.patience)}.")
            said = True
            time.sleep(min(KNOCK_EVERY, self.patience))


class ClusterPool:
    def __init__(self, cluster: Cluster, line: Line, home: Pool, onlooker: Onlooker) -> None:
        self._cluster, self._line, self._home, self._onlooker = cluster, line, home, onlooker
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

    def hear(self, timeout: float) -> News | None:
        """Raises MachineFailure if the scheduler is lost, or there has been no worker for too long."""
        deadline = time.monotonic() + timeout
        while (news := self._hear_home() or self._hear_line()) is None:
            self._check_crew()
            if time.monotonic() >= deadline:
                break
        return news

    def _hear_line(self) -> News | None:
        try:
            message = self._line.inbox.get(timeout=_GLANCE)
        except Empty:
            return None
        match message:
            case Remark():
                (self._onlooker.warned if message.warning else self._onlooker.told)(message.text)
            case Job():
                if not self._held_any_at_home:
                    self._onlooker.warned("Sittings that no worker can hold are held on this machine.")
                self._held_any_at_home = True
                self._returned.append(message)
            case Exception():
                raise message
            case _:
                return message
        return None

    def _hear_home(self) -> News | None:
        if self._returned and self._stopped:
            return Failed(self._returned.popleft().id, "It was stopped before it began.")
        while self._returned and self._at_home < self._home.capacity:
            self._home.submit(self._returned.popleft())
            self._at_home += 1
        news = self._home.hear(0)
        if isinstance(news, Done | Failed):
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
            self._onlooker.told(f"The cluster has no worker that can play. {waiting} {start_one}")
        elif now - self._waiting_since > cluster.patience and self._line.inbox.empty():
            raise MachineFailure(f"The cluster has no worker that can play. {start_one}")
