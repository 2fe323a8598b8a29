"""The log of what the organizers did."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.store.games import escape_surrogates
from doubloon_tournaments.store.store import now

COMMAND_LINE = "the command line"
"""The name that the log shows for a command that was run on the host. No person can have this name."""


@dataclass(frozen=True)
class Action:
    """One entry of the log."""

    id: int
    at: str
    who: str
    what: str


def log_action(database: ContestDatabase, who: str, what: str) -> None:
    """Adds a sentence to the log. Call it in the transaction of the change, so that both are stored."""
    query = "INSERT INTO actions (at, who, what) VALUES (?,?,?)"
    database.execute(query, (now(), who, escape_surrogates(what)))


def recent_actions(database: ContestDatabase, count: int, before: int | None = None) -> list[Action]:
    """Returns the newest entries, or the newest whose id is lower than `before`."""
    query = """SELECT id, at, who, what FROM actions WHERE :before IS NULL OR id < :before
               ORDER BY id DESC LIMIT :count"""
    return [Action(*row) for row in database.execute(query, {"before": before, "count": count})]
