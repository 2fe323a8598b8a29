"""Run a league from Python, and read the results of any match or league.

Only the names in `__all__` are public. Every module and package inside this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["BadInput", "Decision", "NotVerified", "Results", "run_league"]

if TYPE_CHECKING:
    from doubloon_common.errors import BadInput
    from doubloon_tournaments._api import Decision, NotVerified, Results, run_league
else:
    # The API is loaded on first use, so that `doubloon --help` and the workers start quickly.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("doubloon_tournaments._api"), name)

    def __dir__():
        return __all__
