"""Run a league from Python, and read the results of any match or league."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from doubloon_tournaments.api import BadInput, Results, run_league

__all__ = ["BadInput", "Results", "run_league"]


def __getattr__(name: str) -> Any:
    # Loaded on first use: `doubloon --help` and every worker import this package too.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("doubloon_tournaments.api"), name)
