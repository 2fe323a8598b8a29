"""Queries across all entrants, for the organizers. What they return is private."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import MAX_ID, ContestDatabase

PAGE_SIZE = 50

_SUBMISSIONS = """
    SELECT submissions.id, entrants.id, name, received_at, status, number, reason
    FROM submissions JOIN entrants ON entrants.id = submissions.entrant
    LEFT JOIN versions ON versions.id = version WHERE deleted_at IS NULL"""


@dataclass(frozen=True)
class SubmissionRow:
    """A submission in a list of several teams' submissions."""

    id: int
    team_id: int
    team: str
    received_at: str
    status: str
    version: int | None
    reason: str | None


@dataclass(frozen=True)
class FaultRow:
    """The faults of one bot in one ladder league."""

    league: int
    published_at: str
    has_replays: bool
    team_id: int | None
    """None for a house bot or a deleted team."""
    bot: str
    faults: int
    games: int
    kinds: str


def queue(database: ContestDatabase) -> list[SubmissionRow]:
    """Returns the submissions that wait for their verdict, the oldest first."""
    query = f"{_SUBMISSIONS} AND status = 'waiting' ORDER BY submissions.id"
    return [SubmissionRow(*row) for row in database.execute(query)]


def recent_submissions(
    database: ContestDatabase, before: int | None, team_id: int | None = None
) -> list[SubmissionRow]:
    """Returns a page of submissions, the newest first, and only those of one team if it is given."""
    query = f"""{_SUBMISSIONS} AND submissions.id < :before AND (:team IS NULL OR entrants.id = :team)
                ORDER BY submissions.id DESC LIMIT {PAGE_SIZE}"""
    rows = database.execute(query, {"before": before or MAX_ID, "team": team_id})
    return [SubmissionRow(*row) for row in rows]


def submitter_of(database: ContestDatabase, submission: int) -> int:
    """Returns the id of the team that sent a submission. Raises NotFound if there is no such submission."""
    row = database.execute("SELECT entrant FROM submissions WHERE id = ?", (submission,)).fetchone()
    if row is None:
        raise NotFound(f"There is no submission {submission}.")
    return int(row["entrant"])


def recent_faults(database: ContestDatabase, before: int | None) -> list[FaultRow]:
    """Returns the faults in the newest ladder leagues that had any, one page of leagues at a time."""
    rows = database.execute(
        f"""SELECT seats.league, published_at, bytes IS NOT NULL,
                   CASE WHEN NOT house AND deleted_at IS NULL THEN entrants.id END,
                   lineups.name, count(*), leagues.games, group_concat(DISTINCT fault_kind)
            FROM seats JOIN lineups USING (league, bot) JOIN leagues ON leagues.id = seats.league
            JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
            WHERE fault_kind IS NOT NULL AND seats.league IN (
                SELECT DISTINCT league FROM seats WHERE fault_kind IS NOT NULL AND league < ?
                ORDER BY league DESC LIMIT {PAGE_SIZE})
            GROUP BY seats.league, seats.bot ORDER BY seats.league DESC""",
        (before or MAX_ID,),
    )
    return [FaultRow(*row) for row in rows]
