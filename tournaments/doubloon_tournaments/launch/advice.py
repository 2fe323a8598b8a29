"""What an author can do about a fault whose cause shows in its kind, or in what the bot said."""

from __future__ import annotations

import re
import shlex
import sys
from importlib.util import find_spec

from doubloon.internal.faults import FaultKind

MISSING_MODULE = "ModuleNotFoundError: No module named"
# An import's name is never passed off as a package's: on the index, that name may be anyone's.
_PACKAGES = {
    **{name: name for name in ("jax", "lightgbm", "numba", "pandas", "scipy", "torch", "xgboost")},
    "cv2": "opencv-python",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


def advice_for(kind: FaultKind, said: str, *, frozen: bool) -> str | None:
    if kind == FaultKind.MEMORY:
        return (
            "One process has many games open. Hold less for each, or open fewer: "
            "run(MyBot, games_at_once=1). The limit is `memory` under [limits]."
        )
    if kind not in (FaultKind.EXCEPTION, FaultKind.CRASH, FaultKind.STARTUP):
        return None
    if missing := re.search(rf"{MISSING_MODULE} '([\w.]+)", said):
        return _import_advice(missing[1], frozen=frozen)
    if "Cannot find module" in said or "ERR_MODULE_NOT_FOUND" in said:
        return "If that is a package, run `npm install` in the bot's folder, and keep node_modules."
    if "Read-only file system" in said:
        return "In the sandbox a bot's folder is read-only. It may write under /tmp."
    return None


def _import_advice(module: str, *, frozen: bool) -> str:
    parent, dot, child = module.rpartition(".")
    if dot:
        return f"{parent} was found, but has no module {child}. Check the spelling."
    package = _PACKAGES.get(module)
    if package:
        opening = f"{module} comes from the package {package}."
    else:
        own = "hand in the whole folder" if frozen else "put it beside the bot"
        opening = (
            f"If {module} is your own file, {own}. "
            "If it comes from a package, look up that package's name, which may differ."
        )
    listing = "name it in a requirements.txt in the bot's folder."
    if frozen:
        return f"{opening}\nTo have the package installed, {listing}"
    # An environment that uv or pipx made has no pip, but Doubloon brings uv.
    installer = "pip" if find_spec("pip") else "uv pip"
    command = f"{shlex.quote(sys.executable)} -m {installer} install {package or 'PACKAGE'}"
    return f"{opening}\nTo install it: {command}\nFor a league, also {listing}"
