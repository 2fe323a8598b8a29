"""A league's bots, as its sittings get them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from doubloon_rules.record import Fault
from doubloon_server.plan import Guest
from doubloon_tournaments.admission import Gate
from doubloon_tournaments.launch.frozen import discard_if_changed
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.store import Store

_DISQUALIFIED = Guest(None, benched=Fault("startup", 0, "Disqualified, and so not started."))


class Guests(Mapping[int, Guest]):
    """By bot. Each look-up asks the store, since another process can disqualify a bot at any time."""

    def __init__(self, store: Store, gate: Gate, onlooker: Onlooker) -> None:
        self._store, self._onlooker = store, onlooker
        self._names = {bot.id: bot.name for bot in store.bots() if not bot.failure}
        self._announced: set[int] = set()
        self._ready: dict[int, Guest] = {}
        out = store.disqualified()
        for bot in store.bots():
            if not bot.failure and bot.id not in out:
                assert bot.hash is not None
                discard_if_changed(store.shelf, bot.hash)
                self._ready[bot.id] = Guest(gate.launcher(bot))

    def __getitem__(self, bot: int) -> Guest:
        if bot not in self._store.disqualified():
            return self._ready[bot]
        if bot not in self._announced:
            self._announced.add(bot)
            self._onlooker.told(
                f"{self._names[bot]} is disqualified, and is started no more. "
                "Any games that it has left are listed as `startup` faults."
            )
        return _DISQUALIFIED

    def __iter__(self) -> Iterator[int]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
