"""Runs the steps that prepare a frozen bot, each with a time limit and a size limit."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import format_seconds, format_size
from doubloon_server.launcher import CannotStart, ProcessExit
from doubloon_server.log import BotLog
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.bot_store import sanitize_tree
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.process import ChildProcess
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.reaper import reaper

BUILD_MEMORY = 2 << 30
"""A build's memory limit, unless the bot's own is higher. Compilers need more than most bots do."""
BUILD_GROWTH = 5
"""A build may fill its folder to this many times the size limit."""
_MAX_ENTRIES = 200_000
_MAX_PATH_BYTES = 1000
_MIN_FREE_BYTES = 1 << 20
_MIN_PAUSE = 2.0
"""A poll that takes this many seconds means that Doubloon was suspended. That time is not counted."""


def build(step: Program, limits: Limits) -> None:
    """Runs a bot's build command in its folder. Raises BotRefused if it fails or exceeds a limit."""
    _run_step(step, "The build", limits, BUILD_GROWTH * limits.size, must_succeed=True)


def compile_bytecode(program: Program, limits: Limits) -> None:
    """Compiles the Python files in the program's folder.

    A sandboxed bot cannot save bytecode, so it would otherwise compile its modules at every start.
    """
    step = replace(program, command=(PYTHON, "-I", "-S", "-m", "compileall", "-qq", "-x", "/tests/", "."))
    max_bytes = BUILD_GROWTH * max(limits.size, _folder_size(step.folder) or 0)
    # A failure is tolerated, because the bot may never import the file that does not compile.
    _run_step(step, "Compiling the Python files", limits, max_bytes, must_succeed=False)


def _run_step(step: Program, label: str, limits: Limits, max_bytes: int, *, must_succeed: bool) -> None:
    log = BotLog(())
    step = replace(step, memory=max(limits.memory, BUILD_MEMORY))
    try:
        process = step.start_build(log.write)
    except CannotStart as error:
        raise BotRefused(f"{label} cannot run {quoted(step.command[0])}.", str(error)) from None
    process_exit = wait_for_step(process, label, log, step.folder, max_bytes, limits.build_time)
    if process_exit.exit_code != 0 or process_exit.kind == FaultKind.MEMORY:
        check_disk_space(step.folder)
        if must_succeed:
            command = quoted(shlex.join(step.command))
            raise BotRefused(f"{label}, {command}, failed. {process_exit.cause}", log_text(log))
    sanitize_tree(step.folder)


def wait_for_step(
    process: ChildProcess, label: str, log: BotLog, folder: Path, max_bytes: int, timeout: float
) -> ProcessExit:
    """Waits for a step's process to exit, and returns how it ended.

    Raises BotRefused if it runs for more than `timeout` seconds or `folder` grows past `max_bytes`. `label`
    names the step in those messages.
    """

    def check_size() -> None:
        size = _folder_size(folder)
        if size is None:
            problem = "too many files, or folders that are unreadable or too deep"
            raise BotRefused(f"{label} created {problem}.", log_text(log))
        if size > max_bytes:
            raise BotRefused(f"{label} wrote more than the {format_size(max_bytes)} allowed.", log_text(log))

    deadline = time.monotonic() + timeout
    try:
        with reaper(None, ()) as register_with_reaper:
            register_with_reaper(process.pid)
            polled_at = time.monotonic()
            while (process_exit := process.exit_status(0.1)) is None:
                if (waited := time.monotonic() - polled_at) > _MIN_PAUSE:
                    deadline += waited
                if time.monotonic() > deadline:
                    raise too_slow_error(label, timeout, log)
                check_size()
                polled_at = time.monotonic()
    finally:
        process.stop()
    check_size()
    return process_exit


def too_slow_error(label: str, timeout: float, log: BotLog) -> BotRefused:
    """Returns the error for the step called `label`, which ran for more than `timeout` seconds."""
    limit = f"{format_seconds(timeout)} (build_time)"
    return BotRefused(f"{label} took longer than the limit of {limit}.", log_text(log))


def check_disk_space(folder: Path) -> None:
    """Raises OSError if the disk is nearly full, so that the bot is not blamed for a failed step."""
    if shutil.disk_usage(folder).free < _MIN_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def log_text(log: BotLog) -> str:
    """Returns everything in the log as one string."""
    return "".join(entry.text for entry in log.entries())


def _folder_size(folder: Path) -> int | None:
    """Returns the total size in bytes, or None if the tree is too large, too deep or not readable."""
    size = count = 0
    folders = [str(folder)]
    for current in folders:
        try:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(current) as entries:
                for entry in entries:
                    count += 1
                    if count > _MAX_ENTRIES or len(os.fsencode(entry.path)) > _MAX_PATH_BYTES:
                        return None
                    size += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except PermissionError:
            return None
    return size
