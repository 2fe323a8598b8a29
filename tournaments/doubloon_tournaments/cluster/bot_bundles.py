"""The runner's frozen bots, as workers ask for them."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.cluster.bundle_cache import read_lock
from doubloon_tournaments.cluster.messages import FrozenBot, hash_lock
from doubloon_tournaments.launch.frozen import pack
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.store import Store

MOST_UNDER_WAY = 4
"""Each is held whole in the memory of the runner and of the scheduler."""


class BotBundles:
    def __init__(self, store: Store, scratch: Path) -> None:
        """Zips are made in `desk`, once each."""
        self._bot_store, self._scratch = store.bot_store, scratch
        bots = [(bot.hash, bot.name) for bot in store.bots() if bot.hash and not bot.failure]
        self.names = dict(reversed(bots))
        """By hash."""
        self._lock_hashes = {bot: hash_lock(read_lock(self._bot_store, bot)) for bot in self.names}
        self._packing, self._room = asyncio.Lock(), asyncio.Semaphore(MOST_UNDER_WAY)

    def label(self, spec: BotSpec) -> FrozenBot | None:
        if spec.benched:
            return None
        program = spec.launcher
        assert isinstance(program, Program) and program.hash is not None, "Only a frozen bot can travel."
        return FrozenBot(program.hash, self._lock_hashes[program.hash], program.params)

    @asynccontextmanager
    async def sending(self, bot: FrozenBot) -> AsyncIterator[tuple[bytes, bytes]]:
        """Yields its zip and its lock."""
        packed = self._scratch / f"{bot.hash}.zip"
        async with self._packing:
            if not packed.exists():
                await asyncio.to_thread(pack, self._bot_store, bot.hash, packed)
        async with self._room:
            yield await asyncio.to_thread(packed.read_bytes), read_lock(self._bot_store, bot.hash)
