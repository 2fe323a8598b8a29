"""Recognizes the sample bots by their code."""

from contextlib import suppress
from functools import cache

from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.source import Source, content_hash


@cache
def sample_hashes(game: str) -> frozenset[str]:
    """Returns the hashes of a game's sample bots, which keep nothing from one game to another."""
    return frozenset(content_hash(Source(path, name)) for name, path in sample_bots(game).items())


def is_sample(entry: Entry, game: str) -> bool:
    """Returns whether an entry that has not been frozen yet is a file with the code of a sample bot."""
    with suppress(BadInput, OSError):
        source = entry.source(game)
        return source.path.suffix == ".py" and content_hash(source) in sample_hashes(game)
    return False
