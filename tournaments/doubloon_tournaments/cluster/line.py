"""A runner's line to the scheduler: a thread with Dask's client, which goes on while the store is written."""

from __future__ import annotations

import asyncio
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue

from distributed import Client
from distributed.versions import VersionMismatchWarning

from doubloon_tournaments.cluster.crew import Crew
from doubloon_tournaments.cluster.dispatch import Dispatch
from doubloon_tournaments.cluster.folder import ClusterFolder
from doubloon_tournaments.cluster.network import TIME_TO_CONNECT, set_up_dask
from doubloon_tournaments.cluster.orders import TOPIC, Terms
from doubloon_tournaments.cluster.parcels import Parcels
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.runner.news import Job, News
from doubloon_tournaments.runner.onlooker import Onlooker

TIME_TO_HANG_UP = 2.0


@dataclass(frozen=True)
class Remark:
    text: str
    warning: bool


Message = News | Job | Remark | Exception
"""A job comes back if no worker can hold it. An exception is the line's last word."""


class _Relay(Onlooker):
    def __init__(self, inbox: SimpleQueue[Message]) -> None:
        self._inbox = inbox

    def told(self, text: str) -> None:
        self._inbox.put(Remark(text, warning=False))

    def warned(self, text: str) -> None:
        self._inbox.put(Remark(text, warning=True))


class Line:
    def __init__(self, cluster: ClusterFolder, terms: Terms, parcels: Parcels) -> None:
        self._cluster, self._terms, self._parcels = cluster, terms, parcels
        self.inbox: SimpleQueue[Message] = SimpleQueue()
        self._orders: asyncio.Queue[Job | None] = asyncio.Queue()
        """None stops every sitting."""
        self._crew: Crew | None = None
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._call = self._loop.create_task(self._keep_open())
        self._thread = threading.Thread(target=self._run, name="cluster", daemon=True)
        self._thread.start()

    @property
    def jobs(self) -> int | None:
        """None until the workers that were there at the start have been met."""
        return None if self._crew is None else self._crew.jobs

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
        self._crew = crew = Crew(client, self._terms, relay)
        dispatch = Dispatch(crew, self._terms, self._parcels, self.inbox.put, relay)
        client.subscribe_topic(TOPIC, dispatch.hear)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(crew.keep_roll(tasks))
            while True:
                if (job := await self._orders.get()) is None:
                    dispatch.stop(tasks)
                else:
                    dispatch.begin(job, tasks)
