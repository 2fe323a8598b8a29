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

from doubloon_rules.errors import BadInput
from doubloon_tournaments.cluster.orders import TOPIC, FrozenBot, Order, Terms, with_launchers
from doubloon_tournaments.cluster.stock import Stock
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.runner.news import Decided, Done, Failed, News
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.probe import start_once

NEWS_EVERY = 1.0
"""Seconds. One runner hears from every core of the cluster."""
_GLANCE = 0.1


class Station(WorkerPlugin):
    name = TOPIC

    def __init__(self, stock: Stock, onlooker: Onlooker) -> None:
        self._stock, self._onlooker = stock, onlooker
        self._idle: SimpleQueue[LocalPool] = SimpleQueue()
        self._called_off: set[object] = set()
        self._closed = False

    # Errands

    def has(self, bot: FrozenBot, terms: Terms) -> bool:
        return self._stock.has(bot, terms)

    def receive(self, bot: FrozenBot, terms: Terms, packed: bytes, lock: bytes) -> None:
        self._stock.receive(bot, terms, packed, lock)
        self._onlooker.told(f"Fetched the bot {bot.hash[:12]}.")

    def get_ready(self, bot: FrozenBot, terms: Terms) -> None:
        """The bot has been built and started on the runner, so whatever fails here is this machine's fault.
        Without the trial start, a worker that lacks Node.js would cost such a bot its games."""
        program = self._stock.prepare(bot, terms)
        with self._pool() as pool:
            absence = start_once({0: program}, terms.setup, terms.limits.clocks, pool)[0].absence
        if absence is not None:
            raise MachineFailure(f"It did not start. {absence.message}")

    def hold(self, order: Order) -> list[News]:
        """Returns the news that has not been sent yet, with Done last."""
        news: list[News] = []
        sent_at = time.monotonic()
        programs = [self._stock.program(bot, order.terms) if bot else None for bot in order.bots]
        with self._pool() as pool:
            pool.submit(with_launchers(order.job, programs))
            while not isinstance(heard := pool.hear(_GLANCE), Done | Failed):
                if heard is not None:
                    _gather(news, heard)
                if self._closed or order.key in self._called_off:
                    pool.stop()
                if news and time.monotonic() - sent_at > NEWS_EVERY:
                    get_worker().log_event(TOPIC, (order.key, pickle.dumps(news)))
                    news, sent_at = [], time.monotonic()
        self._called_off.discard(order.key)
        if isinstance(heard, Failed):
            raise MachineFailure(heard.message)
        return [*news, replace(heard, protections=self._stock.sandbox(order.terms).protections)]

    @contextmanager
    def _pool(self) -> Iterator[LocalPool]:
        """One for each errand, so that one runner's Ctrl-C leaves another's sittings alone."""
        try:
            pool = self._idle.get_nowait()
        except Empty:
            pool = LocalPool(1, Onlooker())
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


def _gather(news: list[News], item: News) -> None:
    if news and isinstance(last := news[-1], Decided) and isinstance(item, Decided):
        news[-1] = Decided(item.job, last.decisions + item.decisions)
    else:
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
    assert isinstance(station, Station)
    station.call_off(keys)
