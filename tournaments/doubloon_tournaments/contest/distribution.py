"""Packs the Doubloon that is running as a wheel, so that entrants can install it from the contest.

The files are taken from a list, never by walking a folder, so that nothing which was left beside the code is
published. An installed wheel has that list in its RECORD. For an editable install it comes from git, or else
from the list that hatch_build.py wrote during the install.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath

import tomli

from doubloon import __version__

WHEEL_NAME = f"doubloon-{__version__}-py3-none-any.whl"
_DIST_INFO = f"doubloon-{__version__}.dist-info"
_WHEEL_METADATA = b"Wheel-Version: 1.0\nGenerator: doubloon\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# The installer's own records are left out. One of them has the path that the host installed from.
_METADATA_FILES = ("METADATA", "entry_points.txt", "licenses/LICENSE")
_PACKAGE = Path(__file__).parents[1]
_CHECKOUT = _PACKAGE.parents[1]


def shipped_file(path: str) -> Path:
    """Returns one of the docs by its path in a checkout. A wheel has a copy of them inside this package."""
    return (_PACKAGE if (_PACKAGE / path).exists() else _CHECKOUT) / path


@cache
def own_wheel() -> bytes:
    """Returns the wheel. The same files always give the same bytes."""
    installed = metadata.distribution("doubloon")
    files = dict(_recorded_files(installed))
    if not any(file.samefile(__file__) for file in files.values()):
        files = dict(_checkout_files(installed))
    contents = {name: file.read_bytes() for name, file in sorted(files.items())}
    for name in _METADATA_FILES:
        contents[f"{_DIST_INFO}/{name}"] = (installed.read_text(name) or "").encode()
    contents[f"{_DIST_INFO}/WHEEL"] = _WHEEL_METADATA
    contents[f"{_DIST_INFO}/RECORD"] = _record(contents)
    return zipped(contents)


def zipped(contents: dict[str, bytes]) -> bytes:
    """Returns a zip of these files, without the times or permissions that they have on this machine."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _recorded_files(installed: metadata.Distribution) -> Iterator[tuple[str, Path]]:
    for file in installed.files or ():
        top = file.parts[0]
        if top.startswith("doubloon") and top.isidentifier() and file.suffix != ".pyc":
            yield file.as_posix(), Path(file.locate())


def _checkout_files(installed: metadata.Distribution) -> Iterator[tuple[str, Path]]:
    """Yields each listed file of the checkout that pyproject.toml puts in a wheel, with its name there."""
    project = tomli.loads((_CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    targets = {folder: PurePosixPath(folder).name for folder in wheel["packages"]} | wheel["force-include"]
    paths = _tracked_files() or (installed.read_text("extra_metadata/sources.txt") or "").splitlines()
    if not paths:
        raise OSError(f"No wheel can be served, as nothing lists the files of {_CHECKOUT}. Install it again.")
    for path in paths:
        for source, target in targets.items():
            if path.startswith(f"{source}/") and (_CHECKOUT / path).is_file():
                yield target + path.removeprefix(source), _CHECKOUT / path


def _tracked_files() -> list[str]:
    """Returns the files that git tracks in the checkout, or none if git cannot tell."""
    if (_CHECKOUT / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            listed = subprocess.run(["git", "ls-files", "-z"], cwd=_CHECKOUT, capture_output=True, check=True)
            return listed.stdout.decode().split("\0")[:-1]
    return []


def _record(contents: dict[str, bytes]) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow((name, f"sha256={digest}", len(content)))
    rows.writerow((f"{_DIST_INFO}/RECORD", "", ""))
    return text.getvalue().encode()
