"""Works out how to build and run the bot in a folder, from its bot.toml or else from its Python file."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from doubloon_common.errors import BadInput
from doubloon_server.launcher import GRPC, PROTOCOLS
from doubloon_tournaments.files.file_names import disk_name
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.files.toml import InvalidToml, Section
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.errors import BotRefused, quoted

PYTHON = "python"
"""As the program of a command, this stands for the interpreter that runs Doubloon where the bot starts."""
PYTHON_NAME = re.compile(r"(pyw?|pythonw?(3(\.\d+)?)?)(\.exe)?", re.IGNORECASE)
# This is the option with which Windows's `py` chooses a version, such as -3, -3.12-64 or -V:3.12.
_VERSION_OPTION = re.compile(r"-3(\.\d+)?(-32|-64)?|-V:.+")
MAIN_FILE = "bot.py"
MANIFEST_FILE = "bot.toml"
_MAX_TEXT_BYTES = 64 * 1024
_MAX_LIST_LENGTH = 100
# Every pattern is tried on every file, and compiling one can take time that is quadratic in its length.
_MAX_EXCLUDE_LENGTH = 2000
_MAX_LINE_SHOWN = 200
_EXAMPLES = {"run": ["node", "bot.js"], "build": ["make"], "exclude": ["notes", "*.log"]}


@dataclass(frozen=True)
class Manifest:
    """The commands that run and build a bot, and the patterns of files to leave out of its frozen copy."""

    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    protocol: str = GRPC
    """The protocol that the bot speaks: "grpc" or "lines"."""


def file_named(folder: Path, name: str) -> Path | None:
    """Returns the folder's file with this lower-case name, or None.

    Letter case is ignored, because the author's file system may ignore it too.
    """
    found = [entry for entry in folder.iterdir() if entry.name.casefold() == name and entry.is_file()]
    return max(found, default=None)


def with_suffix(folder: Path, suffix: str) -> list[Path]:
    """Returns the folder's files that have this suffix, in any letter case."""
    return [
        entry for entry in contents.list_folder(folder) if entry.suffix.lower() == suffix and entry.is_file()
    ]


def read_bot_text(file: Path) -> str:
    """Returns the text of a small file in a bot's folder. Raises BotRefused if it cannot be read."""
    contents.check_link(file, file.parent, file.name)
    try:
        return read_text(file, "file", _MAX_TEXT_BYTES, redact=True)
    except BadInput as error:
        raise BotRefused(str(error)) from None


def python_command(file: Path) -> tuple[str, ...]:
    """Returns the command that runs a Python file from the file's own folder."""
    return PYTHON, f"./{file.name}" if file.name.startswith("-") else file.name


def read_manifest(folder: Path) -> Manifest:
    """Returns the manifest of the bot in a folder. Without `run` in a bot.toml, it runs the Python file.

    Raises BotRefused if bot.toml has a mistake, or if it is not clear what to run.
    """
    file = file_named(folder, MANIFEST_FILE)
    manifest = _parse_manifest(file) if file else Manifest(run=())
    run = manifest.run or python_command(_main_file(folder))
    return replace(manifest, run=with_plain_python(run), build=with_plain_python(manifest.build))


def with_plain_python(command: tuple[str, ...]) -> tuple[str, ...]:
    """Replaces a general name for Python, such as `py -3` or `python3`, with PYTHON.

    A path, or a name such as `python3.12`, picks one Python, and is left as it is.
    """
    if (
        not command
        or not PYTHON_NAME.fullmatch(command[0])
        or "3." in command[0].lower().removesuffix(".exe")
    ):
        return command
    has_version = command[1:] and _VERSION_OPTION.fullmatch(command[1])
    return PYTHON, *command[2 if has_version else 1 :]


def _parse_manifest(file: Path) -> Manifest:
    contents.check_link(file, file.parent, file.name)
    try:
        table = Section.read(file, "file", _MAX_TEXT_BYTES, redact=True)
        table.check_keys([*_EXAMPLES, "protocol"])
        lists = {key: _read_list(table, key, file.parent) for key in _EXAMPLES}
        return Manifest(**lists, protocol=table.choice("protocol", PROTOCOLS, GRPC))
    except InvalidToml as error:
        raise BotRefused(f"{error} {_example('run')}") from None
    except BadInput as error:
        raise BotRefused(str(error)) from None


def _read_list(table: Section, key: str, folder: Path) -> tuple[str, ...]:
    if (value := table.raw(key)) is None:
        return ()
    if key != "exclude" and (words := _words_of_line(value, folder)):
        written = json.dumps(words, ensure_ascii=False)
        raise table.error(key, f"`{key}` must be a list of words in quotes. Write: {key} = {written}")
    if not isinstance(value, list) or not all(isinstance(item, str) and "\0" not in item for item in value):
        raise table.error(key, f"`{key}` must be a list of words in quotes. {_example(key)}")
    if len(value) > _MAX_LIST_LENGTH:
        raise table.error(key, f"`{key}` has more than {_MAX_LIST_LENGTH} words. Shorten it.")
    if key != "exclude":
        return tuple(map(disk_name, value))
    if sum(map(len, value)) > _MAX_EXCLUDE_LENGTH:
        raise table.error(key, f"`exclude` has more than {_MAX_EXCLUDE_LENGTH:,} characters. Shorten it.")
    return tuple(value)


def _words_of_line(value: object, folder: Path) -> list[str]:
    """Returns the words of a short command that was written as one string, and otherwise nothing."""
    # The only word of a list may also be the path of one of the bot's files, with a space in it.
    if isinstance(value, list) and len(value) == 1 and re.match(r"[\w.+-]+ ", str(value[0])):
        names = [entry.name for entry in folder.iterdir()]
        value = None if PurePath(str(value[0])).parts[0] in names else value[0]
    if not isinstance(value, str) or len(value) > _MAX_LINE_SHOWN or not value.isprintable():
        return []
    return [word.strip("\"'") for word in re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", value)]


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
