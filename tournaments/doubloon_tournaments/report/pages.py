"""The templates, and the addresses that pages know each other by."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from doubloon_common.formatting import counted, show_size
from doubloon_tournaments.presentation.registry import PRESENTATIONS, viewer_script
from doubloon_tournaments.report import charts

TEMPLATES = Path(__file__).with_name("templates")
ASSETS = {file.name: file for file in Path(__file__).with_name("assets").glob("[!.]*")}
"""The static files, by the name that each is served under in `Links.assets`."""
ASSETS |= {f"{game}.js": viewer_script(game) for game in PRESENTATIONS}


@dataclass(frozen=True)
class Links:
    """Addresses as seen from one page. A bot or game that has no page gives None."""

    home: str
    assets: str
    bot: Callable[[str], str | None]
    game: Callable[[int], str | None]
    menu: tuple[tuple[str, str], ...]
    """Labels, each with its address."""
    more_styles: tuple[str, ...] = ()
    """Under `assets`."""


def environment(*more_templates: Path) -> Environment:
    """Templates in the given folders can extend and import the report's."""
    made = Environment(
        loader=FileSystemLoader([*more_templates, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    made.filters.update(number=_number, elo=_elo, score=_score, percent=_percent, counted=counted)
    made.filters.update(duration=_duration, moment=_moment, size=show_size)
    made.globals["charts"] = charts
    return made


def _number(value: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if value is None else f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def _elo(elo: float | None) -> str:
    return _number(elo).replace(",", "")


def _score(mean: float | None) -> str:
    return _number(mean, 1 if abs(mean or 0) >= 10 else 2)


def _percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if 0 < seconds < 0.9995 else f"{round(seconds, 2):g} s"


def _moment(stored: str) -> str:
    return f"{datetime.fromisoformat(stored):%Y-%m-%d %H:%M %Z}"
