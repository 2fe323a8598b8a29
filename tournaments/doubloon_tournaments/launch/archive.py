"""Unpacks untrusted zip files safely, and writes reproducible ones."""

from __future__ import annotations

import errno
import io
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from doubloon_common.formatting import format_size
from doubloon_tournaments.files.atomic import replacing
from doubloon_tournaments.files.file_names import disk_name
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused, quoted

# Ignored files, such as a zipped virtual environment, do not count toward the bot's limit on files, so the
# zip as a whole has a higher one.
_MAX_ENTRIES = 5 * contents.MAX_FILES
_MAX_DIRECTORY_BYTES = 16 << 20
_MAX_ENTRY_NAME_LENGTH = 1000
_ENTRY_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_MADE_ON_UNIX = 3
_CHUNK_SIZE = 1 << 20
_ZIP_AGAIN = "Zip the bot's folder again."
_DAMAGED = f"The file is not a zip, or is damaged. {_ZIP_AGAIN}"


class _BoundedFile(io.FileIO):
    """A zip file that refuses a huge read. zipfile makes one only for the directory, which it then parses."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_DIRECTORY_BYTES:
            limit = format_size(_MAX_DIRECTORY_BYTES)
            raise BotRefused(f"The zip's list of files is larger than {limit}. Make it with `doubloon pack`.")
        return super().read(size)


def unpack(zip_path: Path, folder: Path, size_limit: int) -> None:
    """Extracts a bot's files into `folder`.

    Raises BotRefused if the zip is damaged, unsafe, or larger than `size_limit` bytes when unpacked.
    """
    _check_before_opening(zip_path, size_limit)
    try:
        with _BoundedFile(zip_path) as file, zipfile.ZipFile(file) as archive:
            members = _bot_members(archive)
            # Members that overlap would have the same bytes decompressed again and again.
            if sum(member.compress_size for member in members.values()) > zip_path.stat().st_size:
                raise BotRefused(_DAMAGED)
            if sum(member.file_size for member in members.values()) > size_limit:
                raise contents.too_large_error(size_limit)
            bytes_left = size_limit
            for name, member in members.items():
                bytes_left -= _extract(archive, member, folder, name, bytes_left)
                if bytes_left < 0:
                    raise contents.too_large_error(size_limit)
    except BotRefused:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise BotRefused(_DAMAGED) from None
    except OSError as error:
        # A corrupt offset makes zipfile seek to before the start of the file.
        if error.errno == errno.EINVAL:
            raise BotRefused(_DAMAGED) from None
        raise


def _check_before_opening(zip_path: Path, size_limit: int) -> None:
    """Refuses a zip that is too large or has too many entries.

    This cannot wait until the zip is open, because zipfile first reads its whole directory, which could take
    minutes.
    """
    if zip_path.stat().st_size > size_limit + _CHUNK_SIZE:
        raise contents.too_large_error(size_limit)
    with zip_path.open("rb") as file:
        chunks = iter(lambda: file.read(_CHUNK_SIZE), b"")
        if sum(chunk.count(_ENTRY_SIGNATURE) for chunk in chunks) > _MAX_ENTRIES:
            raise contents.too_many_files_error()


def _bot_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Returns the checked members that belong to the bot, by their normalized paths."""
    markers = (
        _path_parts(member) for member in archive.infolist() if contents.VENV_MARKER in member.filename
    )
    venvs = {
        parts[:-1]
        for parts in markers
        if 1 < len(parts) <= contents.MAX_PATH_DEPTH and parts[-1] == contents.VENV_MARKER
    }
    members: dict[str, zipfile.ZipInfo] = {}
    folders: set[tuple[str, ...]] = set()
    for member in archive.infolist():
        parts = _path_parts(member)
        if not parts or member.filename.endswith(("/", "\\")) or any(map(contents.is_ignored, parts)):
            continue
        parents = {parts[:depth] for depth in range(1, min(len(parts), contents.MAX_PATH_DEPTH))}
        if parents & venvs:
            continue
        name = "/".join(parts)
        _check_member(name, member)
        if name in members:
            raise _duplicate_error(name)
        members[name] = member
        folders |= parents
        if len(members) + len(folders) > contents.MAX_FILES:
            raise contents.too_many_files_error()
    return members


def _path_parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    # Normalizing a name can take time that is quadratic in its length.
    if len(name) > _MAX_ENTRY_NAME_LENGTH:
        raise contents.too_long_error(name)
    if not member.flag_bits & _UTF8_NAME:
        # macOS writes names in UTF-8 without setting the flag.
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
        raise BotRefused(f"{quoted(name)} in the zip is a link. Replace it with a copy.")
    if member.flag_bits & _ENCRYPTED:
        raise BotRefused("The zip has a password. Make it again without one.")
    # With the other methods, zipfile decompresses a whole block at a time, with no limit on its size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BotRefused("The zip uses an unusual compression. Make it with Deflate, or `doubloon pack`.")


def _duplicate_error(name: str) -> BotRefused:
    return BotRefused(f"The zip contains {quoted(name)} twice. {_ZIP_AGAIN}")


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, folder: Path, name: str, limit: int) -> int:
    """Extracts one member and returns its real size, stopping early once that exceeds `limit`."""
    target, size = folder / disk_name(name), 0
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, target.open("xb") as file:
            while size <= limit and (chunk := source.read(_CHUNK_SIZE)):
                size += file.write(chunk)
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise _duplicate_error(name) from None
    target.chmod(0o755)
    return size


def write_zip(files: Mapping[str, Path], zip_path: Path) -> None:
    """Writes `files` to a zip atomically. The same names and contents always give the same bytes."""
    with replacing(zip_path) as output, zipfile.ZipFile(output, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = _MADE_ON_UNIX, (stat.S_IFREG | 0o755) << 16
            member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, files[name].stat().st_size
            with files[name].open("rb") as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)
