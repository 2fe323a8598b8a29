"""The folder of a report. Only the files that an earlier report listed as its own are ever replaced."""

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

LIST = "doubloon-report.txt"
_HEADING = b"The files of a Doubloon report. `doubloon report` replaces these, and no others."
_DRAFT = ".doubloon-draft"
_OURS = re.compile(rb"([a-z]+/)?[a-z0-9][a-z0-9.-]*")
_CHOOSE = "Give --out a new or empty folder."


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Gives an empty folder to fill. If that fails, the earlier report is still whole."""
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
            _check_room(out, new, earlier)
            # Both are listed meanwhile, so that a build that is killed here can be run again.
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
        if (out / LIST).is_symlink() or not (out / LIST).is_file():
            # Hidden files may stay, so that a report can be built in a fresh Git repository.
            others = sorted(item.name for item in out.iterdir() if not item.name.startswith("."))
            if others:
                raise BadInput(f"{out} holds something that is not a report ({others[0]}). {_CHOOSE}")
        return (out / LIST).open("a+b")
    except FileExistsError:
        raise BadInput(f"{out} is a file. {_CHOOSE}") from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise BadInput(f"Cannot write in {out}: {error.strerror}. {_CHOOSE}") from None


def _read_list(listing: BinaryIO, out: Path) -> set[str]:
    listing.seek(0)
    heading, *names = listing.read().splitlines() or [_HEADING]
    if heading != _HEADING or not all(_OURS.fullmatch(name) for name in names if name):
        raise BadInput(f"{out / LIST} is not as a report left it. {_CHOOSE}")
    return {name.decode() for name in names if name}


def _write_list(listing: BinaryIO, names: Iterable[str]) -> None:
    listing.truncate(0)
    listing.write(b"\n".join([_HEADING, *sorted(name.encode() for name in names), b""]))
    listing.flush()


def _check_room(out: Path, new: set[str], earlier: set[str]) -> None:
    folders = {(out / name).parent for name in new | earlier} - {out}
    in_the_way = [out / name for name in new - earlier if os.path.lexists(out / name)]
    in_the_way += [folder for folder in folders if folder.is_symlink() or folder.is_file()]
    if in_the_way:
        raise BadInput(
            f"{min(in_the_way)} is not part of the earlier report. Move it, or choose another --out."
        )
