"""Freezes bots into the bot store under their hash, and prepares the frozen copies to run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.files.file_names import disk_name
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.archive import write_zip
from doubloon_tournaments.launch.bot_store import (
    build_folder,
    copy_files,
    exclusive_lock,
    frozen_folder,
    pins_file,
    remove_tree,
    sanitize_tree,
)
from doubloon_tournaments.launch.build import build, compile_bytecode
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.layout import Layout, find_layout
from doubloon_tournaments.launch.manifest import PYTHON, read_manifest
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.requirements import install, read_requirements
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.shadowed_modules import check_shadowed_modules
from doubloon_tournaments.launch.source import Source


def freeze(source: Source, bot_store: Path, size_limit: int) -> str:
    """Copies the bot to `bot_store/<hash>/` atomically, and returns the hash.

    Raises BotRefused if the bot is invalid or larger than `size_limit` bytes.
    """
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
            bot_hash = contents.hash_files(contents.all_files(copy))
            if not frozen_folder(bot_store, bot_hash).exists():
                copy.rename(frozen_folder(bot_store, bot_hash))
            return bot_hash
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _copy_bot(source: Source, staging: Path, copy: Path, size_limit: int) -> None:
    try:
        layout = find_layout(source.path, staging, size_limit)
        _check_store_is_outside(layout, staging.parent)
        copy_files(layout.files(size_limit), copy)
    except (PermissionError, FileNotFoundError) as error:
        path = Path(error.filename or staging)
        if path.is_relative_to(staging):
            raise
        raise BotRefused(f"{quoted(path.name)} cannot be read: {error.strerror}.") from None


def _check_store_is_outside(layout: Layout, bot_store: Path) -> None:
    """Refuses a bot whose files would include the bot store.

    The frozen copy would otherwise contain the results that are kept beside the bot store, and the secret in
    them.
    """
    folder, bot_store = layout.folder.resolve(), bot_store.resolve()
    if layout.single_file is not None or not bot_store.is_relative_to(folder):
        return
    inside = bot_store.relative_to(folder)
    for path in [inside, *inside.parents][:-1]:
        if contents.is_ignored(path.name) or contents.is_excluded(path.as_posix(), layout.manifest.exclude):
            return
    raise BotRefused("The results folder is inside the bot's folder. Put it elsewhere, with --out.")


def verified_files(bot_store: Path, bot_hash: str) -> dict[str, Path]:
    """Returns the files of a frozen copy. Raises BadInput if the copy is missing or has been changed."""
    folder = frozen_folder(bot_store, bot_hash)
    if not folder.is_dir():
        raise BadInput(f"The frozen bot {folder} is missing. Restore it from a backup.")
    files = contents.all_files(folder)
    if contents.hash_files(files) != bot_hash:
        raise BadInput(f"The frozen bot {folder} has been changed. Restore it from a backup.")
    return files


def is_intact(bot_store: Path, bot_hash: str) -> bool:
    """Returns whether the frozen copy exists and still matches its hash."""
    try:
        verified_files(bot_store, bot_hash)
    except BadInput:
        return False
    return True


def pack(bot_store: Path, bot_hash: str, zip_path: Path) -> None:
    """Writes a frozen copy to a zip, which gives the same hash when it is frozen again."""
    write_zip(verified_files(bot_store, bot_hash), zip_path)


def prepare(
    bot_store: Path, bot_hash: str, params: Mapping[str, Any], limits: Limits, sandbox: Sandbox
) -> Program:
    """Installs the bot's requirements and builds it, unless that has been done, and returns its program.

    Raises BotRefused if the bot causes a failure, and OSError if the machine does.
    """
    frozen, ready = frozen_folder(bot_store, bot_hash), build_folder(bot_store, bot_hash)
    sandbox.prepare_runtime(bot_store)
    with exclusive_lock(bot_store, bot_hash):
        files = verified_files(bot_store, bot_hash)
        manifest, requirements = read_manifest(frozen), read_requirements(frozen)
        packages = ready / "packages" if requirements else None
        folder = ready / "bot"
        program = Program(
            manifest.run, folder, dict(params), packages, limits.memory, sandbox, bot_hash, manifest.protocol
        )
        if (ready / "ready").exists():
            return program
        remove_tree(ready)
        ready.mkdir(mode=0o700)
        try:
            copy_files(files, folder)
            sanitize_tree(folder)
            if packages is not None:
                install(requirements, pins_file(bot_store, bot_hash), packages, limits.build_time)
                compile_bytecode(replace(program, folder=packages, packages=None), limits)
            if manifest.build:
                build(replace(program, command=manifest.build), limits)
            # Python never uses bytecode for the main script, so a bot of one file has nothing to compile.
            if sum(name.endswith(".py") for name in files) > 1:
                compile_bytecode(program, limits)
        except BaseException:
            remove_tree(ready)
            raise
        (ready / "ready").write_text(_hash_as_built(files, folder), encoding="ascii")
    return program


def discard_if_changed(bot_store: Path, bot_hash: str) -> None:
    """Deletes the built copy of a bot if it was edited after its build, so that `prepare` builds it again.

    The games of an edited copy would otherwise be stored under the hash of different code. Call this only
    while the bot is not running.
    """
    ready = build_folder(bot_store, bot_hash)
    with exclusive_lock(bot_store, bot_hash):
        if (ready / "ready").exists():
            found = _hash_as_built(verified_files(bot_store, bot_hash), ready / "bot")
            if found != (ready / "ready").read_text(encoding="ascii"):
                remove_tree(ready)


def _hash_as_built(names: Iterable[str], folder: Path) -> str:
    """Hashes the bot's own files in its built copy, except any that the build removed or made links."""
    folder = folder.resolve()
    unlinked = [
        name for name in map(disk_name, names) if os.path.realpath(folder / name) == str(folder / name)
    ]
    return contents.hash_files({name: folder / name for name in unlinked if (folder / name).is_file()})
