"""Finds a bot from the path or name that a user gives, and runs it in place, without freezing it."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import Any

from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_common.shell import shell_command
from doubloon_server.launcher import LINES
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.files.file_names import disk_name, text_name
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.layout import Layout, find_layout, unwrap
from doubloon_tournaments.launch.manifest import MANIFEST_FILE, PYTHON, PYTHON_NAME, read_manifest
from doubloon_tournaments.launch.portable_command import find_program
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.shadowed_modules import check_shadowed_modules
from doubloon_tournaments.launch.stale_build import stale_build_warning

_MAX_ZIP_BYTES = 2 << 30
_MAX_BYTES_HASHED = 256 << 20
_MAX_ENTRIES_SCANNED = 5000
_CODE_SUFFIX = re.compile(
    r"\.(py|[cm]?[jt]s|wasm|java|kt|jar|class|c|cc|cpp|h|hpp|rs|go|cs|rb|lua|jl|sh|so|dll|exe)$"
)
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """The file, folder or zip that contains a bot, and the bot's default name."""

    path: Path
    name: str


def find_source(argument: str, game: str, base: Path) -> Source:
    """Finds the bot that a BOT argument refers to: a path relative to `base`, or else one of the sample bots.

    Raises BadInput, with the closest match, if it is neither.
    """
    samples, argument = sample_bots(game), argument.strip()
    if not argument:
        raise unknown_choice("bot", argument, samples)
    # A league file may have been written on Windows.
    for spelling in (argument, disk_name(argument.replace("\\", "/"))):
        with suppress(OSError, ValueError):
            path = Path(os.path.abspath(base / os.path.expanduser(spelling)))  # noqa: PTH100, PTH111
            if path.is_dir():
                return Source(path, text_name(path.name))
            if path.exists() and path.name == MANIFEST_FILE:
                return Source(path.parent, text_name(path.parent.name))
            if path.exists():
                return Source(path, text_name(path.stem))
    if argument.casefold() in samples:
        return Source(samples[argument.casefold()], argument.casefold())
    raise _not_found_error(argument, base, list(samples))


def _not_found_error(argument: str, base: Path, samples: list[str]) -> BadInput:
    from difflib import get_close_matches

    folder = Path(argument).parent
    choices = list(samples)
    with suppress(OSError, ValueError):
        for entry in islice((base / folder).iterdir(), _MAX_ENTRIES_SCANNED):
            has_bot_suffix = entry.suffix.lower() in (".py", ".zip")
            if not contents.is_ignored(entry.name) and (has_bot_suffix or entry.is_dir()):
                choices.append(str(folder / entry.name))
    by_folded = {choice.casefold(): choice for choice in choices}
    # A folder is suggested before a zip of the same name, which may contain older code.
    stem = argument.casefold().removesuffix(".py")
    nearest = [name for name in (stem, f"{stem}.py", f"{stem}.zip") if name in by_folded]
    nearest = nearest or get_close_matches(argument[:200].casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    if Path(argument).parts == (base.resolve().name,):
        hint = " That is the folder that you are in: did you mean '.'?"
    advice = f"Give a .py file, a folder, a zip, or a sample bot: {', '.join(samples)}."
    return BadInput(f"There is no bot {argument[:200]!r}.{hint} {advice}")


def in_place_program(
    source: Source,
    params: Mapping[str, Any],
    scratch: Path,
    observer: RunObserver | None = None,
    build_time: float = Limits.build_time,
) -> Program:
    """Returns a program that runs the bot where it is, with nothing installed.

    A zip is unpacked under `scratch`. Only a bot on the line protocol is built, and BotRefused is raised if
    that fails. Raises BadInput if the bot is invalid, or is a gRPC bot that has not been built.
    """
    try:
        layout = find_layout(source.path, scratch, _MAX_ZIP_BYTES)
        if layout.manifest.run[0] == PYTHON:
            check_shadowed_modules(layout.folder)
    except BotRefused as refusal:
        # BotRefused means that a league would reject the bot. Here it is just a bad argument.
        raise BadInput(f"{source.name}: {refusal}") from None
    except PermissionError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None
    manifest, observer = layout.manifest, observer or RunObserver()
    if manifest.build and manifest.protocol == LINES:
        _build(layout, source.name, build_time, observer)
    elif manifest.build:
        _check_built(layout, source.name, observer, is_unpacked=layout.folder.is_relative_to(scratch))
    return Program(manifest.run, layout.folder, dict(params), protocol=manifest.protocol)


def _build(layout: Layout, name: str, build_time: float, observer: RunObserver) -> None:
    from doubloon_tournaments.launch.local_build import build_if_changed

    build_if_changed(layout, name, build_time, observer)
    if missing := _missing_build_output(layout):
        raise BotRefused(f"The build of {name} made no {missing}. Make `build` and `run` in bot.toml agree.")


def _check_built(layout: Layout, name: str, observer: RunObserver, *, is_unpacked: bool) -> None:
    """Raises BadInput if a bot that its author builds has not been built, and warns if the build is stale."""
    if missing := _missing_build_output(layout):
        instruction = "Unpack it, run" if is_unpacked else f"In {layout.folder}, run"
        advice = f"`{shell_command(*layout.manifest.build)}` first, or add --sandbox to have a copy built."
        raise BadInput(f"{name} has no {missing} yet. {instruction} {advice}")
    # The files of a zip are dated by the order in which they were unpacked.
    if not is_unpacked and (warning := stale_build_warning(layout, name, _code_files(layout.folder))):
        observer.warn(warning)


def _missing_build_output(layout: Layout) -> str | None:
    """Returns the executable or script that `run` needs, if the bot's build has not yet created it."""
    program, *rest = layout.manifest.run
    path = PureWindowsPath(program)
    is_own = path.name != program and not path.anchor and not PYTHON_NAME.fullmatch(path.name)
    needed = [program] if is_own else [name for name in rest if _CODE_SUFFIX.search(name)][:1]
    missing = (name for name in needed if not os.path.lexists(layout.folder / name))
    return next((name for name in missing if not find_program(layout.folder, name)), None)


def content_hash(source: Source, results: Path | None = None) -> str:
    """Returns the hash that the bot's frozen copy would have, leaving out the `results` folder.

    If the bot is huge or cannot be frozen, only its code files are hashed.
    """
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch, suppress(BotRefused, PermissionError):
        layout = find_layout(source.path, Path(scratch), _MAX_BYTES_HASHED)
        files = layout.files(_MAX_BYTES_HASHED)
        if results is not None and (results := results.resolve()).is_relative_to(layout.folder.resolve()):
            files = {name: file for name, file in files.items() if not file.resolve().is_relative_to(results)}
        return contents.hash_files(files)
    code = [file for file in _code_files(source.path) if os.access(file, os.R_OK) and file.is_file()]
    base = source.path if source.path.is_dir() else source.path.parent
    return contents.hash_files({file.relative_to(base).as_posix(): file for file in code})


def code_stamp(source: Source) -> object:
    """Returns a value that changes when the bot's code is edited, but not when it writes data or a log."""
    stamps = set()
    for file in _code_files(source.path):
        with suppress(OSError):
            status = file.stat()
            stamps.add((str(file), status.st_mtime_ns, status.st_size))
    return frozenset(stamps)


def _code_files(path: Path) -> list[Path]:
    try:
        path = unwrap(path)
        if not path.is_dir():
            return _with_imports(path) if path.suffix.lower() == ".py" else [path]
        manifest = read_manifest(path)
    except (BotRefused, OSError):
        return [path]
    # The program may be a compiled executable, which has no suffix to recognize it by.
    program = [path / name] if (name := find_program(path, manifest.run[0])) else []
    return [path / MANIFEST_FILE, *program, *_code_under(path, manifest.exclude)]


def _with_imports(main: Path) -> list[Path]:
    """Returns a Python file and the files beside it that it imports, directly or indirectly.

    The folder's other files may be other bots, which the user is free to edit.
    """
    files = [main]
    for file in files:
        for origin, names in _IMPORT.findall(file.read_bytes()):
            for name in re.findall(r"\w+", (origin or names).decode()):
                module, package = main.with_name(f"{name}.py"), main.with_name(name)
                found = [module] if module.is_file() else _code_under(package, ()) if package.is_dir() else []
                files += [other for other in found if other.suffix == ".py" and other not in files]
    return files


def _code_under(root: Path, exclude: tuple[str, ...]) -> list[Path]:
    """Returns the code files under `root`, looking at no more than a fixed number of entries."""

    def shallowest_first() -> Iterator[Path]:
        folders = [root]
        for folder in folders:
            with suppress(OSError):
                for entry in contents.list_folder(folder):
                    if not contents.is_excluded(entry.relative_to(root).as_posix(), exclude):
                        yield entry
                        if entry.is_dir() and entry.name != "node_modules":
                            folders.append(entry)

    scanned = islice(shallowest_first(), _MAX_ENTRIES_SCANNED)
    return [entry for entry in scanned if _CODE_SUFFIX.search(entry.name)]
