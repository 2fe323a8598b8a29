"""The files of a results folder, and the lock that lets one runner at a time use it."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from doubloon_common import system
from doubloon_common.errors import BadInput

RESULTS_HOME = Path("doubloon-results")
DATABASE = "results.sqlite"
BOT_STORE = "bots"
"""The subfolder that holds the frozen bots."""
LOCK = "runner.lock"
REPORT = "report"
CONTEST_DATABASE = "contest.sqlite"
FINALS = "finals"
"""The subfolder of a contest that holds the results of its finals."""


def _new_timestamped_folder(kind: str) -> Path:
    """Creates a folder in RESULTS_HOME, with a name that no other command is using."""
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    _make_folder(RESULTS_HOME)
    for attempt in count(1):
        folder = RESULTS_HOME / (stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def has_results(folder: Path) -> bool:
    """Returns whether the folder has a results database."""
    return (folder / DATABASE).is_file()


def has_contest(folder: Path) -> bool:
    """Returns whether the folder has a contest database."""
    return (folder / CONTEST_DATABASE).is_file()


def is_served_by_contest(report: Path) -> bool:
    """Returns whether this is the report folder of a contest's finals, which the contest's server serves."""
    report = report.resolve()
    return report.parts[-2:] == (FINALS, REPORT) and has_contest(report.parents[1])


def check_unused(folder: Path) -> None:
    """Raises BadInput unless the folder is missing, is empty, or has only the leftovers of a killed run."""
    if has_results(folder):
        raise BadInput(f"{folder} already holds results, which are never overwritten. Choose another --out.")
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Give --out a new or empty folder.")
    # A run that was killed before it stored anything leaves its lock, and perhaps frozen bots.
    leftovers = (LOCK, BOT_STORE, f"{DATABASE}.new") if (folder / LOCK).exists() else ()
    others = sorted(item.name for item in folder.glob("*") if item.name not in (*leftovers, ".DS_Store"))
    if others:
        raise BadInput(
            f"{folder} already holds something else ({others[0]}). Give --out a new or empty folder."
        )


@contextmanager
def locked(folder: Path) -> Iterator[IO[bytes]]:
    """Creates the folder if necessary, and holds its lock. Raises BadInput if another runner has the lock."""
    _make_folder(folder)
    try:
        lock = (folder / LOCK).open("ab")
    except PermissionError:
        raise BadInput(f"You may not write in {folder}. Choose another --out.") from None
    with lock:
        if not system.try_lock(lock):
            raise BadInput(f"Another runner is using {folder}. Wait for it to finish, or stop it.")
        yield lock


@contextmanager
def claim_folder(out: Path | None, kind: str) -> Iterator[Path]:
    """Yields a locked results folder: `out`, or a new one with a timestamp in its name.

    Only `league`, `compare` and `tune` may claim a folder that already has results, in order to resume. If
    the block stores no results, everything that was created for it is removed.
    """
    folder = out or _new_timestamped_folder(kind)
    if kind not in ("league", "compare", "tune") or not has_results(folder):
        check_unused(folder)
    created = out is None or not folder.exists()
    with locked(folder) as lock:
        try:
            yield folder
        finally:
            if not has_results(folder):
                _remove_leftovers(folder, lock, created)


def no_results_message(path: Path) -> str:
    """Returns the error message for a path that has no results. It suggests a nearby folder if it can."""
    from difflib import get_close_matches

    if has_contest(path):
        return f"{path} is a contest. Its ladder is on its pages, and its finals are in {path / FINALS}."
    files = (file for parent in (RESULTS_HOME, path.parent) for file in parent.glob(f"*/{DATABASE}"))
    nearby = {file.parent.name: file.parent for file in files}
    if inside := list(path.glob(f"*/{DATABASE}")):
        hint = f"The newest folder inside it is {max(inside, key=lambda file: file.stat().st_mtime).parent}."
    elif nearest := get_close_matches(path.name, nearby, n=1, cutoff=0.5):
        hint = f"Did you mean {nearby[nearest[0]]}?"
    else:
        hint = "Give the folder that `match` or `league` named at its end."
    return f"There are no results in {path if path.name else path.resolve()}. {hint}"


def _remove_leftovers(folder: Path, lock: IO[bytes], created: bool) -> None:
    shutil.rmtree(folder / BOT_STORE, ignore_errors=True)
    with suppress(OSError):
        (folder / f"{DATABASE}.new").unlink(missing_ok=True)
        # Windows cannot delete a file that is open, and so also keeps it for a runner that opens it now.
        if sys.platform == "win32":
            lock.close()
        (folder / LOCK).unlink()
        if created:
            folder.rmdir()
            if folder.parent == RESULTS_HOME:
                RESULTS_HOME.rmdir()


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
        raise BadInput(f"Cannot make the folder {folder}: {error.strerror}. Choose another --out.") from None
