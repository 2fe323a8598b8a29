"""The bots that `check` is given: one, several, or a folder of submissions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.manifest import MAIN_FILE, MANIFEST_FILE, file_named, with_suffix
from doubloon_tournaments.schedule import MOST_BOTS


def read_candidates(
    words: Sequence[str], game: str, params: Sequence[str], observer: RunObserver
) -> list[Entry]:
    # Of several words each is one submission, however it is laid out, as it would be in a league.
    if len(words) == 1 and (found := submissions_in(words[0])):
        count = f"{len(found):,} submission{'s' * (len(found) > 1)}"
        observer.info(f"{words[0]} is taken as {count}. One bot's folder has a bot.py.")
        words = found
    if len(words) > MOST_BOTS:
        raise BadInput(f"That is {len(words):,} bots. Check at most {MOST_BOTS} at a time.")
    entries = read_entries(words, game, params)
    # A bot that is not there is a slip in the command, not a verdict on a bot.
    for entry in entries:
        entry.source(game)
    return entries


def submissions_in(word: str) -> list[str]:
    """The bots in a folder of submissions, or those that match a pattern that no shell has expanded.
    Empty for any other word."""
    with suppress(OSError, ValueError):
        if not os.path.lexists(word):
            return contents.matching(word, Path())
        if Path(word).is_dir() and _holds_several(Path(word)):
            return [str(entry) for entry in contents.entries(Path(word))]
    return []


def _holds_several(folder: Path) -> bool:
    if _is_plainly_a_bot(folder) or file_named(folder, "package.json"):
        return False
    scripts, zips = with_suffix(folder, ".py"), with_suffix(folder, ".zip")
    folders = [entry for entry in contents.entries(folder) if entry.is_dir()]
    if len(scripts) + len(zips) == 1:
        # That one file is the bot, unless a folder beside it is more than its data or its package.
        return any(map(_is_plainly_a_bot, folders))
    return len(scripts) + len(zips) + len(folders) > 1


def _is_plainly_a_bot(folder: Path) -> bool:
    return bool(file_named(folder, MANIFEST_FILE) or file_named(folder, MAIN_FILE))
