"""Decides, before each sitting, whether a league's bot is started or a stand-in plays its seat."""

from __future__ import annotations

from doubloon.internal.faults import FaultKind
from doubloon_rules.record import Fault
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.launch.frozen import discard_if_changed
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.store import Store

DISQUALIFIED = Fault(FaultKind.STARTUP, 0, "Disqualified, and so not started.")
"""The fault of a seat that a stand-in plays. Reinstating a bot finds its games by the stored message."""


class BotSpecs:
    """Builds every bot that may still play, and provides the specs that sittings start them from."""

    def __init__(self, store: Store, admitter: Admitter, observer: RunObserver) -> None:
        self._store, self._observer = store, observer
        self._announced: set[int] = set()
        self._ready: dict[int, BotSpec] = {}
        for bot in store.active_bots():
            assert bot.hash is not None
            discard_if_changed(store.bot_store, bot.hash)
            self._ready[bot.id] = admitter.spec_of(bot)

    def fetch(self, bot: int) -> BotSpec:
        """Returns the bot's spec. It queries the store, since another process may have disqualified it."""
        if bot not in self._store.disqualified():
            return self._ready[bot]
        name = self._store.bots()[bot].name
        if bot not in self._announced:
            self._announced.add(bot)
            self._observer.info(
                f"{name} is disqualified, and will not be started again. "
                "Any games that it has left are listed as `startup` faults."
            )
        return BotSpec(name, None, benched=DISQUALIFIED)
