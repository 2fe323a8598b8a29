"""Lists the compilers and runtimes that frozen bots can use, by running each one as a build would."""

from __future__ import annotations

import re
import shutil
import tempfile
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from doubloon_server.launcher import CannotStart
from doubloon_tournaments.launch.build import BUILD_MEMORY
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.installations import PROGRAMS
from doubloon_tournaments.launch.sandbox.protections import Sandbox

# These are other names of a compiler in the list, or come with one.
_UNLISTED = ("cc", "c++", "jar")
_VERSION_ARGUMENTS = {"go": "version", "java": "-version", "javac": "-version"}
_VERSION = re.compile(r"\d+(?:\.\d+)+|(?<=version \")\d+|(?<=javac )\d+")
_TIMEOUT = 30.0
_ONE_SEARCH_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Toolchain:
    """A program that a bot's `build` or `run` can name, and its version."""

    program: str
    version: str


@dataclass(frozen=True)
class UnusableToolchain:
    """A program that is on the organizer's PATH but does not run for bots, and what to do about it."""

    program: str
    cure: str


def find_toolchains(sandbox: Sandbox) -> tuple[list[Toolchain], list[UnusableToolchain]]:
    """Returns the well-known programs that run in this sandbox, and those that are installed but do not."""
    found = [_try_program(program, sandbox) for program in (PYTHON, *PROGRAMS) if program not in _UNLISTED]
    usable = [one for one in found if isinstance(one, Toolchain)]
    return usable, [one for one in found if isinstance(one, UnusableToolchain) and shutil.which(one.program)]


def usable_toolchains(sandbox_mode: str) -> tuple[Toolchain, ...]:
    """Returns the programs that run under this `sandbox` setting. They are tried only on the first call."""
    with _ONE_SEARCH_AT_A_TIME:
        return _usable_toolchains(sandbox_mode)


@cache
def _usable_toolchains(sandbox_mode: str) -> tuple[Toolchain, ...]:
    return tuple(find_toolchains(choose_sandbox(sandbox_mode))[0])


def _try_program(program: str, sandbox: Sandbox) -> Toolchain | UnusableToolchain:
    output = bytearray()
    command = program, _VERSION_ARGUMENTS.get(program, "--version")
    with tempfile.TemporaryDirectory(prefix="doubloon-") as folder:
        Path(folder).chmod(0o755)
        step = Program(command, Path(folder), memory=BUILD_MEMORY, sandbox=sandbox)
        try:
            process = step.start_build(output.extend)
        except CannotStart as error:
            return UnusableToolchain(program, str(error))
        try:
            process_exit = process.exit_status(_TIMEOUT)
        finally:
            process.stop()
    text = output.decode(errors="replace").strip()
    # A compiler's own version follows any build name that it gives in brackets.
    version = _VERSION.search(re.sub(r"^\S+ \(.*?\)", "", text))
    if process_exit and process_exit.exit_code == 0 and version:
        return Toolchain(program, version[0])
    said = text.partition("\n")[0][:200] or "it printed no version"
    advice = "Make its files readable by every user, or install it with the system's package manager."
    return UnusableToolchain(program, f"{program} does not run for bots ({said}). {advice}")
