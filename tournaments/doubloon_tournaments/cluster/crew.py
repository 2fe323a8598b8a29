"""The workers that a runner may use just now."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from distributed import Client

from doubloon_tournaments.cluster.hand import ROLL_CALL_EVERY, Hand
from doubloon_tournaments.cluster.network import LONGEST_SILENCE
from doubloon_tournaments.cluster.orders import TOPIC, Terms
from doubloon_tournaments.runner.onlooker import Onlooker


class Crew:
    def __init__(self, client: Client, terms: Terms, onlooker: Onlooker) -> None:
        self._client, self._terms, self._onlooker = client, terms, onlooker
        self._hands: dict[tuple[str, object], Hand] = {}
        self._changed = asyncio.Event()
        self._strangers: set[Hand] = set()
        self.jobs: int | None = None
        """Of all that are in service, once those who were here first have been met. For any thread."""

    @property
    def present(self) -> list[Hand]:
        return list(self._hands.values())

    @property
    def in_service(self) -> list[Hand]:
        return [hand for hand in self._hands.values() if hand.in_service]

    async def keep_roll(self, tasks: asyncio.TaskGroup) -> None:
        """Raises OSError once the scheduler is lost."""
        first = None
        while self._client.status == "running" and (scheduler := self._client.scheduler):
            async with asyncio.timeout(LONGEST_SILENCE):
                roll = await scheduler.identity(n_workers=-1)
            # A new scheduler knows nothing of our tasks, though Dask would reconnect to it.
            if (first := first or roll["id"]) != roll["id"]:
                break
            self._take_roll(roll["workers"], tasks)
            await asyncio.sleep(ROLL_CALL_EVERY)
        raise ConnectionError

    def _take_roll(self, workers: dict[str, dict[str, Any]], tasks: asyncio.TaskGroup) -> None:
        present = {(address, known.get(TOPIC, {}).get("token")): known for address, known in workers.items()}
        for gone in self._hands.keys() - present.keys():
            hand = self._hands.pop(gone)
            if hand.in_service:
                again = " Its sittings are held again." if hand.busy else ""
                self._onlooker.told(f"The worker {hand.name} left.{again}")
            hand.leave()
        for new in present.keys() - self._hands.keys():
            self._hands[new] = Hand(self._client, new[0], present[new], self._terms)
            self._strangers.add(self._hands[new])
            tasks.create_task(self._welcome(self._hands[new]))
        self._recount()

    async def _welcome(self, hand: Hand) -> None:
        objection = await hand.objection()
        self._strangers.remove(hand)
        if hand.has_left:
            return
        if objection is not None:
            self.refuse(hand, objection)
            return
        self._onlooker.told(f"The worker {hand.name} joined, with {hand.jobs} job{'s' * (hand.jobs > 1)}.")
        if self._terms.sandbox != "off" and hand.badge and hand.badge["warning"]:
            self._onlooker.warned(f"On the worker {hand.name}: {hand.badge['warning']}")
        hand.in_service = True
        self._recount()

    def refuse(self, hand: Hand, why: str) -> None:
        self._onlooker.warned(f"The worker {hand.name} is refused. {why}")
        hand.in_service = False
        self._recount()

    async def engage(self, suits: Callable[[Hand], bool]) -> Hand | None:
        """Waits for a free core on a worker that suits. None if there are workers, and none of them does."""
        while True:
            hands = self.in_service
            suited = list(filter(suits, hands))
            if hands and not suited:
                return None
            if free := [hand for hand in suited if hand.busy < hand.jobs]:
                hand = min(free, key=lambda hand: hand.busy / hand.jobs)
                hand.busy += 1
                return hand
            await self._changed.wait()

    def release(self, hand: Hand) -> None:
        hand.busy -= 1
        self._recount()

    def _recount(self) -> None:
        if self.jobs is not None or not self._strangers:
            self.jobs = sum(hand.jobs for hand in self.in_service)
        self._changed.set()
        self._changed.clear()
