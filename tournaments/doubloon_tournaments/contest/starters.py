"""The starter bots that a contest offers: those that its host can build and run."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from doubloon_bots.starters import languages_for
from doubloon_tournaments.contest.distribution import zipped
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.entrant_tools.starter import write_starter
from doubloon_tournaments.launch.manifest import read_manifest
from doubloon_tournaments.launch.toolchains import usable_toolchains

FOLDER = "my_bot"
_LANGUAGES = {
    "python": ("Python", "bot.py"),
    "node": ("JavaScript", "bot.js"),
    "cpp": ("C++", "bot.cpp"),
    "rust": ("Rust", "bot.rs"),
    "java": ("Java", "MyBot.java"),
}
"""The name of each language, and the starter's file that holds the decisions."""


@dataclass(frozen=True)
class Starter:
    """The files that `doubloon new` writes for one game and language."""

    language: str
    title: str
    main_file: str
    files: dict[str, bytes]
    programs: tuple[str, ...]
    """The compiler and the runtime that the host must have."""

    @property
    def code(self) -> str:
        """The text of the main file."""
        return self.files[self.main_file].decode()

    def as_zip(self) -> bytes:
        """Returns the starter as a zip of one folder."""
        return zipped({f"{FOLDER}/{name}": content for name, content in self.files.items()})


def offered_starters(contest: Contest) -> dict[str, Starter]:
    """Returns the starters whose programs all run for bots on this host, by language."""
    game = contest.settings.setup.game
    usable = {toolchain.program for toolchain in usable_toolchains(contest.settings.sandbox)}
    starters = (_starter(game, language) for language in languages_for(game))
    return {starter.language: starter for starter in starters if usable.issuperset(starter.programs)}


@cache
def _starter(game: str, language: str) -> Starter:
    with tempfile.TemporaryDirectory(prefix="doubloon-") as parent:
        folder = Path(parent, FOLDER)
        files = {name: (folder / name).read_bytes() for name in write_starter(game, folder, language)}
        manifest = read_manifest(folder)
    programs = tuple(word for word in (*manifest.build[:1], manifest.run[0]) if "/" not in word)
    return Starter(language, *_LANGUAGES[language], files, programs)
