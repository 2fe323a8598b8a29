"""Notices that a bot's source is newer than the program that was built from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from doubloon_common.shell import shell_command
from doubloon_tournaments.launch.build_record import is_compiled
from doubloon_tournaments.launch.layout import Layout

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp", ".rs", ".go", ".java", ".kt", ".cs", ".ts", ".zig")
_BUILT_SUFFIXES = (".class", ".jar", ".so", ".dll", ".exe", ".wasm", ".js", ".mjs", ".cjs")
_SKIPPED_FOLDERS = ("node_modules", "doubloon-results")
_MAX_FILES_SCANNED = 5000


def stale_build_warning(layout: Layout, name: str, code_files: Iterable[Path]) -> str | None:
    """Returns a warning if a source file among `code_files` is newer than whatever was built."""
    sources = [file for file in code_files if file.suffix in _SOURCE_SUFFIXES]
    if not sources:
        return None
    newest = max(sources, key=_modified)
    built = max(map(_modified, _built_files(layout)), default=0)
    if not 0 < built < _modified(newest):
        return None
    advice = f"run `{shell_command(*layout.manifest.build)}`, or add --sandbox to have a copy built"
    changed = newest.relative_to(layout.folder)
    return f"The build of {name} is stale, since {changed} is newer. In {layout.folder}, {advice}."


def _built_files(layout: Layout) -> Iterator[Path]:
    """Yields the program that `run` names, and the files that an interpreter could load, even if excluded."""
    program = layout.manifest.run[0]
    if "/" in program and not Path(program).is_absolute() and not program.endswith(".sh"):
        yield layout.folder / program
    else:
        yield from filter(_is_built, islice(_files_under(layout.folder), _MAX_FILES_SCANNED))


def _files_under(root: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name not in _SKIPPED_FOLDERS]
        yield from (Path(folder, name) for name in files)


def _is_built(file: Path) -> bool:
    with suppress(OSError):
        return file.suffix in _BUILT_SUFFIXES or (not file.suffix and file.is_file() and is_compiled(file))
    return False


def _modified(file: Path) -> int:
    with suppress(OSError):
        return file.stat().st_mtime_ns
    return 0
