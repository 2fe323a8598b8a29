"""Zips the runner's frozen bots for upload to workers."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.cluster.bundle_cache import read_pins
from doubloon_tournaments.cluster.messages import FrozenBot, hash_pins
from doubloon_tournaments.launch.frozen import pack
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.store import Store

MAX_TRANSFERS = 4
"""How many uploads may run at once. Each is held whole in the runner's and the scheduler's memory."""


class BotBundles:
    """The bots of one league, each zipped when a worker first needs it."""

    def __init__(self, store: Store, scratch: Path) -> None:
        """The zips are written in the folder `scratch`."""
        self._bot_store, self._scratch = store.bot_store, scratch
        bots = [(bot.hash, bot.name) for bot in store.bots() if bot.hash and not bot.failure]
        self.names = dict(reversed(bots))
        """Each bot's name, by its hash."""
        self._pins_hashes = {bot: hash_pins(read_pins(self._bot_store, bot)) for bot in self.names}
        self._packing, self._transfers = asyncio.Lock(), asyncio.Semaphore(MAX_TRANSFERS)

    def reference(self, spec: BotSpec) -> FrozenBot | None:
        """Returns how a worker identifies this bot, or None if the bot is not started."""
        if spec.benched:
            return None
        program = spec.launcher
        assert isinstance(program, Program) and program.hash is not None, "The bot must be frozen."
        return FrozenBot(program.hash, self._pins_hashes[program.hash], program.params)

    @asynccontextmanager
    async def sending(self, bot: FrozenBot) -> AsyncIterator[tuple[bytes, bytes]]:
        """Yields the bot's zip and its resolved requirements. At most MAX_TRANSFERS are in memory at once."""
        packed = self._scratch / f"{bot.hash}.zip"
        async with self._packing:
            if not packed.exists():
                await asyncio.to_thread(pack, self._bot_store, bot.hash, packed)
        async with self._transfers:
            yield await asyncio.to_thread(packed.read_bytes), read_pins(self._bot_store, bot.hash)
