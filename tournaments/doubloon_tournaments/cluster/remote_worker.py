"""The runner's handle on one worker of the cluster."""

from __future__ import annotations

import asyncio
import pickle
import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from distributed import Client

from doubloon_common.errors import MachineFailure
from doubloon_tournaments.cluster.bot_bundles import BotBundles
from doubloon_tournaments.cluster.messages import (
    TOPIC,
    FrozenBot,
    RunSettings,
    SittingRequest,
    WorkerInfo,
    versions,
)
from doubloon_tournaments.cluster.network import HEARTBEAT_TIMEOUT, WORKER_POLL_SECONDS
from doubloon_tournaments.cluster.worker_agent import WorkerAgent, cancel_sittings, run_call
from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS
from doubloon_tournaments.runner.jobs import WorkerEvent

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class WorkerLeft(Exception):
    """The worker left the cluster before it answered."""


def new_key() -> str:
    """Returns a key for a new Dask task."""
    # Dask keeps statistics for each key prefix, and strips a suffix only if it looks like a hash.
    return f"call-{secrets.token_hex(16)}"


class RemoteWorker:
    """Calls the methods of one worker's `WorkerAgent`, and tracks that worker's state."""

    def __init__(
        self, client: Client, address: str, description: Mapping[str, Any], settings: RunSettings
    ) -> None:
        """`description` is the worker's entry in the scheduler's list of workers."""
        self._client, self._address, self._settings = client, address, settings
        self.info: WorkerInfo | None = description.get(TOPIC)
        self.name, self.capacity = str(description["name"]), int(description["nthreads"])
        self.accepted = False
        self.busy = 0
        self.failures_in_a_row = 0
        self.failed_bots: set[str] = set()
        """The hashes of the bots that it could not build or start."""
        self._ready: set[str] = set()
        self._prepare_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._sittings: set[str] = set()
        self._gone: asyncio.Future[None] = asyncio.Future()

    async def refusal_reason(self) -> str | None:
        """Returns why this worker cannot be used, or None if it can."""
        if self.info is None:
            return "It was not started with `doubloon cluster worker`."
        if self.info["versions"] != versions():
            return f"It has {self.info['versions']}, and this runner has {versions()}."
        if self._settings.sandbox == "required" and not set(ESSENTIAL_PROTECTIONS) <= set(
            self.info["protections"]
        ):
            return f"The league requires a sandbox. {self.info['warning']}"
        if not await self.cancel_sittings():
            return f"The scheduler cannot call it at {self._address}. Open that port, or set its --listen."
        return None

    @property
    def has_left(self) -> bool:
        """Whether the scheduler no longer lists this worker."""
        return self._gone.done()

    def mark_left(self) -> None:
        """Notes that the worker has left, which makes the calls that wait for it raise WorkerLeft."""
        self.accepted = False
        self._gone.set_result(None)

    async def prepare_bot(self, bot: FrozenBot, bundles: BotBundles) -> None:
        """Uploads and builds a bot there, unless that has been done.

        The first failure raises MachineFailure. After that the bot is in `failed_bots`, and is not tried
        again.
        """
        async with self._prepare_locks[bot.hash]:
            if bot.hash in self._ready or bot.hash in self.failed_bots:
                return
            try:
                if not await self._call_agent(new_key(), WorkerAgent.has, bot, self._settings):
                    async with bundles.sending(bot) as (packed, lock):
                        await self._call_agent(
                            new_key(), WorkerAgent.receive, bot, self._settings, packed, lock
                        )
                await self._call_agent(new_key(), WorkerAgent.prepare_bot, bot, self._settings)
            except MachineFailure:
                self.failed_bots.add(bot.hash)
                raise
            self._ready.add(bot.hash)

    async def run_sitting(self, request: SittingRequest) -> list[WorkerEvent]:
        """Runs a sitting there, and returns the events that it has not sent yet."""
        self._sittings.add(request.key)
        try:
            return await self._call_agent(request.key, WorkerAgent.run_sitting, request)
        except MachineFailure:
            # Its cached bots may be damaged, so they are checked again.
            self._ready.clear()
            raise
        finally:
            self._sittings.remove(request.key)

    async def cancel_sittings(self) -> bool:
        """Ends this runner's sittings there, and returns whether the worker could be reached."""
        call = self._client.run(
            cancel_sittings, list(self._sittings), workers=[self._address], on_error="ignore"
        )
        try:
            # Dask would wait for ever for a machine that accepts the connection and never answers.
            return bool(await asyncio.wait_for(call, HEARTBEAT_TIMEOUT))
        except TimeoutError:
            return False

    async def _call_agent(
        self,
        key: str,
        call: Callable[Concatenate[WorkerAgent, _Arguments], _Answer],
        *arguments: _Arguments.args,
        **_: _Arguments.kwargs,
    ) -> _Answer:
        """Calls a method of the worker's agent. Raises WorkerLeft, or MachineFailure for any error there."""
        try:
            answer = pickle.loads(await self._run_task(key, pickle.dumps((call, arguments))))
        except Exception as error:
            # Dask has many ways to say that a worker or the scheduler went away. Its list of workers decides.
            await asyncio.wait([self._gone], timeout=5 * WORKER_POLL_SECONDS)
            if self.has_left:
                raise WorkerLeft from None
            raise MachineFailure(f"{type(error).__name__}: {error}") from None
        if isinstance(answer, MachineFailure):
            raise answer
        return cast(_Answer, answer)

    async def _run_task(self, key: str, call: bytes) -> bytes:
        assert self.info is not None
        task = self._client.submit(run_call, call, key=key, resources={self.info["token"]: 1})
        answer: asyncio.Future[Any] = asyncio.ensure_future(task)
        try:
            await asyncio.wait([answer, self._gone], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise WorkerLeft
            if answer.cancelled():
                raise ConnectionError("The scheduler dropped the task.")
            return bytes(answer.result())
        finally:
            answer.cancel()
            task.release()
