"""Tracks the workers that a runner may use."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from distributed import Client

from doubloon_common.formatting import format_count
from doubloon_server.progress import RunObserver
from doubloon_tournaments.cluster.messages import TOPIC, RunSettings
from doubloon_tournaments.cluster.network import HEARTBEAT_TIMEOUT, WORKER_POLL_SECONDS
from doubloon_tournaments.cluster.remote_worker import RemoteWorker


class WorkerSet:
    """The cluster's current workers, and how many of their cores this runner is using."""

    def __init__(self, client: Client, settings: RunSettings, observer: RunObserver) -> None:
        self._client, self._settings, self._observer = client, settings, observer
        self._workers: dict[tuple[str, object], RemoteWorker] = {}
        self._changed = asyncio.Event()
        self._unchecked: set[RemoteWorker] = set()
        self.capacity: int | None = None
        """The accepted workers' cores, or None until the first are checked. Any thread may read it."""

    @property
    def present(self) -> list[RemoteWorker]:
        """All the workers that the scheduler lists, refused ones included."""
        return list(self._workers.values())

    @property
    def accepted(self) -> list[RemoteWorker]:
        """The workers that have passed their checks, and may be given jobs."""
        return [worker for worker in self._workers.values() if worker.accepted]

    async def watch(self, tasks: asyncio.TaskGroup) -> None:
        """Polls the scheduler for its workers. Raises OSError once the scheduler is lost."""
        first = None
        while self._client.status == "running" and (scheduler := self._client.scheduler):
            async with asyncio.timeout(HEARTBEAT_TIMEOUT):
                listing = await scheduler.identity(n_workers=-1)
            # A new scheduler knows nothing of our tasks, though Dask would reconnect to it.
            if (first := first or listing["id"]) != listing["id"]:
                break
            self._update(listing["workers"], tasks)
            await asyncio.sleep(WORKER_POLL_SECONDS)
        raise ConnectionError

    def _update(self, listing: dict[str, dict[str, Any]], tasks: asyncio.TaskGroup) -> None:
        present = {
            (address, description.get(TOPIC, {}).get("token")): description
            for address, description in listing.items()
        }
        for gone in self._workers.keys() - present.keys():
            worker = self._workers.pop(gone)
            if worker.accepted:
                again = " Its sittings are run again." if worker.busy else ""
                self._observer.info(f"The worker {worker.name} left.{again}")
            worker.mark_left()
        for new in present.keys() - self._workers.keys():
            self._workers[new] = RemoteWorker(self._client, new[0], present[new], self._settings)
            self._unchecked.add(self._workers[new])
            tasks.create_task(self._check_new_worker(self._workers[new]))
        self._recount()

    async def _check_new_worker(self, worker: RemoteWorker) -> None:
        refusal_reason = await worker.refusal_reason()
        self._unchecked.remove(worker)
        if worker.has_left:
            return
        if refusal_reason is not None:
            self.refuse(worker, refusal_reason)
            return
        self._observer.info(f"The worker {worker.name} joined, with {format_count(worker.capacity, 'job')}.")
        if self._settings.sandbox != "off" and worker.info and worker.info["warning"]:
            self._observer.warn(f"On the worker {worker.name}: {worker.info['warning']}")
        worker.accepted = True
        self._recount()

    def refuse(self, worker: RemoteWorker, why: str) -> None:
        """Stops using a worker, and tells the organizer why."""
        self._observer.warn(f"The worker {worker.name} is refused. {why}")
        worker.accepted = False
        self._recount()

    async def acquire(self, is_eligible: Callable[[RemoteWorker], bool]) -> RemoteWorker | None:
        """Waits for a free core on an eligible worker. Returns None if there are only ineligible ones."""
        while True:
            workers = self.accepted
            eligible = list(filter(is_eligible, workers))
            if workers and not eligible:
                return None
            if free := [worker for worker in eligible if worker.busy < worker.capacity]:
                worker = min(free, key=lambda worker: worker.busy / worker.capacity)
                worker.busy += 1
                return worker
            await self._changed.wait()

    def release(self, worker: RemoteWorker) -> None:
        """Frees the core that `acquire` took."""
        worker.busy -= 1
        self._recount()

    def _recount(self) -> None:
        if self.capacity is not None or not self._unchecked:
            self.capacity = sum(worker.capacity for worker in self.accepted)
        self._changed.set()
        self._changed.clear()
