"""Detects files in a Python bot's folder that shadow a standard or provided module of the same name."""

from __future__ import annotations

import subprocess
import sys
from functools import cache
from pathlib import Path

from doubloon_tournaments.launch.errors import BotRefused

_PROVIDED_MODULES = frozenset(
    {"doubloon", "doubloon_common", "doubloon_rules", "doubloon_bots", "grpc", "google", "numpy"}
)
_LIST_MODULES = """
import sys, doubloon.internal.client
print(*(name for name, module in sys.modules.items()
        if getattr(getattr(module, "__spec__", None), "origin", "") not in ("built-in", "frozen")))
"""


def shadowed_modules(folder: Path) -> dict[str, str]:
    """Maps each module that is shadowed in `folder` to the name of the file or package that shadows it."""
    found = {}
    for entry in sorted(folder.iterdir()):
        module = entry.name.removesuffix(".py")
        is_reserved = module in sys.stdlib_module_names or module in _PROVIDED_MODULES
        if is_reserved and (entry.suffix == ".py" or (entry / "__init__.py").is_file()):
            found[module] = entry.name
    return found


def rename_advice(module: str, name: str) -> str:
    """Returns a message that asks the author to rename the file `name`, which shadows `module`."""
    return f"{name} in the bot's folder hides the module `{module}`. Rename it, for example to my_{name}."


def check_shadowed_modules(folder: Path) -> None:
    """Raises BotRefused if the folder shadows a module that the SDK imports.

    Other modules may be shadowed: a bot with its own statistics.py can work well.
    """
    for module, name in shadowed_modules(folder).items():
        if module in _needed_by_every_bot():
            raise BotRefused(rename_advice(module, name))


@cache
def _needed_by_every_bot() -> frozenset[str]:
    command = [sys.executable, "-P", "-c", _LIST_MODULES]
    return frozenset(subprocess.run(command, capture_output=True, text=True, check=False).stdout.split())
