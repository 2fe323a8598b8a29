"""The `--like FILE|URL` option, which copies the conditions of a league or a contest."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.conditions import Conditions, read_conditions
from doubloon_tournaments.files.toml import Section


def conditions_like(source: str, game: str) -> Conditions:
    """Returns the conditions of a league file, a contest.toml or the contest at a URL.

    Raises BadInput if they are for a game other than `game`.
    """
    if "://" in source:
        from doubloon_tournaments.contest.client import Client

        conditions = Client(source).conditions()
    else:
        conditions = _file_conditions(Section.read(Path(source), "league or contest file"))
    if conditions.game != game:
        raise BadInput(f"{source} is for {conditions.game}, not {game}.")
    return conditions


def _file_conditions(file: Section) -> Conditions:
    """Returns the file's conditions, with the table size that its league would use."""
    conditions = read_conditions(file)
    bot_count = None if file.raw("bots_from") else len(file.section("bots").values) or None
    return replace(conditions, seats=conditions.setup(bot_count).seats)
