"""The record of a bot's last build in its own folder, which lists the files that the build wrote."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

RECORD_FOLDER = ".doubloon"
_RECORD_FILE = "build.json"
_MAX_RECORD_BYTES = 8 << 20
# These begin the programs and object files of Linux, macOS and Windows, and Java's class files.
_MAGIC_NUMBERS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZ\x90\0", b"MZx\0", b"\xca\xfe\xba\xbe")


@dataclass(frozen=True)
class BuildRecord:
    """What the last build was made from, and what it wrote. `BuildRecord()` stands for no build."""

    stamp: str = ""
    """The stamp of the folder as the build left it, or "" if the build did not succeed."""
    outputs: dict[str, str] = field(default_factory=dict)
    """The `output_mark` of each file that builds have written, by its path within the bot."""

    def is_output(self, name: str, file: Path) -> bool:
        """Returns whether a build wrote this file. One that was edited since is the bot's own."""
        return name in self.outputs and file.is_file() and output_mark(file) == self.outputs[name]


def is_compiled(file: Path) -> bool:
    """Returns whether a file holds compiled code."""
    with file.open("rb") as opened:
        return opened.read(4) in _MAGIC_NUMBERS


def output_mark(file: Path) -> str:
    """Returns the file's hash, or just "compiled" for compiled code, which the author may rebuild by hand."""
    if is_compiled(file):
        return "compiled"
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def read_record(folder: Path) -> BuildRecord:
    """Returns the record in a bot's folder. One that is missing or damaged counts as no build."""
    file = folder / RECORD_FOLDER / _RECORD_FILE
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if file.is_file() and file.stat().st_size <= _MAX_RECORD_BYTES:
            record = BuildRecord(**json.loads(file.read_bytes()))
            if isinstance(record.outputs, dict):
                return record
    return BuildRecord()


def write_record(folder: Path, record: BuildRecord) -> None:
    """Replaces the record in a bot's folder atomically. The caller must hold the lock on the build."""
    unfinished = folder / RECORD_FOLDER / f"{_RECORD_FILE}.new"
    unfinished.write_text(json.dumps(asdict(record)), encoding="ascii")
    unfinished.replace(unfinished.with_name(_RECORD_FILE))
