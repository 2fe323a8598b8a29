"""A runner's line to the scheduler: a thread with Dask's client, which goes on while the store is written."""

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
from doubloon_tournaments.cluster.dispatch import Dispatch
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.messages import TOPIC, RunSettings
from doubloon_tournaments.cluster.network import TIME_TO_CONNECT, set_up_dask
from doubloon_tournaments.cluster.worker_set import WorkerSet
from doubloon_tournaments.runner.jobs import Job, WorkerEvent

TIME_TO_HANG_UP = 2.0


Message = WorkerEvent | Job | Notice | Exception
"""A job comes back if no worker can hold it. An exception is the line's last word."""


class _Relay(RunObserver):
    def __init__(self, inbox: SimpleQueue[Message]) -> None:
        self._inbox = inbox

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, Notice):
            self._inbox.put(event)


class SchedulerConnection:
    def __init__(self, cluster: ClusterFolder, settings: RunSettings, bundles: BotBundles) -> None:
        self._cluster, self._settings, self._bundles = cluster, settings, bundles
        self.inbox: SimpleQueue[Message] = SimpleQueue()
        self._orders: asyncio.Queue[Job | None] = asyncio.Queue()
        """None stops every sitting."""
        self._worker_set: WorkerSet | None = None
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._call = self._loop.create_task(self._keep_open())
        self._thread = threading.Thread(target=self._run, name="cluster", daemon=True)
        self._thread.start()

    @property
    def jobs(self) -> int | None:
        """None until the workers that were there at the start have been met."""
        return None if self._worker_set is None else self._worker_set.jobs

    def submit(self, job: Job) -> None:
        self._soon(lambda: self._orders.put_nowait(job))

    def stop(self) -> None:
        self._soon(lambda: self._orders.put_nowait(None))

    def close(self) -> None:
        self._soon(self._call.cancel)
        self._thread.join(2 * TIME_TO_HANG_UP)

    def _soon(self, action: Callable[[], object]) -> None:
        # If the loop has closed, the inbox says why.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(action)

    def _run(self) -> None:
        asyncio.set_event_loop(self._loop)
        with self._runner:
            self._runner.run(asyncio.wait([self._call]))

    async def _keep_open(self) -> None:
        # Dask compares packages that sittings never use. The crew compares those that matter.
        warnings.filterwarnings("ignore", category=VersionMismatchWarning)
        client = Client(
            f"tls://{self._cluster.scheduler}",
            security=set_up_dask(self._cluster),
            timeout=TIME_TO_CONNECT,
            asynchronous=True,
            set_as_default=False,
            direct_to_workers=False,
        )
        try:
            await self._serve(await client)
        except* OSError as errors:
            # Dask's own errors of connection have no number. One that has is this machine's, as a full disk.
            lost = f"The scheduler at {self._cluster.scheduler} was lost. Start it again, and resume."
            first = errors.exceptions[0]
            self.inbox.put(first if getattr(first, "errno", None) else MachineFailure(lost))
        except* Exception as errors:
            self.inbox.put(errors.exceptions[0])
        finally:
            with suppress(OSError):
                await asyncio.wait_for(client.close(), TIME_TO_HANG_UP)

    async def _serve(self, client: Client) -> None:
        relay = _Relay(self.inbox)
        self._worker_set = worker_set = WorkerSet(client, self._settings, relay)
        dispatch = Dispatch(worker_set, self._settings, self._bundles, self.inbox.put, relay)
        client.subscribe_topic(TOPIC, dispatch.hear)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(worker_set.keep_roll(tasks))
            while True:
                if (job := await self._orders.get()) is None:
                    dispatch.stop(tasks)
                else:
                    dispatch.begin(job, tasks)
