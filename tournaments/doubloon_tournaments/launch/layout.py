"""Finds the bot inside whatever was handed in: a file, a folder, a zip, or one wrapped in another."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from pathlib import Path

from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import (
    MAIN_FILE,
    MANIFEST_FILE,
    Manifest,
    file_named,
    python_command,
    read_manifest,
    with_suffix,
)

_MOST_ZIPS = 2


@dataclass(frozen=True)
class Layout:
    folder: Path
    manifest: Manifest
    lone_file: Path | None = None
    """Set if the bot is this one file, and the rest of the folder is not its own."""

    def files(self, size_limit: int) -> dict[str, Path]:
        if self.lone_file is None:
            return contents.list_files(self.folder, self.manifest.exclude, size_limit)
        if self.lone_file.stat().st_size > size_limit:
            raise contents.too_large(size_limit)
        # Under one name, copies of the same code have the same hash.
        return {MAIN_FILE: self.lone_file}


def find_layout(path: Path, scratch: Path, size_limit: int) -> Layout:
    """Zips are unpacked under `scratch`."""
    for zips in range(_MOST_ZIPS + 1):
        path = unwrap(path)
        if path.is_dir():
            return Layout(path, read_manifest(path))
        if path.is_file() and path.suffix.lower() == ".py":
            return Layout(path.parent, Manifest(python_command(path)), path)
        if not path.is_file() or path.suffix.lower() != ".zip":
            raise BotRefused(
                f"{quoted(path.name)} is not a bot. Give a .py file, a folder, or a .zip of a folder; "
                "a bot in another language is a folder with a bot.toml."
            )
        if zips < _MOST_ZIPS:
            from doubloon_tournaments.launch.archive import unpack

            scratch.mkdir(parents=True, exist_ok=True)
            zip_path, path = path, Path(tempfile.mkdtemp(dir=scratch))
            unpack(zip_path, path, size_limit)
    raise BotRefused("The bot is a zip in a zip in a zip. Zip its folder once.")


def unwrap(path: Path) -> Path:
    """Goes down through folders that hold no bot of their own, but one zip or nothing but one folder."""
    for _ in range(contents.DEEPEST_PATH):
        if not path.is_dir() or file_named(path, MANIFEST_FILE) or with_suffix(path, ".py"):
            break
        inside = with_suffix(path, ".zip") or contents.entries(path)
        if len(inside) != 1 or (inside[0].is_file() and inside[0].suffix.lower() != ".zip"):
            break
        contents.check_link(inside[0], path, inside[0].name)
        path = inside[0]
    return path
