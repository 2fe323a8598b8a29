"""Decides which files in a folder belong to a bot, and computes the bot's hash from them."""

from __future__ import annotations

import hashlib
import os
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from doubloon_common.formatting import format_size
from doubloon_tournaments.files.file_names import disk_name, text_name
from doubloon_tournaments.launch.errors import BotRefused, quoted

MAX_FILES = 20_000
MAX_PATH_BYTES = 240
MAX_PATH_DEPTH = 32
VENV_MARKER = "pyvenv.cfg"
_IGNORED_NAMES = frozenset({"__pycache__", "__macosx", "thumbs.db", "desktop.ini", "doubloon-results"})
_SIZE_ADVICE = "Remove what it does not need, or list that under `exclude` in bot.toml."


def is_ignored(name: str) -> bool:
    """Returns whether this name is never part of a bot, such as that of a hidden file or a cache."""
    return name.startswith(".") or name.casefold() in _IGNORED_NAMES


def too_large_error(size_limit: int) -> BotRefused:
    """Returns the error for a bot that is larger than `size_limit` bytes."""
    return BotRefused(f"The bot is larger than the limit of {format_size(size_limit)}. {_SIZE_ADVICE}")


def too_many_files_error() -> BotRefused:
    """Returns the error for a bot that has more than MAX_FILES files and folders."""
    return BotRefused(f"The bot has more than {MAX_FILES:,} files and folders. {_SIZE_ADVICE}")


def too_long_error(name: str) -> BotRefused:
    """Returns the error for a path within a bot that is too long or too deep."""
    limits = f"{MAX_PATH_BYTES} bytes and {MAX_PATH_DEPTH} levels"
    return BotRefused(f"The path {quoted(name)} is too long: the limits are {limits}.")


def check_name(name: str) -> None:
    """Raises BotRefused if a path within a bot is too long, or is not valid on every operating system."""
    if "\\" in name or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise BotRefused(f"The name {quoted(name)} cannot be used on every system. Rename the file.")
    if len(name.encode()) > MAX_PATH_BYTES or name.count("/") >= MAX_PATH_DEPTH:
        raise too_long_error(name)


def list_folder(folder: Path) -> list[Path]:
    """Returns a folder's entries in sorted order, without ignored names and virtual environments."""
    kept = (entry for entry in folder.iterdir() if not is_ignored(entry.name))
    return sorted(entry for entry in kept if not os.path.lexists(entry / VENV_MARKER))


def matching(pattern: str, base: Path) -> list[str]:
    """Returns the paths that match a glob pattern, relative to `base` and without ignored names."""
    import glob

    # Path.glob does not accept an absolute pattern.
    found = glob.glob(disk_name(pattern), root_dir=base)  # noqa: PTH207
    return sorted(path for path in found if not is_ignored(Path(path).name))


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    """Returns whether a path within a bot matches one of its `exclude` patterns.

    As in .gitignore, a pattern with no slash before its end matches at any depth.
    """
    for pattern in patterns:
        subject = name if "/" in pattern.rstrip("/") else name.rpartition("/")[2]
        if fnmatchcase(subject, pattern.removeprefix("./").strip("/")):
            return True
    return False


def check_link(entry: Path, root: Path, name: str) -> None:
    """Raises BotRefused if `entry` is a symbolic link to something outside `root`."""
    if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(os.path.realpath(root)):
        raise BotRefused(f"{quoted(name)} is a link that leads out of the bot. Replace it with a copy.")


def list_files(
    root: Path, exclude: Sequence[str], size_limit: int, is_output: Callable[[str, Path], bool] | None = None
) -> dict[str, Path]:
    """Returns a bot's files, keyed by their paths in its frozen copy, less those that `is_output` accepts.

    Raises BotRefused if the bot exceeds a limit or contains something that cannot be copied.
    """
    files: dict[str, Path] = {}
    size = 0
    for count, (name, entry) in enumerate(_walk(root, root, "", exclude), 1):
        if count > MAX_FILES:
            raise too_many_files_error()
        if entry.is_dir() or (is_output and is_output(name, entry)):
            continue
        if not entry.is_file():
            raise BotRefused(f"{quoted(name)} is neither a file nor a folder. Remove it.")
        size += entry.stat().st_size
        if size > size_limit:
            raise too_large_error(size_limit)
        files[name] = entry
    return files


def all_files(folder: Path) -> dict[str, Path]:
    """Returns the files of a frozen copy, to which no `exclude` pattern and no size limit applies."""
    return list_files(folder, (), sys.maxsize)


def _walk(root: Path, folder: Path, prefix: str, exclude: Sequence[str]) -> Iterator[tuple[str, Path]]:
    for entry in list_folder(folder):
        # macOS stores an accented letter as two code points, and other systems as one.
        name = prefix + unicodedata.normalize("NFC", text_name(entry.name))
        if is_excluded(name, exclude):
            continue
        check_name(name)
        check_link(entry, root, name)
        yield name, entry
        if entry.is_dir():
            if entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve()):
                raise BotRefused(f"{quoted(name)} is a link to a folder that contains it. Remove it.")
            yield from _walk(root, entry, f"{name}/", exclude)


def hash_files(files: Mapping[str, Path]) -> str:
    """Returns the SHA-256 hash of the files' names and contents, which identifies a bot."""
    digest = hashlib.sha256()
    for name in sorted(files):
        with files[name].open("rb") as file:
            digest.update(os.fsencode(disk_name(name)) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
