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

from doubloon_rules.errors import BadInput
from doubloon_tournaments.admission import Gate
from doubloon_tournaments.contest.entrants import Entrant, check_may_change
from doubloon_tournaments.contest.errors import Missing, TooOften
from doubloon_tournaments.contest.folder import Books, Contest, decoded
from doubloon_tournaments.contest.terms import show_deadline
from doubloon_tournaments.contest.versions import drop_idle_builds, enter_version
from doubloon_tournaments.entries import Entry
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.shelf import frozen_folder
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import storable
from doubloon_tournaments.workbench.check import Check
from doubloon_tournaments.workbench.verdict import Verdict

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


def submissions_of(books: Books, entrant: Entrant, most: int) -> list[Submission]:
    """Newest first."""
    rows = books.execute(f"{_SELECT} ORDER BY submissions.id DESC LIMIT ?", (entrant.id, most))
    return [_submission(row) for row in rows]


def own_submission(books: Books, entrant: Entrant, number: int) -> LoggedSubmission:
    with transaction(books, write=False):
        row = books.execute(f"{_SELECT} AND submissions.id = ?", (entrant.id, number)).fetchone()
        if row is None:
            raise Missing(f"You have no submission {number}.")
        [log] = books.execute("SELECT log FROM submissions WHERE id = ?", (number,)).fetchone()
    return LoggedSubmission(**vars(_submission(row)), log=log)


def _submission(row: sqlite3.Row) -> Submission:
    return Submission(**decoded(row, active=bool, warnings=json.loads))


def left_today(contest: Contest, books: Books, entrant: Entrant) -> int:
    return max(contest.terms.submissions_per_day - len(_counted_today(books, entrant)), 0)


def check_may_submit(contest: Contest, books: Books, entrant: Entrant, at: datetime | None = None) -> None:
    check_may_change(contest, books, entrant, contest.is_open(books, at))
    terms, today = contest.terms, _counted_today(books, entrant)
    if len(today) >= terms.submissions_per_day:
        freed = datetime.fromisoformat(today[-terms.submissions_per_day]) + _DAY
        raise TooOften(
            f"You have used the {terms.submissions_per_day} submissions that are allowed in 24 hours. "
            f"The next can come at {show_deadline(freed.astimezone(terms.deadline.tzinfo))}."
        )


def _counted_today(books: Books, entrant: Entrant) -> list[str]:
    query = """SELECT received_at FROM submissions
               WHERE entrant = ? AND received_at > ? AND status != 'unchecked' ORDER BY received_at"""
    return [at for [at] in books.execute(query, (entrant.id, _stamp(datetime.now(UTC) - _DAY)))]


def _stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


@contextmanager
def place_on_desk(contest: Contest) -> Iterator[Path]:
    contest.desk.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=contest.desk) as folder:
        yield Path(folder)


def mark_arrival(place: Path) -> datetime:
    """For the last byte of an upload. The finals then wait until its place on the desk is cleared."""
    # The mark comes first, so finals that find none after the deadline have missed nothing that was in time.
    (place / _ARRIVED).touch()
    return datetime.now(UTC)


def any_being_stored(contest: Contest) -> bool:
    return any(contest.desk.glob(f"*/{_ARRIVED}"))


def receive(contest: Contest, entrant: Entrant, upload: Path, arrived: datetime) -> LoggedSubmission:
    """Once this returns, the submission outlasts any crash. One that is no bot has its verdict already."""
    terms = contest.terms
    bot_hash = reason = None
    with contest.books() as books:
        check_may_submit(contest, books, entrant, arrived)
        try:
            bot_hash = freeze(Source(upload, entrant.name), contest.shelf, terms.conditions.limits.size)
            _flush(frozen_folder(contest.shelf, bot_hash))
        except BadInput as refusal:
            reason = _clipped(str(refusal))
        with transaction(books):
            check_may_submit(contest, books, entrant, arrived)
            books.execute(
                "UPDATE contest SET setup = coalesce(setup, ?)", (json.dumps(terms.setup.as_dict()),)
            )
            number = books.execute(
                "INSERT INTO submissions (entrant, received_at, hash, status, reason) VALUES (?,?,?,?,?)",
                (entrant.id, _stamp(arrived), bot_hash, "refused" if reason else "waiting", reason),
            ).lastrowid
            assert number is not None
            return own_submission(books, entrant, number)


def _flush(folder: Path) -> None:
    """Else a power cut could keep the row, and lose the bot."""
    for path in (*folder.rglob("*"), folder, folder.parent):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def waiting(books: Books) -> list[tuple[int, int]]:
    """Each with its entrant, oldest first."""
    rows = books.execute("SELECT id, entrant FROM submissions WHERE status = 'waiting' ORDER BY id")
    return [(number, entrant) for number, entrant in rows]


def check(contest: Contest, books: Books, number: int, gate: Gate, pool: Pool) -> Verdict:
    query = """SELECT name, hash FROM submissions JOIN entrants ON entrants.id = entrant
               WHERE submissions.id = ?"""
    name, bot_hash = books.execute(query, (number,)).fetchone()
    with place_on_desk(contest) as folder:
        return Check(gate).of(Entry(name, bot_hash, contest.shelf), folder, pool)


def give_verdict(contest: Contest, books: Books, number: int, verdict: Verdict) -> None:
    """A bot that passed becomes the active version, unless the entrant has chosen another since."""
    findings = (f"{found.kind}: {found.message}\n{found.cure}" for found in verdict.findings)
    reason = _clipped(verdict.trouble or "\n\n".join(findings)) or None
    log = "" if verdict.refusal else _clipped("".join(entry.text for entry in verdict.log))
    with transaction(books):
        query = "SELECT entrant, hash FROM submissions WHERE id = ?"
        entrant, bot_hash = books.execute(query, (number,)).fetchone()
        version = enter_version(books, entrant, bot_hash, {}) if verdict.status == "passed" else None
        books.execute(
            "UPDATE submissions SET status = ?, version = ?, reason = ?, warnings = ?, log = ? WHERE id = ?",
            (verdict.status, version, reason, json.dumps(list(map(storable, verdict.warnings))), log, number),
        )
        if version is not None:
            books.execute(
                """UPDATE entrants SET active = :version, chosen_after = :number
                   WHERE id = :entrant AND chosen_after < :number""",
                {"version": version, "number": number, "entrant": entrant},
            )
    drop_idle_builds(contest, books, entrant)


def give_up(books: Books, number: int) -> None:
    reason = (
        "The contest's machine could not check it, which need not be the bot's fault. This does not count "
        "toward your submissions for the day. Send it again, or tell the organizer."
    )
    query = "UPDATE submissions SET status = 'unchecked', reason = ? WHERE id = ? AND status = 'waiting'"
    books.execute(query, (reason, number))


def _clipped(text: str) -> str:
    half = LONGEST_TEXT // 2
    return storable(text if len(text) <= LONGEST_TEXT else f"{text[:half]}\n[...]\n{text[-half:]}")
