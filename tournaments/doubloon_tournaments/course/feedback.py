"""Writes a team's feedback page, which is one file and shows nothing of any other team."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from jinja2 import Template

from doubloon.internal.faults import FaultKind
from doubloon_tournaments.course.marks import Mark
from doubloon_tournaments.entrant_tools.check_result import describe_setup
from doubloon_tournaments.launch.advice import advice_for
from doubloon_tournaments.presentation.narration import Heading, Menu, Paragraph, Quote, TextTable
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import stored_game
from doubloon_tournaments.replay.transcript import transcript
from doubloon_tournaments.report.pages import ASSETS, environment
from doubloon_tournaments.store import Store

_TEMPLATES = Path(__file__).with_name("templates")


@cache
def _template() -> Template:
    jinja = environment(_TEMPLATES)
    files = (*(ASSETS[name] for name in ("base.css", "lists.css", "charts.css")), _TEMPLATES / "feedback.css")
    styles = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return jinja.get_template("feedback.html", globals={"styles": styles})


def feedback_page(store: Store, mark: Mark) -> str:
    """Returns the HTML of the page for the team with this mark."""
    setup = store.competition.setup

    def transcript_text(game: int, seat: int) -> str:
        entries = transcript(stored_game(store, game), seat)
        return "\n".join(_as_text(paragraph) for entry in entries for paragraph in entry.paragraphs)

    return _template().render(
        mark=mark,
        title=setup.ruleset.title,
        table=describe_setup(setup),
        statistics=PRESENTATIONS[setup.game].statistics,
        transcript_text=transcript_text,
        advice=advice_for(FaultKind.STARTUP, mark.check.failure_details, frozen=True),
    )


def _as_text(paragraph: Paragraph) -> str:
    match paragraph:
        case Heading(text):
            return f"\n{text}"
        case Quote(text):
            return text
        case Menu(items):
            return "  ".join(items)
        case TextTable(rows, alignment, aligned_with):
            widths = [max(map(len, column)) for column in zip(*rows, *aligned_with, strict=True)]
            line = "  ".join(f"{{:{side}{width}}}" for side, width in zip(alignment, widths, strict=True))
            return "\n".join(f"  {line.format(*row)}".rstrip() for row in rows)
    return paragraph
