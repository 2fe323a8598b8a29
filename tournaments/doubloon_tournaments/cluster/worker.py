"""The process that offers a machine's cores to a cluster."""

from __future__ import annotations

import asyncio
import os
import secrets
import socket
from pathlib import Path

from distributed import Worker

from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.cluster.bundle_cache import BundleCache
from doubloon_tournaments.cluster.folder import ClusterFolder, read_reachable_address, refuse_wildcard
from doubloon_tournaments.cluster.messages import TOPIC, WorkerInfo, versions
from doubloon_tournaments.cluster.network import (
    CONNECT_RETRY_SECONDS,
    CONNECT_TIMEOUT,
    HEARTBEAT_TIMEOUT,
    UNUSED_HTTP,
    no_scheduler_message,
    probe_scheduler,
    set_up_dask,
)
from doubloon_tournaments.cluster.worker_agent import WorkerAgent
from doubloon_tournaments.config.names import checked_name
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.store.folder import BOT_STORE


class ClusterWorker:
    """Runs a Dask worker with a `WorkerAgent`, and reconnects it whenever the scheduler is lost."""

    def __init__(
        self,
        cluster: ClusterFolder,
        observer: RunObserver,
        *,
        name: str | None = None,
        jobs: int | None = None,
        listen: str | None = None,
        bot_store: Path | None = None,
    ) -> None:
        self._cluster, self._observer = cluster, observer
        self._name = f"{socket.gethostname()}-{os.getpid()}" if name is None else checked_name(name)
        self._jobs = LocalPool(jobs, observer).capacity
        self._listen = None if listen is None else read_reachable_address(listen)
        self._bot_store = (bot_store or cluster.path / BOT_STORE).absolute()
        try:
            self._bot_store.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot keep bots in {self._bot_store}: {error.strerror}. Set --shelf.") from None
        self._sandbox = choose_sandbox("auto")
        self._sandbox.prepare_runtime(self._bot_store)
        if self._sandbox.warning:
            observer.warn(self._sandbox.warning)
        self._cache = BundleCache(self._bot_store, self._sandbox)
        self._cache.prune()
        self._has_joined = False

    async def run(self) -> None:
        """Runs until the task is cancelled. If the scheduler stops, the worker waits to join the next."""
        while True:
            host = await self._await_scheduler()
            worker = self._dask_worker(self._listen or Address(host, 0))
            try:
                if await self._join(worker):
                    await worker.finished()
                    self._observer.warn(
                        "The connection to the scheduler was lost. Any sittings here were stopped."
                    )
            finally:
                await worker.close(executor_wait=False)
            await asyncio.sleep(CONNECT_RETRY_SECONDS)

    async def _await_scheduler(self) -> str:
        reported = False
        while True:
            try:
                return await asyncio.to_thread(probe_scheduler, self._cluster)
            except OSError as error:
                if not reported:
                    self._observer.info(f"{no_scheduler_message(self._cluster, error)} Waiting for one.")
                reported = True
            await asyncio.sleep(CONNECT_RETRY_SECONDS)

    def _dask_worker(self, address: Address) -> Worker:
        info = WorkerInfo(
            versions=versions(),
            token=secrets.token_hex(8),
            protections=list(self._sandbox.protections),
            warning=self._sandbox.warning,
        )
        return Worker(
            f"tls://{self._cluster.scheduler}",
            security=set_up_dask(self._cluster),
            host=str(address).rpartition(":")[0],
            port=address.port,
            dashboard_address=UNUSED_HTTP,
            name=self._name,
            nthreads=self._jobs,
            resources={info["token"]: self._jobs},
            startup_information={TOPIC: lambda _: info},
            plugins=(WorkerAgent(self._cache, self._observer),),
            local_directory=str(self._bot_store),
            memory_limit=0,
            death_timeout=HEARTBEAT_TIMEOUT,
        )

    async def _join(self, worker: Worker) -> bool:
        try:
            if self._listen is not None:
                refuse_wildcard(self._listen)
            await worker
        except TimeoutError:
            return False
        except (OSError, RuntimeError) as error:
            cause = error.__cause__ or error
            if isinstance(cause, OSError) and self._listen is not None:
                raise BadInput(
                    f"Cannot listen on {self._listen}: {cause.strerror}. Choose another --listen."
                ) from None
            if "name taken" not in str(cause):
                raise
            if self._has_joined:
                # After a break in the network, the scheduler can be the last to notice.
                self._observer.warn(f"The cluster still has a worker called {self._name}. Trying again.")
                await asyncio.sleep(CONNECT_TIMEOUT)
                return False
            raise BadInput(
                f"The cluster already has a worker called {self._name}. Choose another --name; "
                "or, if that one's machine went down, try again in a minute."
            ) from None
        self._has_joined = True
        worker.http_server.stop()
        self._observer.info(f"{self._name} has joined the cluster at {self._cluster.scheduler}.")
        return True
