"""A runner's connection to the scheduler."""

from __future__ import annotations

import asyncio
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from distributed import Client
from distributed.versions import VersionMismatchWarning

from doubloon_common.errors import MachineFailure
from doubloon_server.progress import Notice, ProgressEvent, RunObserver
from doubloon_tournaments.cluster.bot_bundles import BotBundles
from doubloon_tournaments.cluster.dispatch import JobDispatcher
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.messages import TOPIC, RunSettings
from doubloon_tournaments.cluster.network import CONNECT_TIMEOUT, set_up_dask
from doubloon_tournaments.cluster.worker_set import WorkerSet
from doubloon_tournaments.runner.jobs import Job, WorkerEvent

CLOSE_TIMEOUT = 2.0


InboxItem = WorkerEvent | Job | Notice | Exception
"""A job comes back if no worker can run it. An exception means that the connection has ended."""


class _InboxObserver(RunObserver):
    def __init__(self, inbox: SimpleQueue[InboxItem]) -> None:
        self._inbox = inbox

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, Notice):
            self._inbox.put(event)


class SchedulerConnection:
    """Runs Dask's client on a thread of its own, so that it keeps working while the runner stores games."""

    def __init__(self, cluster: ClusterFolder, settings: RunSettings, bundles: BotBundles) -> None:
        self._cluster, self._settings, self._bundles = cluster, settings, bundles
        self.inbox: SimpleQueue[InboxItem] = SimpleQueue()
        self._jobs: asyncio.Queue[Job | None] = asyncio.Queue()
        """The jobs to dispatch. None stops every sitting."""
        self._workers: WorkerSet | None = None
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._main_task = self._loop.create_task(self._connect_and_serve())
        self._thread = threading.Thread(target=self._run, name="cluster", daemon=True)
        self._thread.start()

    @property
    def capacity(self) -> int | None:
        """How many sittings the workers can run at once, or None until the first workers are checked."""
        return None if self._workers is None else self._workers.capacity

    def submit(self, job: Job) -> None:
        """Queues a job. Its events arrive in `inbox`."""
        self._call_in_loop(lambda: self._jobs.put_nowait(job))

    def stop(self) -> None:
        """Asks all of this runner's sittings to end soon."""
        self._call_in_loop(lambda: self._jobs.put_nowait(None))

    def close(self) -> None:
        """Disconnects from the scheduler, and waits for the thread to end."""
        self._call_in_loop(self._main_task.cancel)
        self._thread.join(2 * CLOSE_TIMEOUT)

    def _call_in_loop(self, action: Callable[[], object]) -> None:
        # If the loop has closed, the inbox says why.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(action)

    def _run(self) -> None:
        asyncio.set_event_loop(self._loop)
        with self._runner:
            self._runner.run(asyncio.wait([self._main_task]))

    async def _connect_and_serve(self) -> None:
        # Dask compares packages that sittings never use. `WorkerSet` compares those that matter.
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        client = Client(
            f"tls://{self._cluster.scheduler}",
            security=set_up_dask(self._cluster),
            timeout=CONNECT_TIMEOUT,
            asynchronous=True,
            set_as_default=False,
            direct_to_workers=False,
        )
        try:
            await self._serve(await client)
        except* OSError as errors:
            # Dask's connection errors have no errno. An error that has one is local, such as a full disk.
            lost = f"The scheduler at {self._cluster.scheduler} was lost. Start it again, and resume."
            first = errors.exceptions[0]
            self.inbox.put(first if getattr(first, "errno", None) else MachineFailure(lost))
        except* Exception as errors:
            self.inbox.put(errors.exceptions[0])
        finally:
            with suppress(OSError):
                await asyncio.wait_for(client.close(), CLOSE_TIMEOUT)

    async def _serve(self, client: Client) -> None:
        relay = _InboxObserver(self.inbox)
        self._workers = worker_set = WorkerSet(client, self._settings, relay)
        dispatcher = JobDispatcher(worker_set, self._settings, self._bundles, self.inbox.put, relay)
        client.subscribe_topic(TOPIC, dispatcher.on_worker_event)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(worker_set.watch(tasks))
            while True:
                if (job := await self._jobs.get()) is None:
                    dispatcher.stop(tasks)
                else:
                    dispatcher.begin(job, tasks)
