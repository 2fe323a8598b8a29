"""Copies the entrants' active bots out of a contest, for a league or the next season."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import MAX_LENGTH, unique_name
from doubloon_tournaments.contest.entrants import entrants
from doubloon_tournaments.contest.folder import Contest, is_new_or_empty
from doubloon_tournaments.files.file_names import disk_name
from doubloon_tournaments.launch.bot_store import copy_files
from doubloon_tournaments.launch.contents import is_ignored
from doubloon_tournaments.launch.frozen import verified_files

_UNPORTABLE = re.compile(r'[<>:"/\\|?*]|[. ]$|^\.')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_MAX_NAME_BYTES = 240


@dataclass(frozen=True)
class ExportedBot:
    """An entrant's active bot. The field names are keys in the JSON output."""

    name: str
    folder: str
    """The name of its folder, which differs from `name` if that could not be a file's name."""
    version: int
    hash: str
    owner: str | None


def export_bots(contest: Contest, out: Path) -> list[ExportedBot]:
    """Copies the active bot of each entrant that is not disqualified into a new or empty folder."""
    if not is_new_or_empty(out):
        raise BadInput(f"{out} already holds something. Give a new or empty folder.")
    with contest.database() as database:
        everyone = [entrant for entrant in entrants(database) if not entrant.disqualified]
    bots: list[ExportedBot] = []
    # Names that need no change go first, so that a changed name cannot take one of them.
    for entrant in sorted(everyone, key=lambda entrant: _folder_name(entrant.name) != entrant.name):
        if entrant.hash and entrant.version:
            folder = unique_name(_folder_name(entrant.name), [bot.folder for bot in bots])
            bots.append(ExportedBot(entrant.name, folder, entrant.version, entrant.hash, entrant.owner))
    if not bots:
        raise BadInput("No entrant has a bot that passed its check, so there is nothing to export.")
    try:
        # The folder is private, as the contest's is, since it will contain every entrant's code.
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
        raise BadInput(f"Cannot make the folder {out}: {error.strerror}.") from None
    try:
        for bot in bots:
            copy_files(verified_files(contest.bot_store, bot.hash), out / disk_name(bot.folder))
    except BaseException:
        # A league would mistake a partial export for all the bots.
        for bot in bots:
            shutil.rmtree(out / disk_name(bot.folder), ignore_errors=True)
        raise
    return bots


def _folder_name(name: str) -> str:
    """Returns the nearest name that every system allows for a folder, and that `bots_from` does not skip."""
    name = _UNPORTABLE.sub("_", name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore"))
    return f"_{name}"[:MAX_LENGTH] if is_ignored(name) or _WINDOWS_DEVICE.fullmatch(name) else name
