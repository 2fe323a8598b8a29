"""Write a bot for Skull King or Skull: subclass the game's `Bot`, and hand it to `run`."""

from doubloon import skull, skull_king
from doubloon._bot import Forfeited, Result
from doubloon._run import run
from doubloon._version import __version__

__all__ = ["Forfeited", "Result", "__version__", "run", "skull", "skull_king"]
