"""The workers that a runner may use just now."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from distributed import Client

from doubloon_server.progress import RunObserver
from doubloon_tournaments.cluster.messages import TOPIC, RunSettings
from doubloon_tournaments.cluster.network import LONGEST_SILENCE, ROLL_CALL_EVERY
from doubloon_tournaments.cluster.remote_worker import RemoteWorker


class WorkerSet:
    def __init__(self, client: Client, settings: RunSettings, observer: RunObserver) -> None:
        self._client, self._settings, self._observer = client, settings, observer
        self._workers: dict[tuple[str, object], RemoteWorker] = {}
        self._changed = asyncio.Event()
        self._strangers: set[RemoteWorker] = set()
        self.jobs: int | None = None
        """Of all that are in service, once those who were here first have been met. For any thread."""

    @property
    def present(self) -> list[RemoteWorker]:
        return list(self._workers.values())

    @property
    def in_service(self) -> list[RemoteWorker]:
        return [worker for worker in self._workers.values() if worker.in_service]

    async def keep_roll(self, tasks: asyncio.TaskGroup) -> None:
        """Raises OSError once the scheduler is lost."""
        first = None
        while self._client.status == "running" and (scheduler := self._client.scheduler):
            async with asyncio.timeout(LONGEST_SILENCE):
                roll = await scheduler.identity(n_workers=-1)
            # A new scheduler knows nothing of our tasks, though Dask would reconnect to it.
            if (first := first or roll["id"]) != roll["id"]:
                break
            self._take_roll(roll["workers"], tasks)
            await asyncio.sleep(ROLL_CALL_EVERY)
        raise ConnectionError

    def _take_roll(self, roll: dict[str, dict[str, Any]], tasks: asyncio.TaskGroup) -> None:
        present = {(address, known.get(TOPIC, {}).get("token")): known for address, known in roll.items()}
        for gone in self._workers.keys() - present.keys():
            worker = self._workers.pop(gone)
            if worker.in_service:
                again = " Its sittings are held again." if worker.busy else ""
                self._observer.info(f"The worker {worker.name} left.{again}")
            worker.leave()
        for new in present.keys() - self._workers.keys():
            self._workers[new] = RemoteWorker(self._client, new[0], present[new], self._settings)
            self._strangers.add(self._workers[new])
            tasks.create_task(self._welcome(self._workers[new]))
        self._recount()

    async def _welcome(self, worker: RemoteWorker) -> None:
        objection = await worker.objection()
        self._strangers.remove(worker)
        if worker.has_left:
            return
        if objection is not None:
            self.refuse(worker, objection)
            return
        self._observer.info(
            f"The worker {worker.name} joined, with {worker.jobs} job{'s' * (worker.jobs > 1)}."
        )
        if self._settings.sandbox != "off" and worker.info and worker.info["warning"]:
            self._observer.warn(f"On the worker {worker.name}: {worker.info['warning']}")
        worker.in_service = True
        self._recount()

    def refuse(self, worker: RemoteWorker, why: str) -> None:
        self._observer.warn(f"The worker {worker.name} is refused. {why}")
        worker.in_service = False
        self._recount()

    async def engage(self, suits: Callable[[RemoteWorker], bool]) -> RemoteWorker | None:
        """Waits for a free core on a worker that suits. None if there are workers, and none of them does."""
        while True:
            workers = self.in_service
            suited = list(filter(suits, workers))
            if workers and not suited:
                return None
            if free := [worker for worker in suited if worker.busy < worker.jobs]:
                worker = min(free, key=lambda worker: worker.busy / worker.jobs)
                worker.busy += 1
                return worker
            await self._changed.wait()

    def release(self, worker: RemoteWorker) -> None:
        worker.busy -= 1
        self._recount()

    def _recount(self) -> None:
        if self.jobs is not None or not self._strangers:
            self.jobs = sum(worker.jobs for worker in self.in_service)
        self._changed.set()
        self._changed.clear()
