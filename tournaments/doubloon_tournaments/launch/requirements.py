"""Checks a bot's requirements.txt, resolves it to a lock file, and installs it without running its code."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from doubloon_server.log import BotLog
from doubloon_tournaments.launch.bot_store import remove_tree, sanitize_tree
from doubloon_tournaments.launch.build import check_disk_space, log_text, wait_for_step
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import file_named, read_bot_text
from doubloon_tournaments.launch.process import ChildProcess

MAX_REQUIREMENTS = 200
MAX_INSTALL_BYTES = 8 << 30
_MAX_LINE_LENGTH = 500
_NAME_AND_VERSION = re.compile(
    r"""(?P<name>[a-z0-9][\w.-]*) \s*
        (\[ [\w.,\s-]* \] \s*)?
        (\(? \s* [<>=!~] [<>=!~\w.*+,\s-]* \)? \s*)?
        (; [\w\s.'"<>=!~()*+-]+)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Installers treat a name with one of these suffixes as a local file.
_ARCHIVE_SUFFIX = re.compile(r"\.(whl|zip|egg|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)\b", re.IGNORECASE)
_DOUBLOON = re.compile(r"doubloon(?![\w.-])|.*[#&]egg=doubloon$", re.IGNORECASE)
_UNREACHABLE = re.compile(r"Failed to fetch|error sending request|Request failed after|network timeout")


def read_requirements(folder: Path) -> list[str]:
    """Returns the requirements in the folder's requirements.txt, if it has one, apart from Doubloon itself.

    Raises BotRefused for a line that is more than a name and a version, because an option, a path or a URL
    could make the installer run code.
    """
    file = file_named(folder, "requirements.txt")
    requirements = []
    for number, raw_line in enumerate(read_bot_text(file).split("\n") if file else [], 1):
        line = " ".join(re.split(r"(?:^|\s)#", raw_line)[0].split())
        if not line or _DOUBLOON.match(line):
            continue
        match = _NAME_AND_VERSION.fullmatch(line) if len(line) <= _MAX_LINE_LENGTH else None
        if match is None or " -" in line or _ARCHIVE_SUFFIX.search(line.partition(";")[0]):
            cause = f"Line {number} of requirements.txt, {quoted(line)}, is not a package's name and version"
            raise BotRefused(f"{cause}, such as scipy>=1.11. Options, paths and URLs are not allowed.")
        requirements.append(line)
    if len(requirements) > MAX_REQUIREMENTS:
        raise BotRefused(f"requirements.txt names more than {MAX_REQUIREMENTS} packages. Remove some.")
    return requirements


def install(requirements: list[str], lock: Path, packages: Path, timeout: float) -> None:
    """Installs the requirements into `packages`, first resolving them into `lock` unless that file exists.

    Each step may take `timeout` seconds. Raises BotRefused if the requirements cannot be installed, and
    OSError if the package index cannot be reached or the disk is full.
    """
    # The scratch folder is next to the packages, so that downloads count toward the size limit and a crash
    # leaves no files anywhere else.
    scratch = packages.with_name("installing")
    scratch.mkdir()
    if not lock.exists():
        (scratch / "wanted.in").write_text("\n".join(requirements), encoding="ascii")
        flags = ["--generate-hashes", "--no-header", "--no-annotate", "--quiet"]
        _run_uv_pip(["compile", "wanted.in", *flags, "--output-file", "resolved.txt"], scratch, timeout)
        (scratch / "resolved.txt").replace(lock)
    packages.mkdir()
    flags = ["--require-hashes", "--no-deps", "--requirements", str(lock)]
    _run_uv_pip(["install", *flags, "--target", str(packages)], scratch, timeout)
    remove_tree(scratch)
    sanitize_tree(packages)


def _run_uv_pip(arguments: list[str], scratch: Path, timeout: float) -> None:
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", *arguments, "--no-config", "--only-binary", ":all:", "--color", "never"]
    command += ["--python", sys.executable, "--cache-dir", str(scratch / "cache")]
    log = BotLog(())
    environment = {**os.environ, "UV_NO_WRAP": "1", "UV_COMPILE_BYTECODE": "0"}
    process = ChildProcess(command, scratch, environment, log.write)
    label = "Installing requirements.txt"
    if wait_for_step(process, label, log, scratch.parent, MAX_INSTALL_BYTES, timeout).exit_code == 0:
        return
    output = log_text(log)
    check_disk_space(scratch)
    if "No solution found" in output:
        python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        advice = f"Check their names and versions; each needs a wheel for {python}."
        raise BotRefused(f"The packages in requirements.txt are not available. {advice}", output)
    if _UNREACHABLE.search(output):
        raise OSError(f"The package index cannot be reached to install a bot's requirements.\n{output}")
    raise BotRefused("The packages in requirements.txt could not be installed.", output)
