"""Turns a bot's command, which may have been written for another system, into one that runs on this one."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

from doubloon_server.launcher import CannotStart
from doubloon_tournaments.launch import executables
from doubloon_tournaments.launch.errors import quoted
from doubloon_tournaments.launch.manifest import PYTHON, PYTHON_NAME, with_plain_python
from doubloon_tournaments.launch.sandbox import mounts

_WINDOWS_SUFFIXES = (".exe", ".cmd", ".bat")
_WINDOWS_SHELLS = ("cmd", "powershell")
_SHELL_WORDS = ("cd", "exec", "export", "set", "source", ".")
_CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")


def local_command(command: tuple[str, ...], folder: Path, *, sandboxed: bool) -> list[str]:
    """Returns the arguments that run `command` in `folder`, on this system or in its sandbox.

    Raises CannotStart if it is certain that the command cannot run here. With `sandboxed`, the result depends
    on no file that the bot could not see for itself.
    """
    program, *arguments = command
    arguments = [_local_argument(argument, folder) for argument in arguments]
    arguments = _with_local_class_path(program, arguments)
    if own_file := _own_program(program, folder, sandboxed=sandboxed):
        interpreter = (
            executables.interpreter_for(folder / own_file) if _is_safe_to_read(folder, own_file) else []
        )
        if not interpreter:
            # Windows looks for a relative path in our own working directory, and not in the child's.
            return [str(folder / own_file) if sys.platform == "win32" else f"./{own_file}", *arguments]
        if interpreter[0] in ("python", "python3") and not sandboxed:
            interpreter = [script_python(), *interpreter[1:]]
        program, arguments = interpreter[0], [*interpreter[1:], f"./{own_file}", *arguments]
    program = _installed_program(program, folder, sandboxed=sandboxed)
    program, *arguments = with_plain_python((program, *arguments))
    if sys.platform != "win32":
        arguments = _with_converted_script(program, arguments, folder)
    if program == PYTHON and not sandboxed:
        program = sys.executable
    elif sys.platform == "win32":
        # Windows itself would find node.exe, but not npm.cmd.
        program = str(Path(found).absolute()) if (found := shutil.which(program)) else program
    return [program, *arguments]


def python_on_path() -> Path:
    """Returns the Python that the user's shell would run, or an empty path if there is none."""
    return Path(shutil.which("python" if sys.platform == "win32" else "python3") or "")


def script_python() -> str:
    """Returns the Python that a bot's script gets outside the sandbox.

    It is this one, unless the user has activated another environment that also has Doubloon. That one may
    have packages that the bot needs.
    """
    python = python_on_path()
    is_environment = any((python.parent.parent / mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
    has_doubloon = python.name and is_environment and shutil.which("doubloon", path=python.parent)
    return str(python) if has_doubloon else sys.executable


def find_file(folder: Path, name: str) -> str | None:
    """Returns the path within `folder` that `name` means on Windows, or None if there is none.

    So a backslash separates folders, and letter case is ignored. No link is followed, since a build could
    make one that leads to the organizer's files: the part of `name` after a link is taken on trust.
    """
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts or not path.parts:
        return None
    current = folder
    for part in path.parts:
        try:
            if not _has_link(folder, current) and not os.path.lexists(current / part):
                part = min(entry.name for entry in current.iterdir() if entry.name.lower() == part.lower())
        except (OSError, ValueError):
            return None
        current /= part
    return current.relative_to(folder).as_posix()


def find_program(folder: Path, name: str) -> str | None:
    """Works like `find_file`, but allows for the suffix that a program has on Windows and lacks elsewhere."""
    names = [name, _without_windows_suffix(name), f"{name}.exe"]
    if sys.platform == "win32":
        names = [name + suffix for suffix in _WINDOWS_SUFFIXES] + names
    elif name.lower().endswith(".exe"):
        # A folder may have the author's bot.exe beside the `bot` that its build has made here.
        names.reverse()
    for found in filter(None, (find_file(folder, candidate) for candidate in names)):
        if _has_link(folder, folder / found) or (folder / found).is_file():
            return found
    return None


def _has_link(folder: Path, path: Path) -> bool:
    current = folder
    return any((current := current / part).is_symlink() for part in path.relative_to(folder).parts)


def _is_safe_to_read(folder: Path, name: str) -> bool:
    """Returns whether this is a regular file that is reached through no link, and so is safe to read."""
    return not _has_link(folder, folder / name) and (folder / name).is_file()


def _without_windows_suffix(name: str) -> str:
    return name[:-4] if name.lower().endswith(_WINDOWS_SUFFIXES) else name


def _local_argument(argument: str, folder: Path) -> str:
    """Rewrites an argument that looks like the path of one of the bot's files. Any other is left as it is."""
    if sys.platform == "win32" or not re.search(r"\\|\.\w+$", argument):
        return argument
    found = find_file(folder, argument)
    return argument if found in (None, PurePosixPath(argument).as_posix()) else f"./{found}"


def _own_program(program: str, folder: Path, *, sandboxed: bool) -> str | None:
    """Returns the bot's own file that `program` names, if any. An installed program's name wins."""
    is_name = PureWindowsPath(program).name == program
    is_installed = is_name and shutil.which(program, path=mounts.PATH if sandboxed else None)
    # macOS has a program named cd, which does nothing.
    if program == PYTHON or (is_installed and program not in _SHELL_WORDS):
        return None
    found = find_program(folder, program)
    if found is None:
        _check_needs_no_shell(program)
    return found


def _check_needs_no_shell(program: str) -> None:
    if program in _SHELL_WORDS or re.match(r"\w+=", program):
        advice = 'Put the commands in a script, and write ["sh", "run.sh"].'
        raise CannotStart(f"No shell reads the commands in bot.toml, so {quoted(program)} fails. {advice}")


def _installed_program(program: str, folder: Path, *, sandboxed: bool) -> str:
    """Returns `program`, or only its name if it is a path that exists just on its author's machine."""
    path = PureWindowsPath(program)
    if PYTHON_NAME.fullmatch(path.name):
        return _installed_python(program, folder, sandboxed=sandboxed) or PYTHON
    if path.anchor:
        exists = mounts.may_exist(program) if sandboxed else shutil.which(program) is not None
        program = program if exists else path.name
    if PureWindowsPath(program).name != program:
        return str(folder / program) if sys.platform == "win32" else program.replace("\\", "/")
    if sys.platform == "win32":
        return program
    if (name := _without_windows_suffix(program)).lower() in _WINDOWS_SHELLS:
        raise CannotStart(f"{quoted(program)} runs only on Windows. Name the bot's own program in bot.toml.")
    return name


def _installed_python(program: str, folder: Path, *, sandboxed: bool) -> str | None:
    """Returns the Python that a path or a name such as `python3.12` picks, if it is here and can run a bot.

    The bot may need packages that only this Python has.
    """
    if with_plain_python((program,)) == (PYTHON,):
        return None
    is_name = PureWindowsPath(program).name == program
    found = shutil.which(
        program if is_name else str(folder / program), path=mounts.PATH if sandboxed else None
    )
    if not found or not sandboxed:
        return found and str(Path(found).absolute())
    # The libraries that the sandbox provides are compiled for one version of Python.
    target, version = Path(os.path.realpath(found)), f"python3.{sys.version_info.minor}"
    is_usable = mounts.may_exist(found) and mounts.may_exist(str(target)) and target.name == version
    return found if is_usable else None


def _with_local_class_path(program: str, arguments: list[str]) -> list[str]:
    """Gives a Java class path this system's separators."""
    if PureWindowsPath(program).stem not in ("java", "javac"):
        return arguments
    # A colon after a single letter belongs to a drive.
    separator = r"(?<!\b[A-Z]):" if sys.platform == "win32" else ";"
    return [
        re.sub(separator, os.pathsep, word).replace("\\", "/") if before in _CLASS_PATH_OPTIONS else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]


def _with_converted_script(program: str, arguments: list[str], folder: Path) -> list[str]:
    """If a shell is to run a script that was saved on Windows, passes it the converted text instead."""
    if PurePosixPath(program).name in executables.SHELLS:
        options = 1 if arguments and re.fullmatch(r"-[euvx]+", arguments[0]) else 0
        script = find_file(folder, arguments[options]) if arguments[options:] else None
        if (
            script
            and _is_safe_to_read(folder, script)
            and (text := executables.script_with_unix_endings(folder / script))
        ):
            # The script's path stays as the next argument, which the shell makes $0.
            return [*arguments[:options], "-c", text, *arguments[options:]]
    return arguments
