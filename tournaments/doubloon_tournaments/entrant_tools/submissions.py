"""Reads the BOT arguments of `check`, which name one bot, several, or a folder of submissions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.manifest import MAIN_FILE, MANIFEST_FILE, file_named, with_suffix
from doubloon_tournaments.schedule import MAX_BOTS


def read_candidates(
    arguments: Sequence[str], game: str, params: Sequence[str], observer: RunObserver
) -> list[Entry]:
    """Returns an entry for each bot to check. Raises BadInput if one is missing or there are too many."""
    # If there are several arguments, each is one submission whatever its layout, as in a league.
    if len(arguments) == 1 and (found := submissions_in(arguments[0])):
        count = format_count(len(found), "submission")
        observer.info(f"Treating {arguments[0]} as {count}. The folder of a single bot needs a bot.py.")
        arguments = found
    if len(arguments) > MAX_BOTS:
        raise BadInput(f"That is {len(arguments):,} bots. Check at most {MAX_BOTS} at a time.")
    entries = read_entries(arguments, game, params)
    # A missing bot is a mistake in the command, so it raises an error and gets no verdict.
    for entry in entries:
        entry.source(game)
    return entries


def submissions_in(argument: str) -> list[str]:
    """Returns the bots in a folder of submissions, or the matches of a pattern that no shell expanded.

    Returns an empty list for any other argument.
    """
    with suppress(OSError, ValueError):
        if not os.path.lexists(argument):
            return contents.matching(argument, Path())
        if Path(argument).is_dir() and _holds_several_bots(Path(argument)):
            return [str(entry) for entry in contents.list_folder(Path(argument))]
    return []


def _holds_several_bots(folder: Path) -> bool:
    if _is_bot_folder(folder) or file_named(folder, "package.json"):
        return False
    scripts, zips = with_suffix(folder, ".py"), with_suffix(folder, ".zip")
    folders = [entry for entry in contents.list_folder(folder) if entry.is_dir()]
    if len(scripts) + len(zips) == 1:
        # The single file is the bot, unless a folder beside it is a bot too rather than its data or package.
        return any(map(_is_bot_folder, folders))
    return len(scripts) + len(zips) + len(folders) > 1


def _is_bot_folder(folder: Path) -> bool:
    return bool(file_named(folder, MANIFEST_FILE) or file_named(folder, MAIN_FILE))
