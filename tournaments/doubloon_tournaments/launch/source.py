"""A bot as a person names it, and running it where it is."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.layout import Layout, find_layout, unwrap
from doubloon_tournaments.launch.manifest import MANIFEST_FILE, PYTHON, read_manifest
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.shadowed_modules import check_shadowed_modules

_LARGEST_ZIP = 2 << 30
_MOST_BYTES_HASHED = 256 << 20
_MOST_ENTRIES_WATCHED = 5000
_CODE = re.compile(
    r"\.(py|[cm]?[jt]s|wasm|java|kt|jar|class|c|cc|cpp|h|hpp|rs|go|cs|rb|lua|jl|sh|so|dll|exe)$"
)
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str


def find_source(word: str, game: str, base: Path) -> Source:
    """A path that exists, relative to `base`, or else the name of one of the game's sample bots."""
    samples, word = sample_bots(game), word.strip()
    if not word:
        raise unknown_choice("bot", word, samples)
    # A league file may have been written on Windows.
    for spelling in (word, word.replace("\\", "/")):
        with suppress(OSError, ValueError):
            path = Path(os.path.abspath(base / os.path.expanduser(spelling)))  # noqa: PTH100, PTH111
            if path.is_dir():
                return Source(path, path.name)
            if path.exists():
                return (
                    Source(path.parent, path.parent.name)
                    if path.name == MANIFEST_FILE
                    else Source(path, path.stem)
                )
    if word.casefold() in samples:
        return Source(samples[word.casefold()], word.casefold())
    raise _not_found(word, base, list(samples))


def _not_found(word: str, base: Path, samples: list[str]) -> BadInput:
    from difflib import get_close_matches

    folder = Path(word).parent
    choices = list(samples)
    with suppress(OSError, ValueError):
        for entry in islice((base / folder).iterdir(), _MOST_ENTRIES_WATCHED):
            if not contents.is_clutter(entry.name) and (
                entry.suffix.lower() in (".py", ".zip") or entry.is_dir()
            ):
                choices.append(str(folder / entry.name))
    by_folded = {choice.casefold(): choice for choice in choices}
    # The folder comes before its zip, which may hold older code.
    stem = word.casefold().removesuffix(".py")
    nearest = [name for name in (stem, f"{stem}.py", f"{stem}.zip") if name in by_folded]
    nearest = nearest or get_close_matches(word[:200].casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    if Path(word).parts == (base.resolve().name,):
        hint = " That is the folder that you are in: did you mean '.'?"
    return BadInput(
        f"There is no bot {word[:200]!r}.{hint} "
        f"Give a .py file, a folder, a zip, or a sample bot: {', '.join(samples)}."
    )


def in_place(source: Source, params: Mapping[str, Any], scratch: Path) -> Program:
    """Runs the bot where it is, and installs nothing. A zip is unpacked under `scratch`."""
    try:
        layout = find_layout(source.path, scratch, _LARGEST_ZIP)
        if layout.manifest.run[0] == PYTHON:
            check_shadowed_modules(layout.folder)
    except BotRefused as refusal:
        raise BotRefused(f"{source.name}: {refusal}") from None
    except PermissionError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from None
    if missing := _not_built(layout):
        unpacked = layout.folder.is_relative_to(scratch)
        is_external = "Unpack it, run" if unpacked else f"In {layout.folder}, run"
        raise BadInput(
            f"{source.name} has no {missing} yet. {is_external} `{shlex.join(layout.manifest.build)}` first, "
            "or add --sandbox to have a copy built."
        )
    return Program(layout.manifest.run, layout.folder, dict(params))


def _not_built(layout: Layout) -> str | None:
    """The file that `run` begins with or hands to its interpreter, if a build has yet to make it."""
    if not layout.manifest.build:
        return None
    program, *arguments = layout.manifest.run
    needed = [program] if "/" in program else [word for word in arguments if _CODE.search(word)][:1]
    return next((word for word in needed if not os.path.lexists(layout.folder / word)), None)


def content_hash(source: Source) -> str:
    """The hash of its frozen copy. A bot that is huge, or cannot be frozen, is known by its code alone."""
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch, suppress(BotRefused, PermissionError):
        layout = find_layout(source.path, Path(scratch), _MOST_BYTES_HASHED)
        return contents.hash_files(layout.files(_MOST_BYTES_HASHED))
    code = [file for file in _code_files(source.path) if os.access(file, os.R_OK) and file.is_file()]
    base = source.path if source.path.is_dir() else source.path.parent
    return contents.hash_files({file.relative_to(base).as_posix(): file for file in code})


def code_stamp(source: Source) -> object:
    """Changes when the bot's code does, but not when it writes data or a log."""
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
    # The program may be compiled, with no suffix to tell it by.
    program = [path / manifest.run[0]] if manifest.run[0].startswith("./") else []
    return [path / MANIFEST_FILE, *program, *_code_under(path, manifest.exclude)]


def _with_imports(main: Path) -> list[Path]:
    """A file, and the neighbours that it imports. The others may be other bots, which can be edited."""
    files = [main]
    for file in files:
        for origin, names in _IMPORT.findall(file.read_bytes()):
            for name in re.findall(r"\w+", (origin or names).decode()):
                module, package = main.with_name(f"{name}.py"), main.with_name(name)
                found = [module] if module.is_file() else _code_under(package, ()) if package.is_dir() else []
                files += [other for other in found if other.suffix == ".py" and other not in files]
    return files


def _code_under(root: Path, exclude: tuple[str, ...]) -> list[Path]:
    def shallowest_first() -> Iterator[Path]:
        folders = [root]
        for folder in folders:
            with suppress(OSError):
                for entry in contents.entries(folder):
                    if not contents.is_excluded(entry.relative_to(root).as_posix(), exclude):
                        yield entry
                        if entry.is_dir() and entry.name != "node_modules":
                            folders.append(entry)

    return [entry for entry in islice(shallowest_first(), _MOST_ENTRIES_WATCHED) if _CODE.search(entry.name)]
