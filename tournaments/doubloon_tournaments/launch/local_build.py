"""Builds a bot in its own folder, if its files have changed since it was last built there."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_common.shell import shell_command
from doubloon_server.launcher import CannotStart
from doubloon_server.log import BotLog
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.bot_store import exclusive_lock
from doubloon_tournaments.launch.build import log_text, too_slow_error
from doubloon_tournaments.launch.build_record import (
    RECORD_FOLDER,
    BuildRecord,
    is_compiled,
    output_mark,
    read_record,
    write_record,
)
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.layout import Layout
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.reaper import reaper

# A larger file is data, and is identified by its size and time to avoid reading it before every match.
_MAX_BYTES_READ = 1 << 20


def build_if_changed(layout: Layout, name: str, time_limit: float, observer: RunObserver) -> None:
    """Runs the build of the bot called `name`, unless its folder is as the last build left it.

    Raises BotRefused, with the compiler's output, if the build fails or takes over `time_limit` seconds.
    """
    if _is_fresh(layout):
        return
    if not os.access(layout.folder, os.W_OK):
        advice = "Add --sandbox to have a copy built."
        raise BadInput(f"{name} must be built, but you may not write in {layout.folder}. {advice}")
    with exclusive_lock(layout.folder / RECORD_FOLDER, "building"):
        # Another command may have built the bot while this one waited for the lock.
        if not _is_fresh(layout):
            observer.info(f"Building {name}: {shell_command(*layout.manifest.build)}")
            _build_and_record(layout, name, time_limit, observer)


def _is_fresh(layout: Layout) -> bool:
    return read_record(layout.folder).stamp == _stamp(layout, _file_stamps(layout))


def _build_and_record(layout: Layout, name: str, time_limit: float, observer: RunObserver) -> None:
    folder, before = layout.folder, _file_stamps(layout)
    previous = read_record(folder)
    outputs = {path for path in before if previous.is_output(path, folder / path)}
    succeeded = False
    try:
        if printed := _run_build(layout, name, time_limit).strip():
            observer.info(printed)
        succeeded = True
    finally:
        # Even a build that failed or was interrupted may have left files, which are not the bot's.
        after = _file_stamps(layout)
        written = [path for path in after if after[path] != before.get(path)]
        # A file that the author made stays the author's if a build rewrites it, as a formatter does.
        authors = before.keys() - previous.outputs.keys()
        outputs |= {path for path in written if path not in authors or is_compiled(folder / path)}
        outputs &= after.keys()
        # The sources are stamped as they were at the start, so that an edit during the build is noticed.
        built_from = before | {path: after[path] for path in outputs}
        stamp = _stamp(layout, built_from) if succeeded else ""
        write_record(folder, BuildRecord(stamp, {path: output_mark(folder / path) for path in outputs}))


def _run_build(layout: Layout, name: str, time_limit: float) -> str:
    """Runs the build command with the user's own rights and environment, and returns what it printed."""
    log = BotLog(())
    try:
        process = Program(layout.manifest.build, layout.folder).start_build(log.write)
    except CannotStart as error:
        raise BotRefused(f"The build of {name} did not start. {error}") from None
    try:
        with reaper(None, ()) as register_with_reaper:
            register_with_reaper(process.pid)
            process_exit = process.exit_status(time_limit)
    finally:
        process.stop()
    if process_exit is None:
        raise too_slow_error(f"The build of {name}", time_limit, log)
    if process_exit.exit_code != 0:
        raise BotRefused(f"The build of {name} failed. {process_exit.cause}", log_text(log))
    return log_text(log)


def _file_stamps(layout: Layout) -> dict[str, str]:
    """Returns a value for each file that is not excluded, which changes when the file does."""
    try:
        files = contents.list_files(layout.folder, layout.manifest.exclude, sys.maxsize)
    except BotRefused as refusal:
        raise BadInput(f"{layout.folder.name}: {refusal}") from None
    return {path: _file_stamp(file) for path, file in files.items()}


def _file_stamp(file: Path) -> str:
    status = file.stat()
    if not file.is_file() or status.st_size > _MAX_BYTES_READ:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _stamp(layout: Layout, file_stamps: dict[str, str]) -> str:
    """Combines the files' stamps with those of the excluded files that `run` names, such as the binary."""
    named = {word: layout.folder / word for word in layout.manifest.run if Path(word).name}
    excluded = {word: file for word, file in named.items() if Path(word).as_posix() not in file_stamps}
    found = {word: _file_stamp(file) for word, file in excluded.items() if os.path.exists(file)}  # noqa: PTH110
    return hashlib.sha256(json.dumps([file_stamps, found], sort_keys=True).encode()).hexdigest()
