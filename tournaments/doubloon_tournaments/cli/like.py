"""`--like FILE|URL`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.conditions import Conditions, read_conditions
from doubloon_tournaments.files.toml import Section


def conditions_like(where: str, game: str) -> Conditions:
    """Those of a league file, or of a contest's file or address. They must be for this game."""
    if "://" in where:
        from doubloon_tournaments.contest.client import Client

        found = Client(where).conditions()
    else:
        found = _conditions_in(Section.read(Path(where), "league or contest file"))
    if found.game != game:
        raise BadInput(f"{where} is for {found.game}, not {game}.")
    return found


def _conditions_in(file: Section) -> Conditions:
    found = read_conditions(file)
    named = len(file.section("bots").values)
    return replace(found, seats=found.setup(named if named and not file.raw("bots_from") else None).seats)
