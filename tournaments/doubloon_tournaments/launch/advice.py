"""Advice for a bot's author, for faults whose cause is clear from their kind or from the bot's output."""

from __future__ import annotations

import re
import sys
from importlib.util import find_spec

from doubloon.internal.faults import FaultKind
from doubloon_common.shell import shell_command
from doubloon_server.launcher import GRPC, LINES

MISSING_MODULE = "ModuleNotFoundError: No module named"
MEMORY_SETTING = " The limit is `memory` under [limits]."
# These modules have a known package. For any other module we do not suggest a package of the same name,
# because anyone could have published one under that name.
_PACKAGES = {
    **{name: name for name in ("jax", "lightgbm", "numba", "pandas", "scipy", "torch", "xgboost")},
    "cv2": "opencv-python",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
_LINES_MEMORY_ADVICE = "Use less memory, or lower `option games_at_once` if the bot sets it."


def advice_for(kind: FaultKind, output: str, *, frozen: bool, protocol: str = GRPC) -> str | None:
    """Returns advice on how to fix a fault, or None if its cause is not recognized.

    `output` is the fault's message or the end of the bot's log. `frozen` says whether the bot ran from a
    frozen copy.
    """
    if kind == FaultKind.MEMORY:
        advice = "Use less memory for each, or play fewer: run(MyBot, games_at_once=1)."
        advice = _LINES_MEMORY_ADVICE if protocol == LINES else f"It plays many games at once. {advice}"
        return advice + MEMORY_SETTING
    if kind not in (FaultKind.EXCEPTION, FaultKind.CRASH, FaultKind.STARTUP):
        return None
    if missing := re.search(rf"{MISSING_MODULE} '([\w.]+)", output):
        return _import_advice(missing[1], frozen=frozen)
    if "Cannot find module" in output or "ERR_MODULE_NOT_FOUND" in output:
        return "If that is a package, run `npm install` in the bot's folder, and keep node_modules."
    if re.search(r"\\r': (command not found|No such file)|\r: not found", output):
        return "A script has Windows line endings (CRLF). Save it with LF."
    if protocol == GRPC and re.search(r"^ready \d+ [a-z]", output, re.MULTILINE):
        return 'It seems to speak the line protocol. Say so in its bot.toml: protocol = "lines"'
    if "Read-only file system" in output:
        return "In the sandbox a bot's folder is read-only. It may write under /tmp."
    return None


def _import_advice(module: str, *, frozen: bool) -> str:
    parent, dot, child = module.rpartition(".")
    if dot:
        return f"{parent} was found, but has no module {child}. Check the spelling."
    if module in ("doubloon", "doubloon_rules"):
        return (
            "It was run by a Python that lacks Doubloon. Call it just `python`, which means Doubloon's own."
        )
    if package := _PACKAGES.get(module):
        explanation = f"{module} comes from the package {package}."
    else:
        if_own_file = "submit the whole folder" if frozen else "put it beside the bot"
        if_package = "If it comes from a package, look up that package's name, which may differ."
        explanation = f"If {module} is your own file, {if_own_file}. {if_package}"
    requirements_hint = "name it in a requirements.txt in the bot's folder."
    if frozen:
        return f"{explanation}\nTo have the package installed, {requirements_hint}"
    # An environment created by uv or pipx has no pip, but uv is installed with Doubloon.
    installer = ["pip"] if find_spec("pip") else ["uv", "pip"]
    command = shell_command(sys.executable, "-m", *installer, "install", package or "PACKAGE")
    return f"{explanation}\nTo install it: {command}\nFor a league, also {requirements_hint}"
