"""What to do about a module that a Python bot could not import."""

from __future__ import annotations

import shlex
import sys
from importlib.util import find_spec

# An import's name is never passed off as a package's: on the index, that name may be anyone's.
_PACKAGES = {
    **{name: name for name in ("jax", "lightgbm", "numba", "pandas", "scipy", "torch", "xgboost")},
    "cv2": "opencv-python",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


def import_advice(module: str, *, frozen: bool) -> str:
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
