"""Zips: unpacking a stranger's, and writing ours."""

from __future__ import annotations

import errno
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused, quoted

# Clutter, such as a zipped virtual environment, does not count as the bot's, but it has a limit too.
_MOST_ENTRIES = 5 * contents.MOST_FILES
_ENTRY_MARK = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_MADE_ON_UNIX = 3
_CHUNK = 1 << 20
_ZIP_AGAIN = "Zip the bot's folder again."


def unpack(zip_path: Path, folder: Path, size_limit: int) -> None:
    _check_outside(zip_path, size_limit)
    try:
        with zipfile.ZipFile(zip_path) as archive:
            members = _members(archive)
            if sum(member.file_size for member in members.values()) > size_limit:
                raise contents.too_large(size_limit)
            room = size_limit
            for name, member in members.items():
                room -= _copy(archive, member, folder, name, room)
                if room < 0:
                    raise contents.too_large(size_limit)
    except BotRefused:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise _damaged() from None
    except OSError as error:
        # A false offset makes zipfile seek to before the start.
        if error.errno == errno.EINVAL:
            raise _damaged() from None
        raise


def _damaged() -> BotRefused:
    return BotRefused(f"The file is not a zip, or is damaged. {_ZIP_AGAIN}")


def _check_outside(zip_path: Path, size_limit: int) -> None:
    """zipfile reads the whole directory before anything can be counted, which could take minutes."""
    if zip_path.stat().st_size > size_limit + _CHUNK:
        raise contents.too_large(size_limit)
    with zip_path.open("rb") as file:
        if sum(chunk.count(_ENTRY_MARK) for chunk in iter(lambda: file.read(_CHUNK), b"")) > _MOST_ENTRIES:
            raise contents.too_many()


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    named = [(_parts(member), member) for member in archive.infolist()]
    venvs = {parts[:-1] for parts, _ in named if len(parts) > 1 and parts[-1] == contents.VENV_MARK}
    members: dict[str, zipfile.ZipInfo] = {}
    folders: set[tuple[str, ...]] = set()
    for parts, member in named:
        if not parts or member.filename.endswith(("/", "\\")) or any(map(contents.is_clutter, parts)):
            continue
        above = {parts[:depth] for depth in range(1, min(len(parts), contents.DEEPEST_PATH))}
        if above & venvs:
            continue
        name = "/".join(parts)
        _check_member(name, member)
        if name in members:
            raise _twice(name)
        members[name] = member
        folders |= above
        if len(members) + len(folders) > contents.MOST_FILES:
            raise contents.too_many()
    return members


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or (parts and name.startswith("/")) or any(part[1:2] == ":" for part in parts):
        raise BotRefused(f"The zip has a path that leads out of it, {quoted(name)}. {_ZIP_AGAIN}")
    return parts


def _check_member(name: str, member: zipfile.ZipInfo) -> None:
    contents.check_name(name)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise BotRefused(f"{quoted(name)} in the zip is a link. Put a copy in its place.")
    if member.flag_bits & _ENCRYPTED:
        raise BotRefused("The zip has a password. Make it again without one.")
    # zipfile expands the other methods without bound, a whole block at a time.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BotRefused("The zip uses an unusual compression. Make it with Deflate, or `doubloon pack`.")


def _twice(name: str) -> BotRefused:
    return BotRefused(f"The zip holds {quoted(name)} twice. {_ZIP_AGAIN}")


def _copy(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path, name: str, room: int) -> int:
    """Returns the bytes that really came, and stops once they are more than `room`."""
    target, size = folder / name, 0
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, target.open("xb") as file:
            while size <= room and (chunk := source.read(_CHUNK)):
                size += file.write(chunk)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise _twice(name) from None
    target.chmod(0o755)
    return size


def write_zip(files: Mapping[str, Path], zip_path: Path) -> None:
    """The same files give the same bytes, whenever they were made."""
    partial = zip_path.with_name(f".{zip_path.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w") as archive:
            for name in sorted(files):
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = _MADE_ON_UNIX, (stat.S_IFREG | 0o755) << 16
                member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, files[name].stat().st_size
                with files[name].open("rb") as source, archive.open(member, "w") as target:
                    shutil.copyfileobj(source, target)
        partial.replace(zip_path)
    finally:
        partial.unlink(missing_ok=True)
