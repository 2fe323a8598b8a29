"""What the public can learn about one entrant or house bot: its ratings, opponents and games."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime

from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import ContestDatabase, decode_row

RECENT_LEAGUES = 200
"""Results by opponent cover this many leagues, so that a long contest does not slow the page."""
MAX_RATING_POINTS = 150
"""A longer history is thinned to about this many points, and one more for each version."""


@dataclass(frozen=True)
class Profile:
    """An entrant or a house bot."""

    id: int
    name: str
    house: bool


@dataclass(frozen=True)
class RatingPoint:
    """A version's rating just after a league that it played in. None means an unbounded interval."""

    version: int
    at: datetime
    elo: float
    elo_low: float | None
    elo_high: float | None


@dataclass(frozen=True)
class Opponent:
    """In how many shared games a bot placed above, level with and below one opponent."""

    name: str
    above: int
    level: int
    below: int

    @property
    def games(self) -> int:
        """How many games the two shared."""
        return self.above + self.level + self.below

    @property
    def share(self) -> float:
        """The share of those in which the bot placed above, with a level game as a half."""
        return (self.above + self.level / 2) / self.games


def profile_named(database: ContestDatabase, name: str) -> Profile:
    """Returns the profile that has this name now. Raises NotFound unless the name is public."""
    rows = database.execute(
        """SELECT id, name, house FROM entrants
           WHERE approved AND deleted_at IS NULL OR id IN (SELECT entrant FROM versions WHERE games > 0)"""
    )
    profiles = {normalized_name(row["name"]): Profile(**decode_row(row, house=bool)) for row in rows}
    if found := profiles.get(normalized_name(name)):
        return found
    # A house bot that fills several seats of a table is also called NAME-2, NAME-3 and so on.
    if (found := profiles.get(normalized_name(re.sub(r"-\d+$", "", name)))) and found.house:
        return found
    raise NotFound("No entrant has that name. The standings list them all.")


def rating_history(database: ContestDatabase, entrant: int) -> list[RatingPoint]:
    """Returns the ratings of all the entrant's versions, oldest first."""
    rows = database.execute(
        """WITH own AS (
               SELECT number AS version, league, at, history.elo, history.elo_low, history.elo_high
               FROM versions JOIN rating_history AS history ON version = id WHERE entrant = ?),
           span AS (SELECT min(league) AS first, max(league) - min(league) + 1 AS length FROM own)
           SELECT max(league), version, at, elo, elo_low, elo_high FROM own, span
           GROUP BY version, (league - first) * ? / length ORDER BY 1""",
        (entrant, MAX_RATING_POINTS),
    )
    return [RatingPoint(version, datetime.fromisoformat(at), *rating) for _, version, at, *rating in rows]


def opponents(database: ContestDatabase, entrant: int) -> list[Opponent]:
    """Returns the entrant's results against each opponent in its recent leagues, the worst first."""
    rows = database.execute(
        """WITH recent AS (
               SELECT league, min(bot) AS bot FROM versions JOIN lineups ON version = versions.id
               JOIN leagues ON leagues.id = league WHERE entrant = :entrant AND published AND NOT excused
               GROUP BY league ORDER BY league DESC LIMIT :leagues)
           SELECT entrants.name,
                  sum(own.place < other.place), sum(own.place = other.place), sum(own.place > other.place)
           FROM recent CROSS JOIN seats AS own ON own.league = recent.league AND own.bot = recent.bot
           CROSS JOIN seats AS other ON other.league = own.league AND other.game = own.game
           JOIN lineups ON lineups.league = other.league AND lineups.bot = other.bot AND NOT excused
           JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
           WHERE entrant != :entrant GROUP BY entrant""",
        {"entrant": entrant, "leagues": RECENT_LEAGUES},
    )
    return sorted((Opponent(*row) for row in rows), key=lambda opponent: (opponent.share, opponent.name))
