"""Replaces the report in a folder. Only files that an earlier report listed as its own are overwritten."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from doubloon_common import system
from doubloon_common.errors import BadInput

FILE_LIST = "doubloon-report.txt"
_HEADING = b"The files of a Doubloon report. `doubloon report` replaces these, and no others."
_DRAFT = ".doubloon-draft"
_REPORT_PATH = re.compile(rb"([a-z]+/)?[a-z0-9][a-z0-9.-]*")
_OUT_HINT = "Give --out a new or empty folder."


@contextmanager
def staged_report_folder(out: Path) -> Iterator[Path]:
    """Yields an empty folder whose files then replace the report in `out`. A failure keeps the old report."""
    with _open_list(out) as listing:
        if not system.try_lock(listing):
            raise BadInput(f"Another report is being written to {out}. Wait for it to finish.")
        earlier = _read_list(listing, out)
        _write_list(listing, earlier)
        draft = out / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            new = {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}
            _check_no_conflicts(out, new, earlier)
            # Old and new files are both listed during the move, so that a killed build can be run again.
            _write_list(listing, earlier | new)
            for name in new:
                (out / name).parent.mkdir(exist_ok=True)
                (draft / name).replace(out / name)
            for name in earlier - new:
                (out / name).unlink(missing_ok=True)
            _write_list(listing, new)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _open_list(out: Path) -> BinaryIO:
    try:
        out.mkdir(parents=True, exist_ok=True)
        if (out / FILE_LIST).is_symlink() or not (out / FILE_LIST).is_file():
            # Hidden files may stay, so that a report can be built in a fresh Git repository.
            others = sorted(item.name for item in out.iterdir() if not item.name.startswith("."))
            if others:
                raise BadInput(f"{out} holds something that is not a report ({others[0]}). {_OUT_HINT}")
        return (out / FILE_LIST).open("a+b")
    except FileExistsError:
        raise BadInput(f"{out} is a file. {_OUT_HINT}") from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise BadInput(f"Cannot write in {out}: {error.strerror}. {_OUT_HINT}") from None


def _read_list(listing: BinaryIO, out: Path) -> set[str]:
    listing.seek(0)
    heading, *names = listing.read().splitlines() or [_HEADING]
    if heading != _HEADING or not all(_REPORT_PATH.fullmatch(name) for name in names if name):
        raise BadInput(f"{out / FILE_LIST} was changed after the report was written. {_OUT_HINT}")
    return {name.decode() for name in names if name}


def _write_list(listing: BinaryIO, names: Iterable[str]) -> None:
    listing.truncate(0)
    listing.write(b"\n".join([_HEADING, *sorted(name.encode() for name in names), b""]))
    listing.flush()


def _check_no_conflicts(out: Path, new: set[str], earlier: set[str]) -> None:
    folders = {(out / name).parent for name in new | earlier} - {out}
    conflicts = [out / name for name in new - earlier if os.path.lexists(out / name)]
    conflicts += [folder for folder in folders if folder.is_symlink() or folder.is_file()]
    if conflicts:
        raise BadInput(f"{min(conflicts)} is not part of the earlier report. Move it, or change --out.")
