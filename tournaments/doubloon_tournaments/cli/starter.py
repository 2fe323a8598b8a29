"""The `doubloon new` and `doubloon pack` commands, which create a bot and package it."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doubloon_common.formatting import format_count, format_size
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command

MAX_FILES_LISTED = 8


def new(
    game: options.Game,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write it. The bot is named after it.")],
    language: Annotated[str, Option(metavar="NAME", help="python, node, cpp, rust or java.")] = "python",
    as_json: options.Json = False,
) -> None:
    """Create a starter bot that is ready to play."""
    from doubloon_rules.registry import GAMES
    from doubloon_tournaments.entrant_tools.starter import write_starter

    files = write_starter(game, folder, language.strip().lower())
    if as_json:
        print_json({"folder": str(folder), "files": files})
        return
    steps, bot = [], folder
    if "package.json" in files:
        # On Windows, `npm install --prefix` looks for package.json in the wrong folder.
        steps, bot = [shell_command("cd", folder), "npm install"], Path()
    flags = "--seats", GAMES[game].default_seats(), "--games", 20
    steps.append(shell_command("doubloon", "match", game, bot, "heuristic", *flags))
    print_text(f"Wrote {_list_paths(files)} in {folder}. To play:")
    print_text(textwrap.indent("\n".join(steps), "  "))


def pack(
    bot: Annotated[str, Argument(metavar="BOT", help="A .py file, a folder or a zip.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="The zip to write. [default: NAME.zip]")] = None,
    size: Annotated[
        str | None, Option("--size", metavar="SIZE", help="The league's size limit. [default: 100MB]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a bot's frozen copy as a zip to submit, and print its hash."""
    from doubloon_tournaments.config.limits import Limits, read_size
    from doubloon_tournaments.entrant_tools.pack import pack_bot

    packed = pack_bot(bot, out, Limits.size if size is None else read_size("--size", size))
    zip_size = packed.file.stat().st_size
    if as_json:
        print_json({"file": str(packed.file), "hash": packed.hash, "bytes": zip_size, "files": packed.files})
        return
    summary = f"{format_count(len(packed.files), 'file')}, {format_size(zip_size)}"
    print_stderr(f"Wrote {packed.file} ({summary}) with {_list_paths(packed.files)}. Its hash:")
    print_text(packed.hash)


def _list_paths(paths: list[str]) -> str:
    """Returns the top-level files and folders of these paths as text, shortened if there are many."""
    names = sorted({"".join(path.partition("/")[:2]) for path in paths})
    return ", ".join(names if len(names) <= MAX_FILES_LISTED + 1 else [*names[:MAX_FILES_LISTED], "and more"])
