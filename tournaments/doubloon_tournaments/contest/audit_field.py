"""Chooses the bots and games of a contest that `doubloon audit` examines."""

from __future__ import annotations

import json
from dataclasses import replace

from doubloon_tournaments.audit.field import Field, GameSource, results_field
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.league.run import has_started
from doubloon_tournaments.store import StoredBot

_MAX_LADDER_LEAGUES = 2000
_MAX_EARLIER_VERSIONS = 500
_VERSIONS = """
    SELECT versions.id, name, coalesce(owner, name) AS owner, number, hash, house, params,
           versions.id IS active AS is_active
    FROM versions JOIN entrants ON entrants.id = entrant ORDER BY entrants.id, number"""


def contest_field(contest: Contest) -> Field:
    """Returns the finals once they have started. Before that, returns the active versions and the ladder.

    Of the ladder, it takes the latest leagues whose replays are still kept.
    """
    if has_started(contest.finals):
        return replace(results_field(contest.finals), bot_store=contest.bot_store)
    with contest.database() as database:
        query = "SELECT id FROM leagues WHERE bytes IS NOT NULL ORDER BY published DESC LIMIT ?"
        lineups = {
            league: dict(database.execute("SELECT bot, version FROM lineups WHERE league = ?", (league,)))
            for [league] in database.execute(query, (_MAX_LADDER_LEAGUES,)).fetchall()
        }
        versions = {row["id"]: row for row in database.execute(_VERSIONS)}
    active = [version for version, row in versions.items() if row["is_active"]]
    numbers = {version: number for number, version in enumerate(active)}
    sources = []
    for league, lineup in lineups.items():
        if len(numbers) >= len(active) + _MAX_EARLIER_VERSIONS:
            break
        by_id = {bot: numbers.setdefault(version, len(numbers)) for bot, version in lineup.items()}
        sources.append(GameSource(contest.league_folder(league), by_id))
    bots = []
    for version, number in numbers.items():
        row = versions[version]
        name = row["name"] if row["is_active"] else f"{row['name']} v{row['number']}"
        params, house = json.loads(row["params"]), bool(row["house"])
        bots.append(StoredBot(number, name, hash=row["hash"], owner=row["owner"], house=house, params=params))
    return Field(bots, contest.bot_store, sources, retired=frozenset(range(len(active), len(bots))))
