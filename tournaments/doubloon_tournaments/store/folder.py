"""The files of a results folder, and the lock that lets one runner at a time use it."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from doubloon_common import system
from doubloon_common.errors import BadInput

RESULTS_HOME = Path("doubloon-results")
DATABASE = "results.sqlite"
BOT_STORE = "bots"
"""The frozen bots."""
LOCK = "runner.lock"
REPORT = "report"
CONTEST_DATABASE = "contest.sqlite"
FINALS = "finals"
"""In a contest's folder, the results folder of its finals."""


def fresh_folder(kind: str) -> Path:
    """Makes a folder that no other command has, under the current one."""
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    _make(RESULTS_HOME)
    for attempt in count(1):
        folder = RESULTS_HOME / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def has_results(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def has_contest(folder: Path) -> bool:
    return (folder / CONTEST_DATABASE).is_file()


def is_served_by_contest(report: Path) -> bool:
    report = report.resolve()
    return report.parts[-2:] == (FINALS, REPORT) and has_contest(report.parents[1])


def check_unused(folder: Path) -> None:
    if has_results(folder):
        raise BadInput(f"{folder} already holds results, which are never overwritten. Choose another --out.")
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give --out a new or empty folder.")
    # A run that was killed before it stored anything leaves its lock, and perhaps frozen bots.
    ours = (LOCK, BOT_STORE, f"{DATABASE}.new") if (folder / LOCK).exists() else ()
    others = sorted(item.name for item in folder.glob("*") if item.name not in (*ours, ".DS_Store"))
    if others:
        raise BadInput(
            f"{folder} already holds something else ({others[0]}). Give --out a new or empty folder."
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    _make(folder)
    try:
        lock = (folder / LOCK).open("ab")
    except PermissionError:
        raise BadInput(f"You may not write in {folder}. Choose another --out.") from None
    with lock:
        if not system.try_lock(lock):
            raise BadInput(f"Another runner is using {folder}. Wait for it to finish, or stop it.")
        yield


@contextmanager
def claim_folder(out: Path | None, kind: str) -> Iterator[Path]:
    """A locked folder, either new or, for a league, one to resume. If nothing comes to be stored in it,
    nothing is left of it."""
    folder = out or fresh_folder(kind)
    if kind != "league" or not has_results(folder):
        check_unused(folder)
    made = out is None or not folder.exists()
    with locked(folder):
        try:
            yield folder
        finally:
            if not has_results(folder):
                _clear(folder, made)


def _clear(folder: Path, made: bool) -> None:
    shutil.rmtree(folder / BOT_STORE, ignore_errors=True)
    with suppress(OSError):
        (folder / f"{DATABASE}.new").unlink(missing_ok=True)
        (folder / LOCK).unlink()
        if made:
            folder.rmdir()
            if folder.parent == RESULTS_HOME:
                RESULTS_HOME.rmdir()


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
        raise BadInput(f"Cannot make the folder {folder}: {error.strerror}. Choose another --out.") from None
