"""Finds the bot inside whatever was submitted: a file, a folder, a zip, or one of these inside another."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from pathlib import Path

from doubloon_tournaments.launch import contents, manifest
from doubloon_tournaments.launch.build_record import read_record
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import MAIN_FILE, MANIFEST_FILE, Manifest

_MAX_NESTED_ZIPS = 2


@dataclass(frozen=True)
class Layout:
    """The folder that contains a bot, and the manifest that says how to run it."""

    folder: Path
    manifest: Manifest
    single_file: Path | None = None
    """The bot's only file, if the other files in the folder do not belong to it."""

    def files(self, size_limit: int) -> dict[str, Path]:
        """Returns the bot's files, keyed by their paths in its frozen copy.

        Raises BotRefused if they exceed `size_limit` bytes or cannot be copied.
        """
        if self.single_file is None:
            is_output = read_record(self.folder).is_output if self.manifest.build else None
            return contents.list_files(self.folder, self.manifest.exclude, size_limit, is_output)
        if self.single_file.stat().st_size > size_limit:
            raise contents.too_large_error(size_limit)
        # The file always gets the same name, so that copies of the same code have the same hash.
        return {MAIN_FILE: self.single_file}


def find_layout(path: Path, scratch: Path, size_limit: int) -> Layout:
    """Finds the bot at `path`, unpacking any zips under `scratch`. Raises BotRefused if there is no bot."""
    for depth in range(_MAX_NESTED_ZIPS + 1):
        path = unwrap(path)
        if path.is_dir():
            return Layout(path, manifest.read_manifest(path))
        if path.is_file() and path.suffix.lower() == ".py":
            return Layout(path.parent, Manifest(manifest.python_command(path)), path)
        if not path.is_file() or path.suffix.lower() != ".zip":
            if path.is_file() and (path.parent / MANIFEST_FILE).is_file():
                raise BotRefused(
                    f"{quoted(path.name)} is one file of a bot. Give its folder, {quoted(path.parent.name)}."
                )
            raise BotRefused(
                f"{quoted(path.name)} is not a bot. Give a .py file, a folder, or a .zip of a folder; "
                "a bot in another language is a folder with a bot.toml."
            )
        if depth < _MAX_NESTED_ZIPS:
            from doubloon_tournaments.launch.archive import unpack

            scratch.mkdir(parents=True, exist_ok=True)
            zip_path, path = path, Path(tempfile.mkdtemp(dir=scratch))
            unpack(zip_path, path, size_limit)
    raise BotRefused("The bot is a zip in a zip in a zip. Zip its folder once.")


def unwrap(path: Path) -> Path:
    """Descends through wrapper folders, and returns the first path that is not one.

    A wrapper contains no bot of its own, and has either exactly one zip or nothing but one folder.
    """
    for _ in range(contents.MAX_PATH_DEPTH):
        if not path.is_dir() or manifest.file_named(path, MANIFEST_FILE) or manifest.with_suffix(path, ".py"):
            break
        inside = manifest.with_suffix(path, ".zip") or contents.list_folder(path)
        if len(inside) != 1 or (inside[0].is_file() and inside[0].suffix.lower() != ".zip"):
            break
        contents.check_link(inside[0], path, inside[0].name)
        path = inside[0]
    return path
