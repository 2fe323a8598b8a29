"""The frozen bots that a worker has fetched, and the programs that it has made of them."""

from __future__ import annotations

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from doubloon_tournaments.cluster.orders import FrozenBot, Terms, hash_lock
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.launch.frozen import freeze, is_whole, prepare
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.launch.shelf import alone, discard, frozen_folder, lock_file
from doubloon_tournaments.launch.source import Source


class Stock:
    """Several threads, and several workers of one machine, may use one folder at once."""

    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self._folder, self._sandbox = folder, sandbox
        self._programs: dict[tuple[Path, str], Program] = {}

    def sandbox(self, terms: Terms) -> Sandbox:
        return Sandbox() if terms.sandbox == "off" else self._sandbox

    def has(self, bot: FrozenBot, terms: Terms) -> bool:
        shelf = self._shelf(bot, terms)
        return is_whole(shelf, bot.hash) and hash_lock(read_lock(shelf, bot.hash)) == bot.lock_hash

    def receive(self, bot: FrozenBot, terms: Terms, packed: bytes, lock: bytes) -> None:
        shelf = self._shelf(bot, terms)
        with alone(shelf, bot.hash), tempfile.TemporaryDirectory(prefix="doubloon-") as desk:
            if self.has(bot, terms):
                return
            discard(frozen_folder(shelf, bot.hash))
            if lock:
                lock_file(shelf, bot.hash).write_bytes(lock)
            parcel = Path(desk, "bot.zip")
            parcel.write_bytes(packed)
            # The runner has held it to the size limit already.
            freeze(Source(parcel, "bot"), shelf, sys.maxsize)
            if not self.has(bot, terms):
                raise MachineFailure(f"What arrived does not have the hash {bot.hash}.")

    def prepare(self, bot: FrozenBot, terms: Terms) -> Program:
        """Installs and builds it, unless that has been done."""
        shelf = self._shelf(bot, terms)
        program = prepare(shelf, bot.hash, bot.params, terms.limits, self.sandbox(terms))
        self._programs[shelf, bot.hash] = program
        return program

    def program(self, bot: FrozenBot, terms: Terms) -> Program:
        """Of a bot that is prepared, without reading all its files again."""
        program = self._programs[self._shelf(bot, terms), bot.hash]
        if not program.folder.is_dir():
            raise MachineFailure(f"{program.folder} has been removed.")
        return replace(program, params=bot.params, memory=terms.limits.memory)

    def _shelf(self, bot: FrozenBot, terms: Terms) -> Path:
        # What was built or run without walls may have been changed by any bot.
        walls = "open" if self.sandbox(terms).bubblewrap is None else "walled"
        return self._folder / f"{walls}-{bot.lock_hash[:16]}"


def read_lock(shelf: Path, bot_hash: str) -> bytes:
    """Empty for a bot with no requirements."""
    file = lock_file(shelf, bot_hash)
    return file.read_bytes() if file.exists() else b""
