"""Finds out which of a bot's parameters take fractions, from the defaults that its code gives them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.layout import find_layout

_SOURCE_SUFFIX = re.compile(r"\.(py|[cm]?[jt]s|java|kt|cc?|cpp|h|hpp|rs|go|cs|rb|lua|jl|pl)")
_MAX_BOT_BYTES, _MAX_FILE_BYTES = 256 << 20, 1 << 20
# This matches `get("daring", -0.2)`, `{"daring": -0.2}`, `params.daring ?? -0.2` and `daring = -0.2`.
_DEFAULT = re.compile(rb"""\b(\w++)(?:["'] *+[,:]| *+(?:=|\?\?|\|\|)) *+-?(\d*+\.\d|\d)""")


def real_parameters(bot: Entry, game: str) -> set[str]:
    """Returns the names that have a fraction from `--param`, or only defaults with a decimal point.

    A fraction can crash a bot that needs a whole number, so a name with both kinds of default is left out.
    """
    real, whole = set[str](), set[str]()
    for code in _source_files(bot.source(game).path):
        for name, number in _DEFAULT.findall(code):
            (real if b"." in number else whole).add(name.decode())
    return real - whole | {key for key, value in bot.params.items() if isinstance(value, float)}


def _source_files(path: Path) -> Iterable[bytes]:
    """Yields the bytes of each source file. The runner explains a bot that cannot be read."""
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch, suppress(BotRefused, OSError):
        for file in find_layout(path, Path(scratch), _MAX_BOT_BYTES).files(_MAX_BOT_BYTES).values():
            if _SOURCE_SUFFIX.fullmatch(file.suffix) and file.stat().st_size <= _MAX_FILE_BYTES:
                yield file.read_bytes()
