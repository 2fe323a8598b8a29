"""Writes the zip that an entrant submits."""

from __future__ import annotations

import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze, pack
from doubloon_tournaments.launch.source import find_source

# A zip member that is given no date gets this one. All the members that `pack` writes have it.
_NO_DATE = zipfile.ZipInfo().date_time


@dataclass(frozen=True)
class PackedBot:
    """A zip that `pack_bot` wrote, with the bot's hash and the paths inside the zip."""

    file: Path
    hash: str
    files: list[str]


def pack_bot(path: str, out: Path | None, size_limit: int) -> PackedBot:
    """Freezes the bot at `path` and writes it as a zip. Raises BadInput if it cannot.

    Unless `out` names a file, the zip is named after the bot. Without `out` it goes in the current folder, or
    beside the bot if the current folder is inside the bot.
    """
    if not path.strip() or not os.path.exists(path):  # noqa: PTH110
        raise BadInput(f"There is no file or folder {path[:200]!r}. Give a .py file, a folder or a zip.")
    source = find_source(path, "", Path())
    bot = source.path.resolve()
    if out is None or out.is_dir():
        default_folder = Path(os.path.relpath(bot.parent)) if Path.cwd().is_relative_to(bot) else Path()
        out = (out or default_folder) / f"{source.name}.zip"
    _check_target(out, bot)
    with tempfile.TemporaryDirectory(prefix="doubloon-") as bot_store:
        try:
            bot_hash = freeze(source, Path(bot_store), size_limit)
            pack(Path(bot_store), bot_hash, out)
        except BotRefused as refusal:
            # The user did not ask for a verdict on the bot, so this is ordinary bad input.
            raise BadInput(f"{source.name}: {refusal}") from None
        except (PermissionError, FileNotFoundError, NotADirectoryError) as error:
            raise BadInput(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    with zipfile.ZipFile(out) as archive:
        return PackedBot(out, bot_hash, archive.namelist())


def _check_target(out: Path, bot: Path) -> None:
    if out.suffix.lower() != ".zip":
        raise BadInput(f"A bot's zip must end in .zip, and {out} does not. Choose another --out.")
    if out.resolve().is_relative_to(bot):
        raise BadInput(f"{out} would be part of the bot that it holds. Put it elsewhere, with --out.")
    if os.path.lexists(out) and not _was_packed(out):
        raise BadInput(f"{out} already exists, and `pack` did not write it. Choose another --out.")


def _was_packed(path: Path) -> bool:
    """Returns whether the file looks like a zip that `pack` wrote, which is safe to replace."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {member.date_time for member in archive.infolist()} == {_NO_DATE}
    except (zipfile.BadZipFile, OSError):
        return False
