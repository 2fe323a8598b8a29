"""Frozen bots: copied once, known by their hash, and made ready to run."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.archive import write_zip
from doubloon_tournaments.launch.bot_store import (
    copy_files,
    exclusive_lock,
    frozen_folder,
    lock_file,
    ready_folder,
    remove_tree,
    sanitize_tree,
)
from doubloon_tournaments.launch.build import build, compile_bytecode
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.layout import Layout, find_layout
from doubloon_tournaments.launch.manifest import PYTHON, read_manifest
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.requirements import install, read_requirements
from doubloon_tournaments.launch.shadowed_modules import check_shadowed_modules

if TYPE_CHECKING:
    from doubloon_tournaments.config.limits import Limits
    from doubloon_tournaments.launch.sandbox.protections import Sandbox
    from doubloon_tournaments.launch.source import Source


def freeze(source: Source, bot_store: Path, size_limit: int) -> str:
    """Copies the bot to `shelf/<hash>/`, whole or not at all, and returns the hash."""
    with exclusive_lock(bot_store, "freezing"):
        staging = bot_store.absolute() / ".freezing"
        remove_tree(staging)
        staging.mkdir()
        try:
            copy = staging / "copy"
            _copy_bot(source, staging, copy, size_limit)
            if read_manifest(copy).run[0] == PYTHON:
                check_shadowed_modules(copy)
            read_requirements(copy)
            bot_hash = contents.hash_files(_files_in(copy))
            if not frozen_folder(bot_store, bot_hash).exists():
                copy.rename(frozen_folder(bot_store, bot_hash))
            return bot_hash
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _copy_bot(source: Source, staging: Path, copy: Path, size_limit: int) -> None:
    try:
        layout = find_layout(source.path, staging, size_limit)
        _check_apart(layout, staging.parent)
        copy_files(layout.files(size_limit), copy)
    except (PermissionError, FileNotFoundError) as error:
        path = Path(error.filename or staging)
        if path.is_relative_to(staging):
            raise
        raise BotRefused(f"{quoted(path.name)} cannot be read: {error.strerror}.") from None


def _check_apart(layout: Layout, bot_store: Path) -> None:
    """Else the copy would hold the results beside the shelf, and the secret in them."""
    folder, bot_store = layout.folder.resolve(), bot_store.resolve()
    if layout.lone_file is not None or not bot_store.is_relative_to(folder):
        return
    inside = bot_store.relative_to(folder)
    for step in [inside, *inside.parents][:-1]:
        if contents.is_clutter(step.name) or contents.is_excluded(step.as_posix(), layout.manifest.exclude):
            return
    raise BotRefused("The results folder is inside the bot's folder. Put it elsewhere, with --out.")


def _files_in(folder: Path) -> dict[str, Path]:
    return contents.list_files(folder, (), sys.maxsize)


def _frozen_files(bot_store: Path, bot_hash: str) -> dict[str, Path]:
    folder = frozen_folder(bot_store, bot_hash)
    if not folder.is_dir():
        raise BadInput(f"The frozen bot {folder} is missing. Restore it from a backup.")
    files = _files_in(folder)
    if contents.hash_files(files) != bot_hash:
        raise BadInput(f"The frozen bot {folder} has been changed. Restore it from a backup.")
    return files


def is_whole(bot_store: Path, bot_hash: str) -> bool:
    try:
        _frozen_files(bot_store, bot_hash)
    except BadInput:
        return False
    return True


def pack(bot_store: Path, bot_hash: str, zip_path: Path) -> None:
    """Writes a zip that freezes to the same hash."""
    write_zip(_frozen_files(bot_store, bot_hash), zip_path)


def prepare(
    bot_store: Path, bot_hash: str, params: Mapping[str, Any], limits: Limits, sandbox: Sandbox
) -> Program:
    """Installs and builds the bot, unless that has been done. Raises BotRefused for a fault of the bot's,
    and OSError for one of the machine's."""
    frozen, ready = frozen_folder(bot_store, bot_hash), ready_folder(bot_store, bot_hash)
    sandbox.get_ready(bot_store)
    with exclusive_lock(bot_store, bot_hash):
        files = _frozen_files(bot_store, bot_hash)
        manifest, requirements = read_manifest(frozen), read_requirements(frozen)
        packages = ready / "packages" if requirements else None
        program = Program(
            manifest.run, ready / "bot", dict(params), packages, limits.memory, sandbox, bot_hash
        )
        if (ready / "ready").exists():
            return program
        remove_tree(ready)
        ready.mkdir(mode=0o700)
        try:
            copy_files(files, program.folder)
            sanitize_tree(program.folder)
            if packages is not None:
                install(requirements, lock_file(bot_store, bot_hash), packages, limits.build_time)
                compile_bytecode(replace(program, folder=packages, packages=None), limits)
            if manifest.build:
                build(replace(program, command=manifest.build), limits)
            # Python never keeps bytecode for the file that it runs.
            if sum(name.endswith(".py") for name in files) > 1:
                compile_bytecode(program, limits)
        except BaseException:
            remove_tree(ready)
            raise
        (ready / "ready").write_text(_hash_as_built(files, program.folder), encoding="ascii")
    return program


def discard_if_changed(bot_store: Path, bot_hash: str) -> None:
    """Has `prepare` begin again if the copy that runs was edited after its build, since its games would be
    stored under the hash of other code. Only while nothing runs in it."""
    ready = ready_folder(bot_store, bot_hash)
    with exclusive_lock(bot_store, bot_hash):
        if (ready / "ready").exists():
            found = _hash_as_built(_frozen_files(bot_store, bot_hash), ready / "bot")
            if found != (ready / "ready").read_text(encoding="ascii"):
                remove_tree(ready)


def _hash_as_built(names: Iterable[str], folder: Path) -> str:
    """Of the bot's own files, which a build may have changed, removed or turned into links."""
    folder = folder.resolve()
    files = {name: folder / name for name in names}
    return contents.hash_files(
        {name: file for name, file in files.items() if os.path.realpath(file) == str(file) and file.is_file()}
    )
