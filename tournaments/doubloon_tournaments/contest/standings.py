"""The ladder's table, from the sums and ratings that were stored after its last league."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass, replace
from math import inf

from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.ladder import unfinished
from doubloon_tournaments.results.standings import BotStatus
from doubloon_tournaments.store.database import transaction

_STATUS_ORDER = (BotStatus.RATED, BotStatus.UNRATED, BotStatus.FAILED, BotStatus.DISQUALIFIED)


@dataclass(frozen=True)
class LadderRow:
    """An entrant, with the results of its active version. The names are those of a league's row."""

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
    settings = contest.settings
    with transaction(database, write=False):
        rows = database.execute(
            """SELECT name, house, disqualified, versions.* FROM entrants
               LEFT JOIN versions ON versions.id = active WHERE NOT house OR active IS NOT NULL"""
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
        standings=_ranked([_rung(row) for row in rows]),
    )


def _rung(row: sqlite3.Row) -> LadderRow:
    games, decisions = row["games"] or 0, row["decisions"]
    rung = LadderRow(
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
        return replace(rung, status=BotStatus.DISQUALIFIED, reason=row["disqualified"])
    if row["benched"]:
        return replace(rung, status=BotStatus.FAILED, reason=row["benched"])
    if row["elo"] is None:
        reason = "No ladder game links it to the others yet." if row["hash"] else "No bot has passed yet."
        return replace(rung, status=BotStatus.UNRATED, reason=reason)
    return replace(rung, elo=row["elo"], elo_low=row["elo_low"], elo_high=row["elo_high"])


def _ranked(rungs: list[LadderRow]) -> list[LadderRow]:
    """By the low end of the interval, so that a lucky start does not lead."""

    def merit(rung: LadderRow) -> tuple[float, float]:
        return -inf if rung.elo_low is None else rung.elo_low, rung.elo or 0

    rungs.sort(key=lambda rung: rung.bot)
    rungs.sort(key=lambda rung: (-_STATUS_ORDER.index(rung.status), merit(rung)), reverse=True)
    ranks: dict[tuple[float, float], int] = {}
    ranked = [rung for rung in rungs if rung.status == BotStatus.RATED and not rung.house]
    for place, rung in enumerate(ranked, 1):
        ranks.setdefault(merit(rung), place)
    names = {rung.bot for rung in ranked}
    return [replace(rung, rank=ranks[merit(rung)]) if rung.bot in names else rung for rung in rungs]
