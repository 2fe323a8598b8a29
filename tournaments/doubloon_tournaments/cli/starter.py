"""`doubloon new` and `doubloon pack`: a bot's first files, and its last."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doubloon_common.formatting import counted
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command

MOST_FILES_NAMED = 8


def new(
    game: options.Game,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where to write it. The bot is named after it.")],
    language: Annotated[str, Option(metavar="NAME", help="python or node.")] = "python",
    as_json: options.Json = False,
) -> None:
    """Write a starter bot that plays at once."""
    from doubloon_rules.registry import GAMES
    from doubloon_tournaments.entrant_tools.starter import write_starter

    files = write_starter(game, folder, language.strip().lower())
    if as_json:
        print_json({"folder": str(folder), "files": files})
        return
    steps = [shell_command("npm", "install", "--prefix", folder)] if "package.json" in files else []
    seats = GAMES[game].usual_seats()
    steps.append(
        shell_command("doubloon", "match", game, folder, "heuristic", "--seats", seats, "--games", 20)
    )
    print_text(f"Wrote {_listed(files)} in {folder}. To play:")
    print_text(textwrap.indent("\n".join(steps), "  "))


def pack(
    bot: Annotated[str, Argument(metavar="BOT", help="A .py file, a folder or a zip.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="The zip to write. [default: NAME.zip]")] = None,
    size: Annotated[
        str | None, Option("--size", metavar="SIZE", help="The league's limit on a bot. [default: 100MB]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a bot's frozen copy as a zip to hand in, and print its hash."""
    from doubloon_common.formatting import show_size
    from doubloon_tournaments.config.limits import Limits, read_size
    from doubloon_tournaments.entrant_tools.pack import pack_bot

    packed = pack_bot(bot, out, Limits.size if size is None else read_size("--size", size))
    zipped = packed.file.stat().st_size
    if as_json:
        print_json({"file": str(packed.file), "hash": packed.hash, "bytes": zipped, "files": packed.files})
        return
    files = counted(len(packed.files), "file")
    print_stderr(
        f"Wrote {packed.file} ({files}, {show_size(zipped)}) with {_listed(packed.files)}. Its hash:"
    )
    print_text(packed.hash)


def _listed(paths: list[str]) -> str:
    tops = sorted({"".join(path.partition("/")[:2]) for path in paths})
    return ", ".join(tops if len(tops) <= MOST_FILES_NAMED + 1 else [*tops[:MOST_FILES_NAMED], "and more"])
