"""What a worker does for runners. Each errand is a Dask task, and so has a core to itself."""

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

NEWS_EVERY = 1.0
"""Seconds. One runner hears from every core of the cluster."""
_GLANCE = 0.1


class WorkerAgent(WorkerPlugin):
    name = TOPIC

    def __init__(self, cache: BundleCache, observer: RunObserver) -> None:
        self._cache, self._observer = cache, observer
        self._idle: SimpleQueue[LocalPool] = SimpleQueue()
        self._called_off: set[object] = set()
        self._closed = False

    # Errands

    def has(self, bot: FrozenBot, settings: RunSettings) -> bool:
        return self._cache.has(bot, settings)

    def receive(self, bot: FrozenBot, settings: RunSettings, packed: bytes, lock: bytes) -> None:
        self._cache.receive(bot, settings, packed, lock)
        self._observer.info(f"Fetched the bot {bot.hash[:12]}.")

    def get_ready(self, bot: FrozenBot, settings: RunSettings) -> None:
        """The bot has been built and started on the runner, so whatever fails here is this machine's fault.
        Without the trial start, a worker that lacks Node.js would cost such a bot its games."""
        program = self._cache.prepare(bot, settings)
        with self._pool() as pool:
            failure = start_once(
                {0: BotSpec(bot.hash, program)}, settings.setup, settings.limits.clocks, pool
            )[0].failure
        if failure is not None:
            raise MachineFailure(f"It did not start. {failure.message}")

    def hold(self, order: SittingRequest) -> list[WorkerEvent]:
        """Returns the news that has not been sent yet, with Done last."""
        news: list[WorkerEvent] = []
        sent_at = time.monotonic()
        programs = [self._cache.program(bot, order.settings) if bot else None for bot in order.bots]
        with self._pool() as pool:
            pool.submit(with_launchers(order.job, programs))
            while not isinstance(heard := pool.next_event(_GLANCE), JobDone | JobFailed):
                if heard is not None:
                    _gather(news, heard)
                if self._closed or order.key in self._called_off:
                    pool.stop()
                if news and time.monotonic() - sent_at > NEWS_EVERY:
                    get_worker().log_event(TOPIC, (order.key, pickle.dumps(news)))
                    news, sent_at = [], time.monotonic()
        self._called_off.discard(order.key)
        if isinstance(heard, JobFailed):
            raise MachineFailure(heard.message)
        return [*news, replace(heard, protections=self._cache.sandbox(order.settings).protections)]

    @contextmanager
    def _pool(self) -> Iterator[LocalPool]:
        """One for each errand, so that one runner's Ctrl-C leaves another's sittings alone."""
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

    def call_off(self, keys: list[str]) -> None:
        self._called_off.update(keys)

    # Dask's calls

    def transition(self, key: object, start: str, finish: str, **_: Any) -> None:
        # Dask gives up a running task when its runner has gone, however that died.
        if start == "executing" and finish == "released":
            self._called_off.add(key)

    def teardown(self, worker: Worker) -> None:
        self._closed = True
        while not self._idle.empty():
            self._idle.get().stop()


def _gather(news: list[WorkerEvent], item: WorkerEvent) -> None:
    match news[-1:], item:
        case [JobProgress(job, DecisionsMade(earlier))], JobProgress(_, DecisionsMade(later)):
            news[-1] = JobProgress(job, DecisionsMade(earlier + later))
        case _:
            news.append(item)


def carry_out(errand: bytes) -> bytes:
    """The one task. What goes in and out is pickled here, so that the scheduler has nothing to look into."""
    method, arguments = pickle.loads(errand)
    try:
        return pickle.dumps(method(get_worker().plugins[TOPIC], *arguments))
    except (BadInput, MachineFailure, OSError) as error:
        log = error.log if isinstance(error, BotRefused) else ""
        return pickle.dumps(MachineFailure(f"{error}\n{log}".strip()))


def call_off(keys: list[str], dask_worker: Worker) -> None:
    """Not a task, since every core may be taken. The sittings end with the games that they have finished."""
    station = dask_worker.plugins[TOPIC]
    assert isinstance(station, WorkerAgent)
    station.call_off(keys)
