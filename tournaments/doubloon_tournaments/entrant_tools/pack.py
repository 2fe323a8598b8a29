"""Writes the zip that an entrant hands in."""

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

# The date that a zip's members have when they are given none, as ours are.
_NO_DATE = zipfile.ZipInfo().date_time


@dataclass(frozen=True)
class Packed:
    file: Path
    hash: str
    files: list[str]


def pack_bot(word: str, out: Path | None, size_limit: int) -> Packed:
    """Without `out` the zip is named after the bot, and goes in the current folder unless that is its own."""
    if not word.strip() or not os.path.exists(word):  # noqa: PTH110
        raise BadInput(f"There is no file or folder {word[:200]!r}. Give a .py file, a folder or a zip.")
    source = find_source(word, "", Path())
    bot = source.path.resolve()
    if out is None or out.is_dir():
        beside = Path(os.path.relpath(bot.parent)) if Path.cwd().is_relative_to(bot) else Path()
        out = (out or beside) / f"{source.name}.zip"
    _check_target(out, bot)
    with tempfile.TemporaryDirectory(prefix="doubloon-") as bot_store:
        try:
            bot_hash = freeze(source, Path(bot_store), size_limit)
            pack(Path(bot_store), bot_hash, out)
        except BotRefused as refusal:
            # No verdict on the bot was asked for, so this is plain bad input.
            raise BadInput(f"{source.name}: {refusal}") from None
        except (PermissionError, FileNotFoundError, NotADirectoryError) as error:
            raise BadInput(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    with zipfile.ZipFile(out) as archive:
        return Packed(out, bot_hash, archive.namelist())


def _check_target(out: Path, bot: Path) -> None:
    if out.suffix.lower() != ".zip":
        raise BadInput(f"A bot's zip must end in .zip, and {out} does not. Choose another --out.")
    if out.resolve().is_relative_to(bot):
        raise BadInput(f"{out} would be part of the bot that it holds. Put it elsewhere, with --out.")
    if os.path.lexists(out) and not _was_packed(out):
        raise BadInput(f"{out} is there already, and `pack` did not write it. Choose another --out.")


def _was_packed(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {member.date_time for member in archive.infolist()} == {_NO_DATE}
    except (zipfile.BadZipFile, OSError):
        return False
