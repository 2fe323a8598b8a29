"""Files of a Python bot that hide a module of the same name."""

from __future__ import annotations

import subprocess
import sys
from functools import cache
from pathlib import Path

from doubloon_tournaments.launch.errors import BotRefused

_PROVIDED = frozenset(
    {"doubloon", "doubloon_common", "doubloon_rules", "doubloon_bots", "grpc", "google", "numpy"}
)
_LIST_MODULES = """
import sys, doubloon.internal.client
print(*(name for name, module in sys.modules.items()
        if getattr(getattr(module, "__spec__", None), "origin", "") not in ("built-in", "frozen")))
"""


def shadowed_modules(folder: Path) -> dict[str, str]:
    """The file or folder that hides each module."""
    found = {}
    for entry in sorted(folder.iterdir()):
        module = entry.name.removesuffix(".py")
        taken = module in sys.stdlib_module_names or module in _PROVIDED
        if taken and (entry.suffix == ".py" or (entry / "__init__.py").is_file()):
            found[module] = entry.name
    return found


def rename_advice(module: str, name: str) -> str:
    return f"{name} in the bot's folder hides the module `{module}`. Rename it, for example to my_{name}."


def check_shadowed_modules(folder: Path) -> None:
    """Refuses only what is sure to break: a bot with its own statistics.py may play well."""
    for module, name in shadowed_modules(folder).items():
        if module in _needed_by_every_bot():
            raise BotRefused(rename_advice(module, name))


@cache
def _needed_by_every_bot() -> frozenset[str]:
    listing = subprocess.run(
        [sys.executable, "-P", "-c", _LIST_MODULES], capture_output=True, text=True, check=False
    )
    return frozenset(listing.stdout.split())
