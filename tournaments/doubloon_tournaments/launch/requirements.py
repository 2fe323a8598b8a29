"""A bot's requirements.txt: checked, resolved into a lock, and installed without running any of it."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from doubloon_server.log import BotLog
from doubloon_tournaments.launch.bot_store import remove_tree, sanitize_tree
from doubloon_tournaments.launch.build import check_disk, see_through, text_of
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import file_named, read_bot_text
from doubloon_tournaments.launch.process import ChildProcess

MOST_REQUIREMENTS = 200
LARGEST_INSTALL = 8 << 30
_LONGEST_LINE = 500
_PLAIN = re.compile(
    r"""(?P<name>[a-z0-9][\w.-]*) \s*
        (\[ [\w.,\s-]* \] \s*)?
        (\(? \s* [<>=!~] [<>=!~\w.*+,\s-]* \)? \s*)?
        (; [\w\s.'"<>=!~()*+-]+)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Installers take a name with one of these endings for a file.
_ARCHIVE = re.compile(r"\.(whl|zip|egg|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)\b", re.IGNORECASE)
_DOUBLOON = re.compile(r"doubloon(?![\w.-])|.*[#&]egg=doubloon$", re.IGNORECASE)
_NO_SOLUTION = "No solution found"
_UNREACHABLE = re.compile(r"Failed to fetch|error sending request|Request failed after|network timeout")


def read_requirements(folder: Path) -> list[str]:
    """Only names and versions pass: an option, a path or a URL could have code run while installing."""
    file = file_named(folder, "requirements.txt")
    requirements = []
    for number, written in enumerate(read_bot_text(file).split("\n") if file else [], 1):
        line = " ".join(re.split(r"(?:^|\s)#", written)[0].split())
        if not line or _DOUBLOON.match(line):
            continue
        plain = _PLAIN.fullmatch(line) if len(line) <= _LONGEST_LINE else None
        if plain is None or " -" in line or _ARCHIVE.search(line.partition(";")[0]):
            raise BotRefused(
                f"Line {number} of requirements.txt, {quoted(line)}, is not a package's name and version, "
                "such as scipy>=1.11. Options, paths and URLs are not allowed."
            )
        requirements.append(line)
    if len(requirements) > MOST_REQUIREMENTS:
        raise BotRefused(
            f"requirements.txt names more than {MOST_REQUIREMENTS} packages. Keep those it needs."
        )
    return requirements


def install(requirements: list[str], lock: Path, packages: Path, seconds: float) -> None:
    # Beside the packages, so that downloads count toward the limit and a crash leaves nothing elsewhere.
    desk = packages.with_name("installing")
    desk.mkdir()
    if not lock.exists():
        (desk / "wanted.in").write_text("\n".join(requirements), encoding="ascii")
        plain = ["--generate-hashes", "--no-header", "--no-annotate", "--quiet"]
        _uv(["compile", "wanted.in", *plain, "--output-file", "resolved.txt"], desk, seconds)
        (desk / "resolved.txt").replace(lock)
    packages.mkdir()
    exactly = ["--require-hashes", "--no-deps", "--requirements", str(lock)]
    _uv(["install", *exactly, "--target", str(packages)], desk, seconds)
    remove_tree(desk)
    sanitize_tree(packages)


def _uv(words: list[str], desk: Path, seconds: float) -> None:
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", *words, "--no-config", "--only-binary", ":all:", "--color", "never"]
    command += ["--python", sys.executable, "--cache-dir", str(desk / "cache")]
    log = BotLog(())
    process = ChildProcess(
        command, desk, {**os.environ, "UV_NO_WRAP": "1", "UV_COMPILE_BYTECODE": "0"}, log.write
    )
    death = see_through(process, "Installing requirements.txt", log, desk.parent, LARGEST_INSTALL, seconds)
    if death.exit_code == 0:
        return
    said = text_of(log)
    check_disk(desk)
    if _NO_SOLUTION in said:
        raise BotRefused(
            "The packages in requirements.txt cannot be had. Check their names and versions; "
            f"each needs a wheel for Python {sys.version_info.major}.{sys.version_info.minor}.",
            said,
        )
    if _UNREACHABLE.search(said):
        raise OSError(
            f"The package index cannot be reached, so a bot's requirements are not installed.\n{said}"
        )
    raise BotRefused("The packages in requirements.txt could not be installed.", said)
