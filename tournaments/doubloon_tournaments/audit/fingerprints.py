"""Turns source code into fingerprints. A fingerprint is the hash of a short run of tokens."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from doubloon_bots import starters
from doubloon_tournaments.audit.tokens import MAX_FILE_BYTES, is_source, read_tokens
from doubloon_tournaments.launch import contents

RUN_LENGTH = 11
MAX_BOT_BYTES = 500_000
# An edit of one token makes RUN_LENGTH new fingerprints, and a new line makes about twenty.
_MAX_LIGHT_EDIT = 100

Fingerprints = Mapping[int, tuple[str, int]]
"""The file and the line in which each fingerprint first occurs."""


@dataclass(frozen=True)
class Code:
    """The fingerprints of one bot."""

    own: Fingerprints
    """The fingerprints that are in no starter."""
    supplied: int
    """The number of fingerprints that are in a starter."""
    unread: tuple[str, ...]
    """The source files that were too large to read."""

    @property
    def is_edited_starter(self) -> bool:
        """Whether the bot is a starter with few changes or none."""
        return len(self.own) < min(_MAX_LIGHT_EDIT, self.supplied)


def read_frozen_code(folder: Path) -> Code:
    """Returns the fingerprints of a frozen bot."""
    return read_code(contents.all_files(folder))


def read_code(files: Mapping[str, Path]) -> Code:
    """Returns the fingerprints of the source files among `files`. The smallest files are read first."""
    sizes = {name: file.stat().st_size for name, file in files.items() if is_source(name)}
    found: dict[int, tuple[str, int]] = {}
    unread, total = [], 0
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        total += sizes[name]
        if sizes[name] > MAX_FILE_BYTES or total > MAX_BOT_BYTES:
            unread.append(name)
            continue
        for fingerprint, line in _fingerprints(files[name]):
            found.setdefault(fingerprint, (name, line))
    supplied = _starter_fingerprints()
    own = {fingerprint: place for fingerprint, place in found.items() if fingerprint not in supplied}
    return Code(own, len(found) - len(own), tuple(unread))


@cache
def _starter_fingerprints() -> frozenset[int]:
    files = (file for file in Path(starters.__file__).parent.glob("*/**/*") if is_source(file.name))
    return frozenset(fingerprint for file in files for fingerprint, _ in _fingerprints(file))


def _fingerprints(file: Path) -> Iterable[tuple[int, int]]:
    """Yields the fingerprint and the first line of each run of tokens in the file."""
    tokens = read_tokens(file)
    shapes = tuple(token.shape for token in tokens)
    for start in range(len(tokens) - RUN_LENGTH + 1):
        yield hash(shapes[start : start + RUN_LENGTH]), tokens[start].line
