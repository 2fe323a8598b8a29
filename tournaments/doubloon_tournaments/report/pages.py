"""The Jinja environment, static files and links that reports and contest pages share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from doubloon_common.formatting import format_count, format_seconds, format_size
from doubloon_tournaments.presentation.registry import PRESENTATIONS, viewer_script
from doubloon_tournaments.report import charts

TEMPLATES = Path(__file__).with_name("templates")
ASSETS = {file.name: file for file in Path(__file__).with_name("assets").glob("[!.]*")}
"""The static files, by the name that each is served under in `Links.assets`."""
ASSETS |= {f"{game}.js": viewer_script(game) for game in PRESENTATIONS}


@dataclass(frozen=True)
class Links:
    """The addresses that one page links to. `bot` and `game` return None if there is no such page."""

    home: str
    assets: str
    bot: Callable[[str], str | None]
    game: Callable[[int], str | None]
    menu: tuple[tuple[str, str], ...]
    """The label and address of each item in the site's menu."""
    more_styles: tuple[str, ...] = ()
    """The names of extra style sheets under `assets`."""


def environment(*more_templates: Path) -> Environment:
    """Returns the Jinja environment. Templates in the given folders can extend and import the report's."""
    jinja = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    jinja.filters.update(number=_number, elo=_elo, score=_score, percent=_percent, counted=format_count)
    jinja.filters.update(duration=format_seconds, timestamp=_timestamp, size=format_size)
    jinja.globals.update(charts=charts, presentations=PRESENTATIONS)
    return jinja


def _number(value: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if value is None else f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def _elo(elo: float | None) -> str:
    return _number(elo).replace(",", "")


def _score(mean: float | None) -> str:
    return _number(mean, 1 if abs(mean or 0) >= 10 else 2)


def _percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


def _timestamp(stored: str) -> str:
    return f"{datetime.fromisoformat(stored):%Y-%m-%d %H:%M %Z}"
