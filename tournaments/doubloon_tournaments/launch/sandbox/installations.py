"""Finds the files of the compilers and runtimes on the organizer's PATH, so that the sandbox can show them.

Version managers install these in the home folder, beside registry tokens and other private files. So a
program is shown only if its installation is recognized, and then only the parts that it needs to run.
"""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PROGRAMS = (
    *("cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "cargo", "java", "javac", "jar", "go"),
    *("node", "perl", "ruby", "make", "cmake"),
)
"""The programs that are looked for on the PATH."""
_SHIM_TIMEOUT = 20.0


@dataclass(frozen=True)
class _Kind:
    """One kind of installation, whose programs are in `ROOT/bin`. The patterns are relative to ROOT."""

    programs: tuple[str, ...]
    marker: str
    """A pattern that matches only in this kind of installation."""
    parts: tuple[str, ...] = ()
    """The patterns of what the programs need, besides themselves."""
    root_command: tuple[str, ...] = ()
    """A command that prints ROOT, for when the PATH has only a version manager's shim."""
    root_pattern: str = r"(?m)^(/.*)$"
    """The regular expression that finds ROOT in what that command prints."""


_KINDS = (
    _Kind(
        ("cc", "c++", "gcc", "g++"),
        "lib*/gcc",
        ("lib*/gcc", "lib*/libstdc++*", "lib*/libgcc_s*", "lib*/libgomp*", "lib*/libatomic*", "include/c++"),
    ),
    _Kind(
        ("clang", "clang++"),
        "lib/clang",
        ("lib/clang", "lib/libclang*.so*", "lib/libLLVM*.so*", "lib/libc++*", "include/c++"),
    ),
    _Kind(
        ("rustc", "cargo"),
        "lib/rustlib",
        ("lib/rustlib", "lib/librustc_driver*", "lib/libLLVM*", "lib/libstd-*"),
        ("rustc", "--print", "sysroot"),
    ),
    _Kind(
        ("java", "javac", "jar"),
        "lib/jrt-fs.jar",
        # The rest of conf/ can hold the passwords of proxies and of remote management.
        ("lib", "release", "conf/security", "conf/logging.properties"),
        ("java", "-XshowSettings:properties", "-version"),
        r"java\.home = (.*)",
    ),
    _Kind(("go",), "pkg/tool", ("pkg", "src", "lib", "VERSION", "go.env"), ("go", "env", "GOROOT")),
    _Kind(("node",), "*"),
)
# A conda environment's packages share these folders. Its tokens and variables are in .condarc, etc/ and
# conda-meta/, and the other environments are in envs/.
_CONDA_PARTS = ("bin", "lib", "libexec", "include", "go", "share/cmake*", "*-conda-linux-*")


@dataclass(frozen=True)
class Installation:
    """A program's real file, and what must be visible for it to run."""

    file: Path
    parts: tuple[Path, ...]
    masked: tuple[Path, ...] = ()
    """The folders inside `parts` that bots must not see."""


@cache
def installations() -> dict[str, Installation]:
    """Returns the recognized installation of each of PROGRAMS that has one, by the program's name."""
    return {program: found for program in PROGRAMS if (found := _find(program))}


def _find(program: str) -> Installation | None:
    if (on_path := shutil.which(program)) is None:
        return None
    kind = next((kind for kind in _KINDS if program in kind.programs), None)
    found = _recognize(Path(on_path).resolve(), kind)
    if found is None and kind and (root := _root_behind_shim(kind)) and (root / "bin" / program).is_file():
        return _recognize((root / "bin" / program).resolve(), kind)
    return found


def _recognize(file: Path, kind: _Kind | None) -> Installation | None:
    for root in file.parents[:-1]:
        if (root / "conda-meta").is_dir():
            parts = (*_matching(root, _CONDA_PARTS), file)
            return Installation(file, parts, _matching(root, ("lib/python*/site-packages",)))
    root = file.parent.parent
    if kind and _matching(root, (kind.marker,)):
        return Installation(file, (*_matching(root, kind.parts), file))
    return None


def _matching(root: Path, patterns: tuple[str, ...]) -> tuple[Path, ...]:
    return tuple(path for pattern in patterns for path in sorted(root.glob(pattern)) if path.exists())


@cache
def _root_behind_shim(kind: _Kind) -> Path | None:
    if not kind.root_command:
        return None
    try:
        # A shim lets the current folder choose what it runs, and that folder may be an entrant's.
        done = subprocess.run(
            kind.root_command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_SHIM_TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(kind.root_pattern, (done.stdout + done.stderr).decode(errors="replace"))
    return Path(found[1]) if found else None
