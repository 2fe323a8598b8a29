"""Prepares a failure's message, which can hold a traceback or a compiler's output, for an entrant to read."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from doubloon_server.bot_connection import MORE_STARTUP_TIME
from doubloon_tournaments.launch.advice import MEMORY_SETTING
from doubloon_tournaments.launch.sandbox.mounts import LIST_PROGRAMS, MOVE_PROGRAM

MAX_LENGTH = 200
_PYTHON_FRAME = re.compile(r'  File "(.+)", line (\d+)')
# The frames of the bot's own files do not match this. Those of Python, its packages and the SDK do.
_LIBRARY = re.compile(r"^<|/(site-packages|lib/python3[\d.]*|doubloon(_\w+)?)/")
_ERROR = re.compile(
    r"""\S+:\d+(:\d+)?:\ (fatal\ )?error:         # g++ and javac
      | error(\[E\d+\])?:                         # rustc and uv
      | Exception\ in\ thread                     # Java
      | [\w.]*(Error|Exception)(\ \[\w+\])?:      # Node.js
      | thread\ .*\ panicked\ at                  # Rust
      | \ *what\(\):                              # C++
      | \S+\ undefined\ reference                 # the linker""",
    re.VERBOSE,
)


def for_entrant(message: str) -> str:
    """Leaves out the advice on flags, settings and installs, which only whoever runs the games can follow."""
    for advice in LIST_PROGRAMS, MOVE_PROGRAM:
        message = message.replace(advice, "The Start page lists the compilers and runtimes for bots.")
    return message.replace(MORE_STARTUP_TIME, "").replace(MEMORY_SETTING, "")


def failure_summary(message: str) -> str:
    """Returns the error that a failure's message quotes, with its place if known, or else the first line."""
    lines = [line[: 2 * MAX_LENGTH] for line in for_entrant(message).splitlines() if line.strip()] or [""]
    summary = _python_error(lines) or _other_error(lines) or _ending(lines) or lines[0]
    return summary if len(summary) <= MAX_LENGTH else f"{summary[: MAX_LENGTH - 1]}\N{HORIZONTAL ELLIPSIS}"


def _python_error(lines: list[str]) -> str | None:
    """Returns the line that ends the last traceback, after the innermost place in the bot's own files."""
    frames = {index: frame for index, line in enumerate(lines) if (frame := _PYTHON_FRAME.match(line))}
    error = (
        next((line for line in lines[max(frames) :] if not line.startswith(" ")), None) if frames else None
    )
    own = [frame for frame in frames.values() if not _LIBRARY.search(frame[1])]
    return f"{PurePosixPath(own[-1][1]).name}, line {own[-1][2]}: {error}" if error and own else error


def _other_error(lines: list[str]) -> str | None:
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if _ERROR.match(line):
            # rustc gives the place on the next line, and a Rust panic its message.
            if following.lstrip().startswith("--> "):
                return f"{following.split('--> ')[1]}: {line}"
            return f"{line} {following}" if line.endswith(":") else line.strip()
    return None


def _ending(lines: list[str]) -> str | None:
    """Returns how a process ended with its last output, or the message's advice if it exited with 0."""
    command = next((index for index, line in enumerate(lines) if line.startswith("Command: ")), 0)
    if command and lines[0].endswith("exited with code 0.") and lines[command + 1 :]:
        return " ".join(line.strip() for line in lines[command + 1 :])
    if "Its last output:" in lines[: max(command - 1, 0)]:
        return f"{lines[0]} Its last output: {lines[command - 1].strip()}"
    return None
