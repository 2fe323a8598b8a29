"""Which of a folder's files belong to a bot, and the hash that they are known by."""

from __future__ import annotations

import hashlib
import os
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from doubloon_common.formatting import show_size
from doubloon_tournaments.launch.errors import BotRefused, quoted

MOST_FILES = 20_000
LONGEST_PATH = 240
DEEPEST_PATH = 32
VENV_MARK = "pyvenv.cfg"
_CLUTTER = frozenset({"__pycache__", "__macosx", "thumbs.db", "desktop.ini", "doubloon-results"})
_SLIM_DOWN = "Remove what it does not need, or list that under `exclude` in bot.toml."


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _CLUTTER


def too_large(size_limit: int) -> BotRefused:
    return BotRefused(f"The bot is larger than the limit of {show_size(size_limit)}. {_SLIM_DOWN}")


def too_many() -> BotRefused:
    return BotRefused(f"The bot has more than {MOST_FILES:,} files and folders. {_SLIM_DOWN}")


def check_name(name: str) -> None:
    if "\\" in name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise BotRefused(f"The name {quoted(name)} cannot be used on every system. Rename the file.")
    if len(name.encode()) > LONGEST_PATH or name.count("/") >= DEEPEST_PATH:
        raise BotRefused(
            f"The path {quoted(name)} is too long: the limits are {LONGEST_PATH} bytes "
            f"and {DEEPEST_PATH} levels."
        )


def entries(folder: Path) -> list[Path]:
    """What a folder holds, without clutter and virtual environments."""
    kept = (entry for entry in folder.iterdir() if not is_clutter(entry.name))
    return sorted(entry for entry in kept if not os.path.lexists(entry / VENV_MARK))


def matching(pattern: str, base: Path) -> list[str]:
    """The paths that fit a shell's pattern, relative to `base` and without clutter."""
    import glob

    # Path.glob takes no absolute pattern.
    found = glob.glob(pattern, root_dir=base)  # noqa: PTH207
    return sorted(path for path in found if not is_clutter(Path(path).name))


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    """As in .gitignore, a pattern with no slash before its end matches at any depth."""
    for pattern in patterns:
        subject = name if "/" in pattern.rstrip("/") else name.rpartition("/")[2]
        if fnmatchcase(subject, pattern.removeprefix("./").strip("/")):
            return True
    return False


def check_link(entry: Path, root: Path, name: str) -> None:
    if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(os.path.realpath(root)):
        raise BotRefused(f"{quoted(name)} is a link that leads out of the bot. Put a copy in its place.")


def list_files(root: Path, exclude: Sequence[str], size_limit: int) -> dict[str, Path]:
    """A bot's files, by the names that they have in its frozen copy."""
    files: dict[str, Path] = {}
    size = 0
    for count, (name, entry) in enumerate(_walk(root, root, "", exclude), 1):
        if count > MOST_FILES:
            raise too_many()
        if entry.is_dir():
            continue
        if not entry.is_file():
            raise BotRefused(f"{quoted(name)} is neither a file nor a folder. Remove it.")
        size += entry.stat().st_size
        if size > size_limit:
            raise too_large(size_limit)
        files[name] = entry
    return files


def _walk(root: Path, folder: Path, prefix: str, exclude: Sequence[str]) -> Iterator[tuple[str, Path]]:
    for entry in entries(folder):
        # macOS spells an accented letter as two code points, and other systems as one.
        name = prefix + unicodedata.normalize("NFC", entry.name)
        if is_excluded(name, exclude):
            continue
        check_name(name)
        check_link(entry, root, name)
        yield name, entry
        if entry.is_dir():
            if entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve()):
                raise BotRefused(f"{quoted(name)} is a link to a folder that holds it. Remove it.")
            yield from _walk(root, entry, f"{name}/", exclude)


def hash_files(files: Mapping[str, Path]) -> str:
    whole = hashlib.sha256()
    for name in sorted(files):
        with files[name].open("rb") as file:
            whole.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
