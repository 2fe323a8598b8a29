"""Finds each sitting a worker, and another if that one leaves or fails."""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from doubloon_tournaments.cluster.crew import Crew
from doubloon_tournaments.cluster.hand import Hand, Left, new_key
from doubloon_tournaments.cluster.orders import FrozenBot, Order, Terms
from doubloon_tournaments.cluster.parcels import Parcels
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.runner.news import Decided, Done, Failed, Job, News
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.run import TRIES

DEPARTURES_FOR_A_TRY = 10
"""Workers come and go through no sitting's fault. But one that brings down every machine must end."""


@dataclass(eq=False)
class _Voyage:
    """A job, from the runner's asking to its last news."""

    job: Job
    bots: tuple[FrozenBot | None, ...]
    failed_on: set[Hand] = field(default_factory=set)
    departures: int = 0
    decisions: int = 0
    """That have been reported from the worker that now has it."""

    def suits(self, hand: Hand) -> bool:
        return hand not in self.failed_on and not any(bot and bot.hash in hand.unfit_for for bot in self.bots)


class Dispatch:
    def __init__(
        self,
        crew: Crew,
        terms: Terms,
        parcels: Parcels,
        tell: Callable[[News | Job], None],
        onlooker: Onlooker,
    ) -> None:
        """`tell` is given the news, and any job that no worker can hold."""
        self._crew, self._terms, self._parcels = crew, terms, parcels
        self._tell, self._onlooker = tell, onlooker
        self._under_way: dict[_Voyage, asyncio.Task[None]] = {}
        self._playing: dict[str, _Voyage] = {}
        self._stopping = False

    def begin(self, job: Job, tasks: asyncio.TaskGroup) -> None:
        voyage = _Voyage(job, tuple(map(self._parcels.label, job.sitting.guests)))
        self._under_way[voyage] = tasks.create_task(self._see_through(voyage))

    def stop(self, tasks: asyncio.TaskGroup) -> None:
        self._stopping = True
        for voyage in self._under_way.keys() - self._playing.values():
            self._under_way.pop(voyage).cancel()
            self._tell(Failed(voyage.job.id, "It was stopped before it began."))
        for hand in self._crew.present:
            if hand.busy:
                tasks.create_task(hand.call_off())

    def hear(self, event: tuple[float, tuple[str, bytes]]) -> None:
        """News from another runner's sitting, or from a worker that has been given up on, is dropped."""
        _, (key, news) = event
        if key in self._playing:
            self._pass_on(self._playing[key], pickle.loads(news))

    def _pass_on(self, voyage: _Voyage, news: Sequence[News]) -> None:
        for item in news:
            if isinstance(item, Decided):
                voyage.decisions += item.decisions
            self._tell(item)

    async def _see_through(self, voyage: _Voyage) -> None:
        self._tell(await self._outcome(voyage))
        del self._under_way[voyage]

    async def _outcome(self, voyage: _Voyage) -> Done | Failed | Job:
        job = voyage.job
        while not self._stopping:
            if voyage.departures == DEPARTURES_FOR_A_TRY:
                return Failed(job.id, f"{voyage.departures} workers in a row left while they held it.")
            if len(voyage.failed_on) == TRIES or (hand := await self._crew.engage(voyage.suits)) is None:
                return job
            try:
                if await self._get_ready(hand, voyage) and (done := await self._hold(hand, voyage)):
                    return done
            except Left:
                voyage.departures += 1
            finally:
                self._crew.release(hand)
            self._pass_on(voyage, [Decided(job.id, -voyage.decisions)])
        return Failed(job.id, "It was stopped.")

    async def _get_ready(self, hand: Hand, voyage: _Voyage) -> bool:
        for bot in filter(None, voyage.bots):
            try:
                await hand.get_ready(bot, self._parcels)
            except MachineFailure as failure:
                self._onlooker.warned(
                    f"The worker {hand.name} cannot run {self._parcels.names[bot.hash]}, which runs here. "
                    f"That is not held against the bot, and it plays elsewhere.\n{failure}"
                )
            if not voyage.suits(hand):
                return False
        return True

    async def _hold(self, hand: Hand, voyage: _Voyage) -> Done | None:
        job, key = voyage.job, new_key()
        guests = tuple(replace(guest, launcher=None) for guest in job.sitting.guests)
        order = Order(
            key, self._terms, replace(job, sitting=replace(job.sitting, guests=guests)), voyage.bots
        )
        self._playing[key] = voyage
        try:
            *news, done = await hand.hold(order)
        except MachineFailure as failure:
            voyage.failed_on.add(hand)
            self._blame(hand, failure)
            return None
        finally:
            del self._playing[key]
        assert isinstance(done, Done)
        hand.failures_in_a_row = 0
        self._pass_on(voyage, news)
        return replace(done, worker=hand.name)

    def _blame(self, hand: Hand, failure: MachineFailure) -> None:
        self._onlooker.warned(f"A sitting failed on the worker {hand.name}, and is held elsewhere. {failure}")
        hand.failures_in_a_row += 1
        if hand.in_service and hand.failures_in_a_row >= TRIES:
            self._crew.refuse(hand, f"{TRIES} sittings in a row failed there. Mend it, and start it again.")
