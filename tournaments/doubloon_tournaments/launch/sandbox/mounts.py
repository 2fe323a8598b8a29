"""The files that a bot sees, as arguments for bubblewrap. Nothing beside them is shown."""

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

BOT = "/bot"
PACKAGES = "/doubloon/packages"
LIBRARIES = "/doubloon/lib"
SOCKET = "/doubloon/referee"
_PROGRAMS = "/doubloon/bin"
PATH = f"{_PROGRAMS}:/usr/local/bin:/usr/bin:/bin"

# Not the whole of /usr: projects and their results are often kept in /usr/src or /usr/local/NAME.
_SYSTEM = (
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/include", "/usr/share"),
    *("/usr/local/bin", "/usr/local/lib", "/bin", "/lib", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_MODULES = (
    *("doubloon", "doubloon_common", "doubloon_rules", "doubloon_bots", "numpy"),
    *("grpc", "google.protobuf", "google._upb", "typing_extensions"),
)


def interpreter() -> str:
    """The Python behind the virtual environment, which itself stays out of sight."""
    return os.path.realpath(sys.executable if Path(sys.executable).is_symlink() else _base_executable())


def _base_executable() -> str:
    return str(getattr(sys, "_base_executable", sys.executable))


@cache
def runtime() -> tuple[str, ...]:
    words: list[str] = []
    for path in _shown():
        words += ["--ro-bind", str(path), str(path)]
    for link in map(Path, _SYSTEM):
        if link.is_symlink():
            words += ["--symlink", str(link.readlink()), str(link)]
    for folder in _covered():
        words += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    for name, path in _libraries().items():
        words += ["--ro-bind", str(path), f"{LIBRARIES}/{name}"]
    for name in ("python", "python3"):
        words += ["--symlink", interpreter(), f"{_PROGRAMS}/{name}"]
    # Version managers keep Node in the home folder. It is one file, and needs nothing beside it.
    if node := shutil.which("node"):
        real = Path(node).resolve()
        words += ["--symlink" if _within(real, _shown()) else "--ro-bind", str(real), f"{_PROGRAMS}/node"]
    return tuple(_with_open_parents(words))


def _with_open_parents(words: list[str]) -> list[str]:
    """bubblewrap may make a mount's missing parents private to their owner, who need not be the bot."""
    targets = [Path(words[at + 2]) for at, word in enumerate(words) if word in ("--ro-bind", "--symlink")]
    parents = sorted({parent for target in targets for parent in target.parents[:-1]})
    return [word for parent in parents for word in ("--dir", str(parent))] + words


@cache
def _shown() -> tuple[Path, ...]:
    """What is at the same path inside as outside."""
    system = [*map(Path, _SYSTEM), *Path("/etc").glob("java*")]
    shown = [path for path in system if path.exists() and not path.is_symlink()]
    prefix = Path(sys.base_prefix)
    python = [Path(interpreter()), Path(sysconfig.get_path("stdlib")).resolve()]
    if (prefix / "conda-meta").is_dir():
        python.insert(0, (prefix / "lib").resolve())
    elif soname := sysconfig.get_config_var("INSTSONAME"):
        # The interpreter looks for its library either beside itself or where it was when it was built.
        python += [(prefix / "lib").resolve() / soname, Path(sysconfig.get_config_var("LIBDIR"), soname)]
    for path in python:
        if path.exists() and not _within(path, shown):
            shown.append(path)
    return tuple(shown)


def _covered() -> list[Path]:
    """The organizer's other packages, where they lie inside something that is shown."""
    folders = {Path(folder).resolve() for folder in site.getsitepackages([sys.base_prefix])}
    if sys.prefix != sys.base_prefix:
        folders.add(Path(sys.prefix).resolve())
    return sorted(folder for folder in folders if folder.is_dir() and _within(folder, _shown()))


def _libraries() -> dict[str, Path]:
    found = {}
    for module in _MODULES:
        spec = find_spec(module)
        if spec is None:
            continue
        path = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)])))
        found["/".join([*module.split(".")[:-1], path.name])] = path
        if path.is_file() and spec.cached and Path(spec.cached).exists():
            found[f"__pycache__/{Path(spec.cached).name}"] = Path(spec.cached)
        # A wheel keeps the shared libraries that it brings beside its package.
        if (bundled := path.with_name(f"{path.name}.libs")).is_dir():
            found[bundled.name] = bundled
    return found


def _within(path: Path, folders: list[Path] | tuple[Path, ...]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


@cache
def check_hidden(bot_store: Path) -> None:
    for folder in (*_shown(), *_libraries().values()):
        if bot_store.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"Bots can read {folder}, so results cannot be kept there. Choose another folder.")


@cache
def compile_libraries() -> None:
    """A sandboxed bot cannot save bytecode, so what has none would be compiled at every start."""
    import compileall

    unused = re.compile(r"/numpy/(.*/)?(tests|f2py|distutils)/")
    for path in _libraries().values():
        if path.is_dir() and os.access(path, os.W_OK):
            compileall.compile_dir(path, quiet=2, rx=unused)
        elif path.suffix == ".py":
            compileall.compile_file(path, quiet=2)
    # A lone module's bytecode is a mount of its own, and may not have been there when they were listed.
    runtime.cache_clear()
