"""A submission is frozen as it arrives, waits for its check, and gets a verdict."""

from __future__ import annotations

import json
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.entrants import Entrant, check_may_change
from doubloon_tournaments.contest.errors import NotFound, TooManyRequests
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decoded
from doubloon_tournaments.contest.settings import show_deadline
from doubloon_tournaments.contest.versions import drop_idle_builds, enter_version
from doubloon_tournaments.entrant_tools.check import Check
from doubloon_tournaments.entrant_tools.check_result import CheckResult, CheckStatus
from doubloon_tournaments.launch.bot_store import frozen_folder
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import storable

LONGEST_TEXT = 32_000
"""Of a verdict's reason, and of its log. These are never dropped, so they are kept short."""
_DAY = timedelta(days=1)
_ARRIVED = "arrived"
_SELECT = """SELECT submissions.id, received_at, submissions.hash, status, number AS version,
                    version IS NOT NULL AND version IS active AS active, reason, warnings
             FROM submissions JOIN entrants ON entrants.id = submissions.entrant
             LEFT JOIN versions ON versions.id = version WHERE submissions.entrant = ?"""


@dataclass(frozen=True)
class Submission:
    id: int
    received_at: str
    hash: str | None
    status: str
    version: int | None
    active: bool
    reason: str | None
    warnings: list[str]


@dataclass(frozen=True)
class LoggedSubmission(Submission):
    log: str


def submissions_of(database: ContestDatabase, entrant: Entrant, most: int) -> list[Submission]:
    """Newest first."""
    rows = database.execute(f"{_SELECT} ORDER BY submissions.id DESC LIMIT ?", (entrant.id, most))
    return [_submission(row) for row in rows]


def own_submission(database: ContestDatabase, entrant: Entrant, number: int) -> LoggedSubmission:
    with transaction(database, write=False):
        row = database.execute(f"{_SELECT} AND submissions.id = ?", (entrant.id, number)).fetchone()
        if row is None:
            raise NotFound(f"You have no submission {number}.")
        [log] = database.execute("SELECT log FROM submissions WHERE id = ?", (number,)).fetchone()
    return LoggedSubmission(**vars(_submission(row)), log=log)


def _submission(row: sqlite3.Row) -> Submission:
    return Submission(**decoded(row, active=bool, warnings=json.loads))


def left_today(contest: Contest, database: ContestDatabase, entrant: Entrant) -> int:
    return max(contest.settings.submissions_per_day - len(_counted_today(database, entrant)), 0)


def check_may_submit(
    contest: Contest, database: ContestDatabase, entrant: Entrant, at: datetime | None = None
) -> None:
    check_may_change(contest, database, entrant, contest.is_open(database, at))
    settings, today = contest.settings, _counted_today(database, entrant)
    if len(today) >= settings.submissions_per_day:
        freed = datetime.fromisoformat(today[-settings.submissions_per_day]) + _DAY
        raise TooManyRequests(
            f"You have used the {settings.submissions_per_day} submissions that are allowed in 24 hours. "
            f"The next can come at {show_deadline(freed.astimezone(settings.deadline.tzinfo))}."
        )


def _counted_today(database: ContestDatabase, entrant: Entrant) -> list[str]:
    query = """SELECT received_at FROM submissions
               WHERE entrant = ? AND received_at > ? AND status != 'unchecked' ORDER BY received_at"""
    return [at for [at] in database.execute(query, (entrant.id, _stamp(datetime.now(UTC) - _DAY)))]


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


@contextmanager
def scratch_folder(contest: Contest) -> Iterator[Path]:
    contest.scratch.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=contest.scratch) as folder:
        yield Path(folder)


def mark_arrival(place: Path) -> datetime:
    """For the last byte of an upload. The finals then wait until its place on the desk is cleared."""
    # The mark comes first, so finals that find none after the deadline have missed nothing that was in time.
    (place / _ARRIVED).touch()
    return datetime.now(UTC)


def any_being_stored(contest: Contest) -> bool:
    return any(contest.scratch.glob(f"*/{_ARRIVED}"))


def receive(contest: Contest, entrant: Entrant, upload: Path, arrived: datetime) -> LoggedSubmission:
    """Once this returns, the submission outlasts any crash. One that is no bot has its verdict already."""
    settings = contest.settings
    bot_hash = reason = None
    with contest.database() as database:
        check_may_submit(contest, database, entrant, arrived)
        try:
            bot_hash = freeze(
                Source(upload, entrant.name), contest.bot_store, settings.conditions.limits.size
            )
            _flush(frozen_folder(contest.bot_store, bot_hash))
        except BadInput as refusal:
            reason = _clipped(str(refusal))
        with transaction(database):
            check_may_submit(contest, database, entrant, arrived)
            database.execute(
                "UPDATE contest SET setup = coalesce(setup, ?)", (json.dumps(settings.setup.as_dict()),)
            )
            number = database.execute(
                "INSERT INTO submissions (entrant, received_at, hash, status, reason) VALUES (?,?,?,?,?)",
                (
                    entrant.id,
                    _stamp(arrived),
                    bot_hash,
                    CheckStatus.REFUSED if reason else CheckStatus.WAITING,
                    reason,
                ),
            ).lastrowid
            assert number is not None
            return own_submission(database, entrant, number)


def _flush(folder: Path) -> None:
    """Else a power cut could keep the row, and lose the bot."""
    for path in (*folder.rglob("*"), folder, folder.parent):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def waiting(database: ContestDatabase) -> list[tuple[int, int]]:
    """Each with its entrant, oldest first."""
    rows = database.execute("SELECT id, entrant FROM submissions WHERE status = 'waiting' ORDER BY id")
    return [(number, entrant) for number, entrant in rows]


def check(
    contest: Contest, database: ContestDatabase, number: int, admitter: Admitter, pool: Pool
) -> CheckResult:
    query = """SELECT name, hash FROM submissions JOIN entrants ON entrants.id = entrant
               WHERE submissions.id = ?"""
    name, bot_hash = database.execute(query, (number,)).fetchone()
    with scratch_folder(contest) as folder:
        return Check(admitter).of(Entry(name, bot_hash, contest.bot_store), folder, pool)


def give_verdict(contest: Contest, database: ContestDatabase, number: int, verdict: CheckResult) -> None:
    """A bot that passed becomes the active version, unless the entrant has chosen another since."""
    findings = (f"{found.kind}: {found.message}\n{found.cure}" for found in verdict.findings)
    reason = _clipped(verdict.failure_details or "\n\n".join(findings)) or None
    log = "" if verdict.refusal else _clipped("".join(entry.text for entry in verdict.log))
    with transaction(database):
        query = "SELECT entrant, hash FROM submissions WHERE id = ?"
        entrant, bot_hash = database.execute(query, (number,)).fetchone()
        version = (
            enter_version(database, entrant, bot_hash, {}) if verdict.status == CheckStatus.PASSED else None
        )
        database.execute(
            "UPDATE submissions SET status = ?, version = ?, reason = ?, warnings = ?, log = ? WHERE id = ?",
            (verdict.status, version, reason, json.dumps(list(map(storable, verdict.warnings))), log, number),
        )
        if version is not None:
            database.execute(
                """UPDATE entrants SET active = :version, chosen_after = :number
                   WHERE id = :entrant AND chosen_after < :number""",
                {"version": version, "number": number, "entrant": entrant},
            )
    drop_idle_builds(contest, database, entrant)


def give_up(database: ContestDatabase, number: int) -> None:
    reason = (
        "The contest's machine could not check it, which need not be the bot's fault. This does not count "
        "toward your submissions for the day. Send it again, or tell the organizer."
    )
    query = "UPDATE submissions SET status = 'unchecked', reason = ? WHERE id = ? AND status = 'waiting'"
    database.execute(query, (reason, number))


def _clipped(text: str) -> str:
    half = LONGEST_TEXT // 2
    return storable(text if len(text) <= LONGEST_TEXT else f"{text[:half]}\n[...]\n{text[-half:]}")
