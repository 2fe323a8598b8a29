"""The steps that make a frozen bot ready, each held to a time and a size."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import show_seconds, show_size
from doubloon_server.launcher import CannotStart, ProcessExit
from doubloon_server.log import BotLog
from doubloon_tournaments.launch.bot_store import sanitize_tree
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.process import ChildProcess
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.reaper import reaper

if TYPE_CHECKING:
    from doubloon_tournaments.config.limits import Limits

BUILD_MEMORY = 2 << 30
"""Compilers need more than most bots. A bot's own limit holds if it is higher."""
BUILD_GROWTH = 5
"""A build may fill its folder to this many times the size limit."""
_MOST_ENTRIES = 200_000
_LONGEST_PATH = 1000
_NEARLY_FULL = 1 << 20


def build(step: Program, limits: Limits) -> None:
    _run_in_copy(step, "The build", limits, BUILD_GROWTH * limits.size, must_succeed=True)


def compile_bytecode(program: Program, limits: Limits) -> None:
    """A sandboxed bot cannot save bytecode, and would compile its modules at every start."""
    step = replace(program, command=(PYTHON, "-I", "-S", "-m", "compileall", "-qq", "-x", "/tests/", "."))
    room = BUILD_GROWTH * max(limits.size, _bytes_in(step.folder) or 0)
    # A file that does not compile may be one that is never imported.
    _run_in_copy(step, "Compiling the Python files", limits, room, must_succeed=False)


def _run_in_copy(step: Program, what: str, limits: Limits, room: int, *, must_succeed: bool) -> None:
    log = BotLog(())
    step = replace(step, memory=max(limits.memory, BUILD_MEMORY))
    try:
        process = step.start_build(log.write)
    except CannotStart as error:
        raise BotRefused(
            f"{what} cannot run {quoted(step.command[0])}. Is it installed?", str(error)
        ) from None
    death = see_through(process, what, log, step.folder, room, limits.build_time)
    if death.exit_code != 0 or death.kind == FaultKind.MEMORY:
        check_disk(step.folder)
        if must_succeed:
            raise BotRefused(
                f"{what}, {quoted(shlex.join(step.command))}, failed. {death.cause}", text_of(log)
            )
    sanitize_tree(step.folder)


def see_through(
    process: ChildProcess, what: str, log: BotLog, folder: Path, room: int, seconds: float
) -> ProcessExit:
    """Waits for a step to end, and refuses the bot if it takes too long or fills `folder` past `room`."""

    def check_size() -> None:
        size = _bytes_in(folder)
        if size is None:
            raise BotRefused(
                f"{what} made too many files, or folders that are locked or too deep.", text_of(log)
            )
        if size > room:
            raise BotRefused(f"{what} wrote more than the {show_size(room)} that it may.", text_of(log))

    deadline = time.monotonic() + seconds
    try:
        with reaper(None, ()) as register_with_reaper:
            register_with_reaper(process.pid)
            while (death := process.exit_status(0.1)) is None:
                if time.monotonic() > deadline:
                    limit = f"{show_seconds(seconds)} (build_time)"
                    raise BotRefused(f"{what} took longer than the limit of {limit}.", text_of(log))
                check_size()
    finally:
        process.stop()
    check_size()
    return death


def check_disk(folder: Path) -> None:
    if shutil.disk_usage(folder).free < _NEARLY_FULL:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def text_of(log: BotLog) -> str:
    return "".join(entry.text for entry in log.entries())


def _bytes_in(folder: Path) -> int | None:
    """None if it cannot be counted."""
    size = count = 0
    folders = [str(folder)]
    for current in folders:
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(current) as entries:
                for entry in entries:
                    count += 1
                    if count > _MOST_ENTRIES or len(os.fsencode(entry.path)) > _LONGEST_PATH:
                        return None
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except PermissionError:
            return None
    return size
