"""One worker, as a runner knows it."""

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
from doubloon_tournaments.cluster.network import LONGEST_SILENCE, ROLL_CALL_EVERY
from doubloon_tournaments.cluster.worker_agent import WorkerAgent, call_off, carry_out
from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS
from doubloon_tournaments.runner.jobs import WorkerEvent

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class WorkerLeft(Exception):
    """The worker left the cluster before it answered."""


def new_key() -> str:
    # Dask keeps statistics for each different word before the dash, unless it takes the rest for a hash.
    return f"errand-{secrets.token_hex(16)}"


class RemoteWorker:
    def __init__(self, client: Client, address: str, known: Mapping[str, Any], settings: RunSettings) -> None:
        """`known` is what the scheduler says of it."""
        self._client, self._address, self._settings = client, address, settings
        self.info: WorkerInfo | None = known.get(TOPIC)
        self.name, self.jobs = str(known["name"]), int(known["nthreads"])
        self.in_service = False
        self.busy = 0
        self.failures_in_a_row = 0
        self.unfit_for: set[str] = set()
        """The hashes of the bots that it could not make ready."""
        self._ready: set[str] = set()
        self._readying: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._sittings: set[str] = set()
        self._gone: asyncio.Future[None] = asyncio.Future()

    async def objection(self) -> str | None:
        """Why it may not play, if it may not."""
        if self.info is None:
            return "It was not started with `doubloon cluster worker`."
        if self.info["versions"] != versions():
            return f"It has {self.info['versions']}, and this runner has {versions()}."
        if self._settings.sandbox == "required" and not set(ESSENTIAL_PROTECTIONS) <= set(
            self.info["protections"]
        ):
            return f"The league requires a sandbox. {self.info['warning']}"
        if not await self.call_off():
            return f"The scheduler cannot call it at {self._address}. Open that port, or set its --listen."
        return None

    @property
    def has_left(self) -> bool:
        return self._gone.done()

    def leave(self) -> None:
        self.in_service = False
        self._gone.set_result(None)

    async def get_ready(self, bot: FrozenBot, bundles: BotBundles) -> None:
        """Raises MachineFailure the first time that it fails, and only notes it in `unfit_for` after that."""
        async with self._readying[bot.hash]:
            if bot.hash in self._ready or bot.hash in self.unfit_for:
                return
            try:
                if not await self._ask(new_key(), WorkerAgent.has, bot, self._settings):
                    async with bundles.sending(bot) as (packed, lock):
                        await self._ask(new_key(), WorkerAgent.receive, bot, self._settings, packed, lock)
                await self._ask(new_key(), WorkerAgent.get_ready, bot, self._settings)
            except MachineFailure:
                self.unfit_for.add(bot.hash)
                raise
            self._ready.add(bot.hash)

    async def hold(self, order: SittingRequest) -> list[WorkerEvent]:
        self._sittings.add(order.key)
        try:
            return await self._ask(order.key, WorkerAgent.hold, order)
        except MachineFailure:
            # Its shelf may be what is wrong.
            self._ready.clear()
            raise
        finally:
            self._sittings.remove(order.key)

    async def call_off(self) -> bool:
        """Ends this runner's sittings there, and returns whether the worker could be reached."""
        call = self._client.run(call_off, list(self._sittings), workers=[self._address], on_error="ignore")
        try:
            # Dask would wait for ever for a machine that takes the call and says nothing.
            return bool(await asyncio.wait_for(call, LONGEST_SILENCE))
        except TimeoutError:
            return False

    async def _ask(
        self,
        key: str,
        errand: Callable[Concatenate[WorkerAgent, _Arguments], _Answer],
        *arguments: _Arguments.args,
        **_: _Arguments.kwargs,
    ) -> _Answer:
        """Raises Left, or MachineFailure for whatever went wrong there."""
        try:
            answer = pickle.loads(await self._run_task(key, pickle.dumps((errand, arguments))))
        except Exception as error:
            # Dask has many ways to say that a worker or the scheduler went away. The roll call has one.
            await asyncio.wait([self._gone], timeout=5 * ROLL_CALL_EVERY)
            if self.has_left:
                raise WorkerLeft from None
            raise MachineFailure(f"{type(error).__name__}: {error}") from None
        if isinstance(answer, MachineFailure):
            raise answer
        return cast(_Answer, answer)

    async def _run_task(self, key: str, errand: bytes) -> bytes:
        assert self.info is not None
        task = self._client.submit(carry_out, errand, key=key, resources={self.info["token"]: 1})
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
