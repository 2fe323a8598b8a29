"""Finds each entrant's deadline, which is the contest's unless the entrant has an extension."""

from __future__ import annotations

from datetime import UTC, datetime

from doubloon_tournaments.contest.folder import Contest, ContestDatabase


def deadline_of(contest: Contest, database: ContestDatabase, entrant: int) -> datetime:
    """Returns the later of the contest's deadline and the entrant's own, in the contest's UTC offset."""
    [own] = database.execute("SELECT deadline FROM entrants WHERE id = ?", (entrant,)).fetchone()
    general = contest.settings.deadline
    return max(general, datetime.fromisoformat(own).astimezone(general.tzinfo)) if own else general


def is_open_for(
    contest: Contest, database: ContestDatabase, entrant: int, at: datetime | None = None
) -> bool:
    """Returns whether the entrant's entries are open at the given time, which defaults to now."""
    in_time = (at or datetime.now(UTC)) < deadline_of(contest, database, entrant)
    return in_time and not contest.finalists_are_fixed(database)


def last_extension(contest: Contest, database: ContestDatabase) -> tuple[datetime, str] | None:
    """Returns the end and the entrant's name of the last extension that still runs, or None."""
    rows = database.execute(
        """SELECT id, name FROM entrants
           WHERE deadline IS NOT NULL AND approved AND disqualified IS NULL AND deleted_at IS NULL"""
    ).fetchall()
    running = [(entrant, name) for entrant, name in rows if is_open_for(contest, database, entrant)]
    return max(((deadline_of(contest, database, entrant), name) for entrant, name in running), default=None)
