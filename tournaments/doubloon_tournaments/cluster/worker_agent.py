"""The methods that a runner calls on a worker. Each call is a Dask task, and so has a core to itself."""

from __future__ import annotations

import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Worker, WorkerPlugin, get_worker

from doubloon_common.errors import BadInput, MachineFailure
from doubloon_server.progress import DecisionsMade, RunObserver
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.cluster.bundle_cache import BundleCache
from doubloon_tournaments.cluster.messages import (
    TOPIC,
    FrozenBot,
    RunSettings,
    SittingRequest,
    with_launchers,
)
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.runner.jobs import JobDone, JobFailed, JobProgress, WorkerEvent
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.startup_check import start_once

PROGRESS_SECONDS = 1.0
"""How often progress is sent. It is long because one runner receives it from every core of the cluster."""
_POLL_SECONDS = 0.1


class WorkerAgent(WorkerPlugin):
    """Receives bots, prepares them and runs sittings, on behalf of any number of runners."""

    name = TOPIC

    def __init__(self, cache: BundleCache, observer: RunObserver) -> None:
        self._cache, self._observer = cache, observer
        self._idle: SimpleQueue[LocalPool] = SimpleQueue()
        self._cancelled: set[object] = set()
        self._closed = False

    # Called by runners

    def has(self, bot: FrozenBot, settings: RunSettings) -> bool:
        """Returns whether this worker already has an intact copy of the bot."""
        return self._cache.has(bot, settings)

    def receive(self, bot: FrozenBot, settings: RunSettings, packed: bytes, lock: bytes) -> None:
        """Stores a bot that the runner has uploaded, with its resolved requirements."""
        self._cache.receive(bot, settings, packed, lock)
        self._observer.info(f"Fetched the bot {bot.hash[:12]}.")

    def prepare_bot(self, bot: FrozenBot, settings: RunSettings) -> None:
        """Builds the bot and starts it once, so that a worker that lacks Node.js, say, costs it no games.

        The bot has already been built and started on the runner, so any failure here is this machine's.
        """
        spec = BotSpec(bot.hash, self._cache.prepare(bot, settings))
        with self._pool() as pool:
            failure = start_once({0: spec}, settings.setup, settings.limits.clocks, pool)[0].failure
        if failure is not None:
            raise MachineFailure(f"It did not start. {failure.message}")

    def run_sitting(self, request: SittingRequest) -> list[WorkerEvent]:
        """Runs a sitting, and returns the events that have not been sent yet. The last is a JobDone."""
        events: list[WorkerEvent] = []
        sent_at = time.monotonic()
        programs = [self._cache.program(bot, request.settings) if bot else None for bot in request.bots]
        with self._pool() as pool:
            pool.submit(with_launchers(request.job, programs))
            while not isinstance(event := pool.next_event(_POLL_SECONDS), JobDone | JobFailed):
                if event is not None:
                    _append_merged(events, event)
                if self._closed or request.key in self._cancelled:
                    pool.stop()
                if events and time.monotonic() - sent_at > PROGRESS_SECONDS:
                    get_worker().log_event(TOPIC, (request.key, pickle.dumps(events)))
                    events, sent_at = [], time.monotonic()
        self._cancelled.discard(request.key)
        if isinstance(event, JobFailed):
            raise MachineFailure(event.message)
        return [*events, replace(event, protections=self._cache.sandbox(request.settings).protections)]

    @contextmanager
    def _pool(self) -> Iterator[LocalPool]:
        """Lends a pool to one call, so that one runner's Ctrl-C does not stop another runner's sittings."""
        try:
            pool = self._idle.get_nowait()
        except Empty:
            pool = LocalPool(1, RunObserver())
        try:
            yield pool
        except BaseException:
            pool.stop()
            raise
        self._idle.put(pool)

    def cancel_sittings(self, keys: list[str]) -> None:
        """Asks the sittings of these tasks to end soon, with the games that they have finished."""
        self._cancelled.update(keys)

    # Called by Dask

    def transition(self, key: object, start: str, finish: str, **_: Any) -> None:
        # Dask gives up a running task when its runner has gone, for whatever reason.
        if start == "executing" and finish == "released":
            self._cancelled.add(key)

    def teardown(self, worker: Worker) -> None:
        self._closed = True
        while not self._idle.empty():
            self._idle.get().stop()


def _append_merged(events: list[WorkerEvent], item: WorkerEvent) -> None:
    """Appends an event. Consecutive counts of decisions are merged into one."""
    match events[-1:], item:
        case [JobProgress(job, DecisionsMade(earlier))], JobProgress(_, DecisionsMade(later)):
            events[-1] = JobProgress(job, DecisionsMade(earlier + later))
        case _:
            events.append(item)


def run_call(call: bytes) -> bytes:
    """Runs one call on the agent. Calls and results are pickled here, so the scheduler sees only bytes."""
    method, arguments = pickle.loads(call)
    try:
        return pickle.dumps(method(get_worker().plugins[TOPIC], *arguments))
    except (BadInput, MachineFailure, OSError) as error:
        log = error.log if isinstance(error, BotRefused) else ""
        return pickle.dumps(MachineFailure(f"{error}\n{log}".strip()))


def cancel_sittings(keys: list[str], dask_worker: Worker) -> None:
    """Cancels sittings on a worker. It is not a task, because every core may be taken."""
    agent = dask_worker.plugins[TOPIC]
    assert isinstance(agent, WorkerAgent)
    agent.cancel_sittings(keys)
