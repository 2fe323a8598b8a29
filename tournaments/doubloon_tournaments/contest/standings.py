"""The ladder's standings, read from the totals and ratings that were stored after its last league."""

from __future__ import annotations

import json
import sqlite3
from bisect import bisect_left
from dataclasses import dataclass, replace
from math import inf

from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.ladder import unfinished
from doubloon_tournaments.results.standings import BotStatus
from doubloon_tournaments.store.database import transaction

_STATUS_ORDER = (BotStatus.RATED, BotStatus.UNRATED, BotStatus.FAILED, BotStatus.DISQUALIFIED)


@dataclass(frozen=True)
class LadderRow:
    """An entrant or house bot with the results of its active version. Field names match `StandingsRow`."""

    rank: int | None
    bot: str
    owner: str | None
    hash: str | None
    version: int | None
    house: bool
    games: int
    wins: float
    mean_score: float | None
    think_ms: float | None
    faults: dict[str, int]
    status: str = BotStatus.RATED
    reason: str | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None


@dataclass(frozen=True)
class LadderStandings:
    """The ladder's rows, best first, with totals over all published leagues."""

    name: str
    game: str
    seats: int
    games: int
    decisions: int
    finished: bool
    anchor: str
    updated_at: str | None
    standings: list[LadderRow]


def ladder_standings(contest: Contest, database: ContestDatabase) -> LadderStandings:
    """Returns the ladder's current standings."""
    settings = contest.settings
    with transaction(database, write=False):
        rows = database.execute(
            """SELECT name, house, disqualified, versions.* FROM entrants
               LEFT JOIN versions ON versions.id = active
               WHERE (NOT house OR active IS NOT NULL) AND approved AND deleted_at IS NULL"""
        ).fetchall()
        [decisions] = database.execute("SELECT total(decisions) FROM versions").fetchone()
        query = "SELECT total(games), max(published_at) FROM leagues WHERE published_at IS NOT NULL"
        games, updated_at = database.execute(query).fetchone()
        finished = not contest.is_open(database) and not unfinished(database)
    return LadderStandings(
        name=settings.name,
        game=settings.setup.game,
        seats=settings.setup.seats,
        games=int(games),
        decisions=int(decisions),
        finished=finished,
        anchor=settings.anchor,
        updated_at=updated_at,
        standings=_ranked([_ladder_row(row) for row in rows]),
    )


def _ladder_row(row: sqlite3.Row) -> LadderRow:
    games, decisions = row["games"] or 0, row["decisions"]
    result = LadderRow(
        rank=None,
        bot=row["name"],
        owner=None if row["house"] else row["name"],
        hash=row["hash"],
        games=games,
        wins=round(row["wins"] or 0.0, 4),
        mean_score=round(row["score"] / games, 4) if games else None,
        faults=json.loads(row["faults"] or "{}"),
        house=bool(row["house"]),
        think_ms=round(row["think_seconds"] / decisions * 1000, 4) if decisions else None,
        version=row["number"],
    )
    if row["disqualified"]:
        return replace(result, status=BotStatus.DISQUALIFIED, reason=row["disqualified"])
    if row["benched"]:
        return replace(result, status=BotStatus.FAILED, reason=row["benched"])
    if row["elo"] is None:
        reason = "No ladder game links it to the others yet." if row["hash"] else "No bot has passed yet."
        return replace(result, status=BotStatus.UNRATED, reason=reason)
    return replace(result, elo=row["elo"], elo_low=row["elo_low"], elo_high=row["elo_high"])


def _ranked(rows: list[LadderRow]) -> list[LadderRow]:
    """Sorts and ranks the rows by the low end of the interval, so that a lucky start does not lead."""

    def rating_key(row: LadderRow) -> tuple[float, float]:
        return inf if row.elo_low is None else -row.elo_low, -(row.elo or 0)

    rows.sort(key=lambda row: (_STATUS_ORDER.index(row.status), rating_key(row), row.bot))
    keys = {row.bot: rating_key(row) for row in rows if row.status == BotStatus.RATED and not row.house}
    order = list(keys.values())
    # Rows with equal keys share the rank of the first of them.
    ranks = {bot: bisect_left(order, key) + 1 for bot, key in keys.items()}
    return [replace(row, rank=ranks.get(row.bot)) for row in rows]
