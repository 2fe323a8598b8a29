"""Tells from the start of a bot's program how it must be run, or why this system cannot run it."""

from __future__ import annotations

import codecs
import os
import platform
import re
import sys
from pathlib import Path

from doubloon_server.launcher import CannotStart
from doubloon_tournaments.launch.errors import quoted

SHELLS = ("sh", "bash", "dash", "zsh")
_INTERPRETERS = {
    ".py": ["python"],
    ".sh": ["sh"],
    ".jar": ["java", "-jar"],
    **{suffix: ["node"] for suffix in (".js", ".cjs", ".mjs")},
}
_SYSTEM_NAMES = {"win32": "Windows", "darwin": "macOS", "linux": "Linux"}
_SIGNATURES = {
    "win32": (b"MZ",),
    "darwin": (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"),
    "linux": (b"\x7fELF",),
}
# These are values of the field e_machine, which is at this place in a Linux program's header.
_PROCESSORS = {b"\x3e\0": "x86_64", b"\xb7\0": "aarch64"}
_PROCESSOR_FIELD = slice(18, 20)
_HEAD_BYTES = 256
# Linux allows an argument of 128 KB.
_MAX_SCRIPT_BYTES = 100_000
_REBUILD = "Include its source, and give bot.toml a `build` command that compiles it."


def interpreter_for(file: Path) -> list[str]:
    """Returns the words that must go before this file to run it, which are none if it runs by itself.

    Raises CannotStart if it was made for another system or processor.
    """
    head, suffix = _read(file, _HEAD_BYTES).removeprefix(codecs.BOM_UTF8), file.suffix.lower()
    if suffix in (".bat", ".cmd", ".ps1") and sys.platform != "win32":
        advice = "Put the command that it runs in bot.toml."
        raise CannotStart(f"{quoted(file.name)} is a script that runs only on Windows. {advice}")
    if line := re.match(rb"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?(?!-|\S*=))?([^\s\0][^\r\n\0]*)", head):
        return line[1].decode(errors="replace").split()
    if suffix in _INTERPRETERS:
        return _INTERPRETERS[suffix]
    if b"\0" in head:
        _check_binary(file.name, head)
        return []
    # A shell treats any other text file as a shell script.
    return ["sh"] if head and sys.platform != "win32" else []


def script_with_unix_endings(file: Path) -> str | None:
    """Returns a shell script's text without Windows's line endings and byte order mark, if it has either."""
    data = _read(file, _MAX_SCRIPT_BYTES + 1)
    converted = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    if converted == data or b"\0" in data:
        return None
    if len(data) > _MAX_SCRIPT_BYTES:
        raise CannotStart(f"{quoted(file.name)} has Windows line endings (CRLF). Save it with LF.")
    return os.fsdecode(converted)


def _read(file: Path, size: int) -> bytes:
    """Returns the start of a file, or nothing if it is unreadable. Running it will then say why."""
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except PermissionError:
        return b""


def _check_binary(name: str, head: bytes) -> None:
    made_for = next((system for system, starts in _SIGNATURES.items() if head.startswith(starts)), None)
    if made_for and sys.platform in _SYSTEM_NAMES and made_for != sys.platform:
        theirs, ours = _SYSTEM_NAMES[made_for], _SYSTEM_NAMES[sys.platform]
        raise CannotStart(f"{quoted(name)} is a program for {theirs}, and this is {ours}. {_REBUILD}")
    processor, ours = _PROCESSORS.get(head[_PROCESSOR_FIELD]), platform.machine()
    if made_for == "linux" and processor not in (None, ours):
        raise CannotStart(f"{quoted(name)} is a program for {processor}, and this is {ours}. {_REBUILD}")
