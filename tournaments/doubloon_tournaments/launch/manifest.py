"""How the bot in a folder is built and run: its bot.toml, or else its Python file."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused, quoted

PYTHON = "python"
"""As the first word of a command: the interpreter that Doubloon runs on, wherever the bot is started."""
MAIN_FILE = "bot.py"
MANIFEST_FILE = "bot.toml"
_LARGEST_TEXT = 64 * 1024
_MOST_WORDS = 100
_EXAMPLES = {"run": ["node", "bot.js"], "build": ["make"], "exclude": ["notes", "*.log"]}


@dataclass(frozen=True)
class Manifest:
    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def file_named(folder: Path, name: str) -> Path | None:
    """The file of this name in any letter case, since its author's system may not tell them apart."""
    found = [entry for entry in folder.iterdir() if entry.name.casefold() == name and entry.is_file()]
    return max(found, default=None)


def with_suffix(folder: Path, suffix: str) -> list[Path]:
    return [entry for entry in contents.entries(folder) if entry.suffix.lower() == suffix and entry.is_file()]


def read_bot_text(file: Path) -> str:
    contents.check_link(file, file.parent, file.name)
    try:
        return read_text(file, "file", _LARGEST_TEXT)
    except BadInput as error:
        raise BotRefused(str(error).replace(str(file), file.name)) from None


def python_command(file: Path) -> tuple[str, ...]:
    return PYTHON, f"./{file.name}" if file.name.startswith("-") else file.name


def read_manifest(folder: Path) -> Manifest:
    file = file_named(folder, MANIFEST_FILE)
    settings = _settings(file) if file else {}
    run = settings.get("run") or python_command(_main_file(folder))
    return Manifest(_command(run), _command(settings.get("build", ())), settings.get("exclude", ()))


def _command(words: tuple[str, ...]) -> tuple[str, ...]:
    return (PYTHON, *words[1:]) if words[:1] in (("python3",), ("py",)) else words


def _settings(file: Path) -> dict[str, tuple[str, ...]]:
    import tomllib

    text = read_bot_text(file)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BotRefused(f"bot.toml is not valid TOML: {str(error)[-120:]}. {_example('run')}") from None
    settings = {}
    for written, value in table.items():
        key = written.strip().casefold()
        if key not in _EXAMPLES:
            raise BotRefused(f"bot.toml: {unknown_choice('key', written, _EXAMPLES)}")
        if key in settings:
            raise BotRefused(f"bot.toml gives `{key}` twice. Keep one.")
        settings[key] = _words(key, value)
    return settings


def _words(key: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise BotRefused(f"In bot.toml, `{key}` must be a list of words in quotes. {_example(key)}")
    if len(value) > _MOST_WORDS:
        raise BotRefused(f"In bot.toml, `{key}` has more than {_MOST_WORDS} words. Shorten it.")
    return tuple(value)


def _example(key: str) -> str:
    return f"For example: {key} = {json.dumps(_EXAMPLES[key])}"


def _main_file(folder: Path) -> Path:
    if main := file_named(folder, MAIN_FILE):
        return main
    files = with_suffix(folder, ".py")
    if len(files) == 1:
        return files[0]
    if files:
        names = ", ".join(quoted(file.name) for file in files[:3])
        raise BotRefused(
            f"There are several Python files ({names}{', ...' * (len(files) > 3)}). "
            "Name the one to run bot.py, or give `run` in a bot.toml."
        )
    raise BotRefused(f"There is no bot to run: it needs a bot.py, one zip, or a bot.toml. {_example('run')}")
