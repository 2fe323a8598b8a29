"""Builds the bubblewrap options for the host's files that a bot can see. All other files are hidden."""

from __future__ import annotations

import os
import re
import shutil
import site
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.sandbox.installations import installations

# These are paths inside the sandbox.
BOT = "/bot"
PACKAGES = "/doubloon/packages"
LIBRARIES = "/doubloon/lib"
SOCKET = "/doubloon/referee"
_PROGRAMS = "/doubloon/bin"
PATH = f"{_PROGRAMS}:/usr/local/bin:/usr/bin:/bin"

LIST_PROGRAMS = "`doubloon doctor` lists the compilers and runtimes for bots."
MOVE_PROGRAM = (
    "Install it with the system's package manager, "
    "or move it under /usr/local/lib and link to it from /usr/local/bin."
)

# Only parts of /usr are mounted, because projects and their results are often kept in /usr/src or
# /usr/local/NAME.
_SYSTEM_PATHS = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include", "/usr/share"),
    *("/usr/local/bin", "/usr/local/lib", "/bin", "/lib", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_MODULES = (
    *("doubloon", "doubloon_common", "doubloon_rules", "doubloon_bots", "numpy"),
    *("grpc", "google.protobuf", "google._upb", "typing_extensions"),
)


def interpreter() -> str:
    """Returns the real path of the Python behind the virtual environment, which bots cannot see."""
    base_executable = getattr(sys, "_base_executable", sys.executable)
    return os.path.realpath(sys.executable if Path(sys.executable).is_symlink() else base_executable)


@cache
def runtime_options() -> tuple[str, ...]:
    """Returns the options that mount the system's programs, Python, toolchains and provided libraries."""
    options: list[str] = []
    for path in _visible_paths():
        options += ["--ro-bind", str(path), str(path)]
    for link in filter(Path.is_symlink, map(Path, _SYSTEM_PATHS)):
        options += ["--symlink", str(link.readlink()), str(link)]
    for folder in _masked_folders():
        options += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    for name, path in _libraries().items():
        options += ["--ro-bind", str(path), f"{LIBRARIES}/{name}"]
    for name in ("python", "python3"):
        options += ["--symlink", interpreter(), f"{_PROGRAMS}/{name}"]
    for name, installation in installations().items():
        options += ["--symlink", str(installation.file), f"{_PROGRAMS}/{name}"]
    return tuple(_with_readable_parents(options))


def _with_readable_parents(options: list[str]) -> list[str]:
    """Prepends options that create each mount's parent folders.

    bubblewrap may otherwise make them private to their owner, who is not always the bot's user.
    """
    targets = [Path(options[i + 2]) for i, flag in enumerate(options) if flag in ("--ro-bind", "--symlink")]
    parents = sorted({parent for target in targets for parent in target.parents[:-1]})
    return [option for parent in parents for option in ("--dir", str(parent))] + options


@cache
def _visible_paths() -> tuple[Path, ...]:
    """Returns the paths that are mounted at the same place inside the sandbox as outside."""
    system = [*map(Path, _SYSTEM_PATHS), *Path("/etc").glob("java*")]
    visible = [path for path in system if path.exists() and not path.is_symlink()]
    prefix = Path(sys.base_prefix)
    python = [Path(interpreter()), Path(sysconfig.get_path("stdlib")).resolve()]
    if (prefix / "conda-meta").is_dir():
        python = [(prefix / "lib").resolve(), *python, prefix / "share" / "zoneinfo"]
    elif soname := sysconfig.get_config_var("INSTSONAME"):
        # The interpreter looks for its library either beside itself or where it was when it was built.
        python += [(prefix / "lib").resolve() / soname, Path(sysconfig.get_config_var("LIBDIR"), soname)]
    toolchains = [part for installation in installations().values() for part in installation.parts]
    for path in (*python, *toolchains):
        if path.exists() and not _is_within(path, visible):
            visible.append(path)
    return tuple(visible)


def _masked_folders() -> list[Path]:
    """Returns the folders of the organizer's other packages that lie inside a visible path."""
    folders = {Path(folder).resolve() for folder in site.getsitepackages([sys.base_prefix])}
    folders |= {path.resolve() for installation in installations().values() for path in installation.masked}
    if sys.prefix != sys.base_prefix:
        folders.add(Path(sys.prefix).resolve())
    return sorted(folder for folder in folders if folder.is_dir() and _is_within(folder, _visible_paths()))


def _libraries() -> dict[str, Path]:
    """Returns the host paths of the provided libraries, keyed by their paths under LIBRARIES."""
    found = {}
    for module in _MODULES:
        spec = find_spec(module)
        if spec is None:
            continue
        path = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
        found["/".join([*module.split(".")[:-1], path.name])] = path
        if path.is_file() and spec.cached and Path(spec.cached).exists():
            found[f"__pycache__/{Path(spec.cached).name}"] = Path(spec.cached)
        # A wheel's bundled shared libraries are in a folder next to its package.
        if (bundled := path.with_name(f"{path.name}.libs")).is_dir():
            found[bundled.name] = bundled
    return found


def _is_within(path: Path, folders: list[Path] | tuple[Path, ...]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def why_missing(program: str, folder: Path) -> str | None:
    """Returns why a sandboxed bot in `folder` cannot run this program, or None if the program is there.

    The text names no path of the organizer's, because the bot's author is shown it.
    """
    if "/" in program and not program.startswith("/"):
        found = os.path.lexists(folder / program)
        return None if found else f"The bot's folder has no {program}. Check `run` and `build` in bot.toml."
    if program.startswith("/"):
        shown = [*_visible_paths(), *map(Path, (*_SYSTEM_PATHS, BOT, PACKAGES, _PROGRAMS))]
        if _is_within(Path(program), shown):
            return None
        return f"The sandbox does not show {program}. In bot.toml, give the program's name without a folder."
    if program in ("python", "python3", *installations()):
        return None
    on_path = shutil.which(program, path=PATH)
    if on_path and _is_within(Path(on_path).resolve(), _visible_paths()):
        return None
    if on_path or shutil.which(program):
        return f"{program} is installed in a folder that the sandbox does not show. {MOVE_PROGRAM}"
    return f"{program} is not installed. {LIST_PROGRAMS}"


def may_exist(path: str) -> bool:
    """Returns whether a bot may find a file at this absolute path. It looks only at what a bot can see."""
    normal = Path(os.path.normpath(path))
    if _is_within(normal, [Path(BOT), Path(_PROGRAMS).parent]):
        return True
    return _is_within(normal, [*_visible_paths(), *map(Path, _SYSTEM_PATHS)]) and os.path.lexists(normal)


@cache
def check_hidden(bot_store: Path) -> None:
    """Raises BadInput if the folder is inside one that sandboxed bots can read."""
    for folder in (*_visible_paths(), *_libraries().values()):
        if bot_store.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"Bots can read {folder}, so results cannot be kept there. Choose another folder.")


@cache
def compile_libraries() -> None:
    """Compiles the provided libraries to bytecode.

    A sandboxed bot cannot save bytecode, so it would otherwise compile them at every start.
    """
    import compileall

    unused = re.compile(r"/numpy/(.*/)?(tests|f2py|distutils)/")
    for path in _libraries().values():
        if path.is_dir() and os.access(path, os.W_OK):
            compileall.compile_dir(path, quiet=2, rx=unused)
        elif path.suffix == ".py":
            compileall.compile_file(path, quiet=2)
    # The bytecode of a single-file module is a separate mount, and may not have existed when the mounts were
    # last listed.
    runtime_options.cache_clear()
