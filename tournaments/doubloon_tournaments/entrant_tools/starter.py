"""Writes a starter bot."""

from __future__ import annotations

import os
from pathlib import Path
from string import Template

from doubloon_bots import sample_bots
from doubloon_bots.starters import LANGUAGES, languages_for, starter_files
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_common.shell import quoted_argument
from doubloon_rules.registry import GAMES
from doubloon_tournaments.config.names import sanitized_name
from doubloon_tournaments.launch.entries import EXTERNAL_SEATS

_LATER_SAMPLES = {"expert"}
"""The sample bots added since release 0.1.0. It accepted their names for a folder, so they stay accepted."""


def write_starter(game: str, folder: Path, language: str) -> list[str]:
    """Writes a starter bot in the folder, and returns the relative paths of its files.

    Raises BadInput, and writes nothing, if any of them already exists.
    """
    if language not in LANGUAGES:
        raise unknown_choice("language", language, LANGUAGES)
    ruleset = GAMES[game]
    if language not in (kits := languages_for(game)):
        raise BadInput(f"{ruleset.title} has no starter in {language}. Use --language {' or '.join(kits)}.")
    # A path takes precedence over these names, even for the opponent that `compare` seats by default.
    if (builtin := str(folder).casefold()) in {*sample_bots(game), *EXTERNAL_SEATS} - _LATER_SAMPLES:
        raise BadInput(f"A folder named {folder} would hide the built-in `{builtin}`. Name it my_{builtin}.")
    files = starter_files(game, language)
    contents = {name: file.read_text(encoding="utf-8") for name, file in files.items()}
    bot_name = quoted_argument(sanitized_name(folder.resolve().name))
    readme = Template(contents["README.md"])
    contents["README.md"] = readme.substitute(
        game=game, title=ruleset.title, seats=ruleset.default_seats(), name=bot_name
    )
    try:
        _check_no_conflict(folder, {name.partition("/")[0] for name in contents})
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot make the folder {folder}: {error.strerror}. Choose another.") from None
    if not os.access(folder, os.W_OK):
        raise BadInput(f"You may not write in {folder}. Choose another folder.")
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    return list(contents)


def _check_no_conflict(folder: Path, names: set[str]) -> None:
    if folder.is_dir():
        # A bot in another language also conflicts, because a folder holds one bot.
        wanted = {name.casefold() for name in (*names, "bot.py", "bot.toml")}
        if taken := sorted(entry.name for entry in folder.iterdir() if entry.name.casefold() in wanted):
            raise BadInput(f"{folder} already holds {taken[0]}, which is never replaced. Name a new folder.")
    elif os.path.lexists(folder):
        raise BadInput(f"{folder} is a file, and nothing is overwritten. Name a new folder.")
    elif folder.suffix.lower() in (".py", ".js", ".cpp", ".rs", ".java", ".zip"):
        raise BadInput(f"A starter is a folder of several files. Leave out the {folder.suffix}.")
