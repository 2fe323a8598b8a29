"""The SDK for Skull King and Skull bots. To write a bot, subclass a game's `Bot` and pass it to `run`."""

from importlib import import_module
from typing import TYPE_CHECKING

from doubloon._run import run
from doubloon._version import __version__
from doubloon.internal.events import Forfeited, Result

__all__ = ["Forfeited", "Result", "__version__", "run", "skull", "skull_king"]

if TYPE_CHECKING:
    from doubloon import skull, skull_king
else:
    # A bot's process is started again for every sitting, so it imports only the game that it plays.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'doubloon' has no attribute {name!r}")
        return import_module(f"doubloon.{name}")

    def __dir__():
        return __all__
