"""The scheduler, which workers and runners connect to. It stores nothing, so it can be restarted at will."""

from __future__ import annotations

from typing import Any

from distributed import Scheduler, SchedulerPlugin

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.cluster.folder import SETTINGS_FILE, ClusterFolder, refuse_wildcard
from doubloon_tournaments.cluster.network import UNUSED_HTTP, set_up_dask


class _WorkerAnnouncer(SchedulerPlugin):
    def __init__(self, observer: RunObserver) -> None:
        self._observer = observer
        self._names: dict[str, object] = {}

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self._names[worker] = scheduler.workers[worker].name
        self._observer.info(f"The worker {self._names[worker]} joined, from {worker}.")

    def remove_worker(self, scheduler: Scheduler, worker: str, **_: Any) -> None:
        self._observer.info(f"The worker {self._names.pop(worker, worker)} left.")


async def run_scheduler(cluster: ClusterFolder, observer: RunObserver) -> None:
    """Runs the scheduler until the task is cancelled."""
    scheduler = Scheduler(
        host=f"tls://{cluster.scheduler}",
        security=set_up_dask(cluster),
        dashboard=False,
        dashboard_address=UNUSED_HTTP,
        plugins=[_WorkerAnnouncer(observer)],
    )
    scheduler.http_server.stop()
    try:
        refuse_wildcard(cluster.scheduler)
        await scheduler
    except (OSError, RuntimeError) as error:
        cause = error.__cause__ or error
        if not isinstance(cause, OSError):
            raise
        raise BadInput(
            f"Cannot listen on {cluster.scheduler}: {cause.strerror}. The scheduler runs once, on the "
            f"machine with that address. To move it, edit {cluster.path / SETTINGS_FILE} on every machine."
        ) from None
    try:
        observer.info(f"The scheduler listens on {cluster.scheduler}, with mutual TLS.")
        await scheduler.finished()
    finally:
        await scheduler.close()
