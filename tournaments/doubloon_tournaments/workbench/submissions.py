"""Tells a folder of submissions from the folder of one bot."""

from __future__ import annotations

import glob
import os
from contextlib import suppress
from pathlib import Path

from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.recipe import MAIN_FILE, RECIPE_FILE, named, with_suffix


def submissions_in(word: str) -> list[str]:
    """The bots in a folder of submissions, or those that match a pattern that no shell has expanded.
    Empty for any other word."""
    with suppress(OSError, ValueError):
        if not os.path.lexists(word):
            # Path.glob takes no absolute pattern.
            matches = sorted(glob.glob(word))  # noqa: PTH207
            return [match for match in matches if not contents.is_clutter(Path(match).name)]
        if Path(word).is_dir() and _holds_several(Path(word)):
            return [str(entry) for entry in contents.entries(Path(word))]
    return []


def _holds_several(folder: Path) -> bool:
    if _is_plainly_a_bot(folder) or named(folder, "package.json"):
        return False
    scripts, zips = with_suffix(folder, ".py"), with_suffix(folder, ".zip")
    folders = [entry for entry in contents.entries(folder) if entry.is_dir()]
    if len(scripts) + len(zips) == 1:
        # That one file is the bot, unless a folder beside it is more than its data or its package.
        return any(map(_is_plainly_a_bot, folders))
    return len(scripts) + len(zips) + len(folders) > 1


def _is_plainly_a_bot(folder: Path) -> bool:
    return bool(named(folder, RECIPE_FILE) or named(folder, MAIN_FILE))
