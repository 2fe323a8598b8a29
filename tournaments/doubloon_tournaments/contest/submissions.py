"""Submissions. Each is frozen when it arrives, waits for its check, and then gets a verdict."""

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
from doubloon_common.formatting import format_count
from doubloon_tournaments.contest.deadlines import is_open_for
from doubloon_tournaments.contest.entrants import Entrant, check_may_change
from doubloon_tournaments.contest.errors import NotFound, TooManyRequests
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decode_row
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.versions import enter_version, remove_unused_builds
from doubloon_tournaments.entrant_tools.check import Check
from doubloon_tournaments.entrant_tools.check_result import CheckResult, CheckStatus
from doubloon_tournaments.launch.bot_store import frozen_folder
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.games import escape_surrogates

MAX_TEXT_LENGTH = 32_000
"""The limit on a verdict's reason, and on its log. They are never deleted, so they are kept short."""
_DAY = timedelta(days=1)
_REPEAT_TIME = timedelta(seconds=30)
_ARRIVAL_MARKER = "arrived"
_SELECT = """SELECT submissions.id, received_at, submissions.hash, status, number AS version,
                    version IS NOT NULL AND version IS active AS active, reason, warnings
             FROM submissions JOIN entrants ON entrants.id = submissions.entrant
             LEFT JOIN versions ON versions.id = version WHERE submissions.entrant = ?"""


@dataclass(frozen=True)
class Submission:
    """One upload of an entrant's, with its verdict once it has been checked."""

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
    """A submission with what the bot printed during its check."""

    log: str


def submissions_of(database: ContestDatabase, entrant: Entrant, limit: int) -> list[Submission]:
    """Returns up to `limit` of the entrant's submissions, newest first."""
    rows = database.execute(f"{_SELECT} ORDER BY submissions.id DESC LIMIT ?", (entrant.id, limit))
    return [_submission(row) for row in rows]


def own_submission(database: ContestDatabase, entrant: Entrant, number: int) -> LoggedSubmission:
    """Returns a submission with its log. Raises NotFound unless it belongs to the entrant."""
    with transaction(database, write=False):
        row = database.execute(f"{_SELECT} AND submissions.id = ?", (entrant.id, number)).fetchone()
        if row is None:
            raise NotFound(f"You have no submission {number}.")
        [log] = database.execute("SELECT log FROM submissions WHERE id = ?", (number,)).fetchone()
    return LoggedSubmission(**vars(_submission(row)), log=log)


def file_names(database: ContestDatabase, entrant: Entrant) -> dict[int, str]:
    """Returns the name of the uploaded file by submission, for those that were sent with a name."""
    query = "SELECT id, file_name FROM submissions WHERE entrant = ? AND file_name IS NOT NULL"
    return dict(database.execute(query, (entrant.id,)))


def files_of(contest: Contest, submission: Submission) -> list[str]:
    """Returns the paths of the files that were kept of a submission, those at its top first."""
    if submission.hash is None:
        return []
    folder = frozen_folder(contest.bot_store, submission.hash)
    paths = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return sorted(map(escape_surrogates, paths), key=lambda path: (path.count("/"), path))


def _submission(row: sqlite3.Row) -> Submission:
    return Submission(**decode_row(row, active=bool, warnings=json.loads))


def left_today(contest: Contest, database: ContestDatabase, entrant: Entrant) -> int:
    """Returns how many more submissions the daily limit allows the entrant now."""
    return max(contest.settings.submissions_per_day - len(_counted_today(database, entrant)), 0)


def check_may_submit(
    contest: Contest, database: ContestDatabase, entrant: Entrant, at: datetime | None = None
) -> None:
    """Raises Forbidden or TooManyRequests unless the entrant may submit at that time (by default, now)."""
    check_may_change(contest, database, entrant, is_open_for(contest, database, entrant.id, at))
    settings, today = contest.settings, _counted_today(database, entrant)
    if len(today) >= settings.submissions_per_day:
        next_allowed = datetime.fromisoformat(today[-settings.submissions_per_day]) + _DAY
        raise TooManyRequests(
            f"You have used the {format_count(settings.submissions_per_day, 'submission')} "
            "that the contest allows in 24 hours. "
            f"You can submit again at {format_deadline(next_allowed.astimezone(settings.deadline.tzinfo))}."
        )


def _counted_today(database: ContestDatabase, entrant: Entrant) -> list[str]:
    query = """SELECT received_at FROM submissions
               WHERE entrant = ? AND received_at > ? AND status != 'unchecked' ORDER BY received_at"""
    return [at for [at] in database.execute(query, (entrant.id, _timestamp(datetime.now(UTC) - _DAY)))]


def _timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


@contextmanager
def scratch_folder(contest: Contest) -> Iterator[Path]:
    """Yields a temporary folder inside the contest's scratch folder."""
    contest.scratch.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=contest.scratch) as folder:
        yield Path(folder)


def mark_arrival(folder: Path) -> datetime:
    """Records that an upload's last byte has arrived in `folder`, and returns the time.

    The finals wait until that folder is removed.
    """
    # The marker is written before the time is read. So if the finals find no marker after the deadline, they
    # have missed no upload that was in time.
    (folder / _ARRIVAL_MARKER).touch()
    return datetime.now(UTC)


def any_being_stored(contest: Contest) -> bool:
    """Returns whether an upload has arrived in full but is not yet stored as a submission."""
    return any(contest.scratch.glob(f"*/{_ARRIVAL_MARKER}"))


def receive(
    contest: Contest,
    entrant: Entrant,
    upload: Path,
    arrived: datetime,
    file_name: str | None = None,
    merge_repeat: bool = False,
) -> LoggedSubmission:
    """Freezes an upload and stores it as a submission, which survives any crash once this returns.

    An upload that cannot be frozen as a bot is stored with the verdict `refused`. With `merge_repeat`,
    one that only repeats the entrant's latest submission of a moment ago returns that submission.
    """
    settings, source = contest.settings, Source(upload, entrant.name)
    bot_hash = reason = None
    with contest.database() as database:
        check_may_submit(contest, database, entrant, arrived)
        try:
            bot_hash = freeze(source, contest.bot_store, settings.conditions.limits.size)
            _sync_to_disk(frozen_folder(contest.bot_store, bot_hash))
        except BadInput as refusal:
            reason = _truncated(str(refusal))
        with transaction(database):
            if merge_repeat and (latest := _repeated(database, entrant, bot_hash, reason, arrived)):
                return own_submission(database, entrant, latest)
            check_may_submit(contest, database, entrant, arrived)
            setup = json.dumps(settings.setup.as_dict())
            database.execute("UPDATE contest SET setup = coalesce(setup, ?)", (setup,))
            status = CheckStatus.REFUSED if reason else CheckStatus.WAITING
            query = """INSERT INTO submissions (entrant, received_at, hash, status, reason, file_name)
                       VALUES (?,?,?,?,?,?)"""
            row = entrant.id, _timestamp(arrived), bot_hash, status, reason, file_name
            number = database.execute(query, row).lastrowid
            assert number is not None
            return own_submission(database, entrant, number)


def _repeated(
    database: ContestDatabase, entrant: Entrant, bot_hash: str | None, reason: str | None, arrived: datetime
) -> int | None:
    """Returns the id of the entrant's latest submission, if an upload is the same one sent again at once."""
    row = database.execute(
        """SELECT id FROM submissions WHERE id = (SELECT max(id) FROM submissions WHERE entrant = ?)
           AND hash IS ? AND reason IS ? AND status IN ('waiting', 'refused') AND received_at >= ?""",
        (entrant.id, bot_hash, reason, _timestamp(arrived - _REPEAT_TIME)),
    ).fetchone()
    return row["id"] if row else None


def _sync_to_disk(folder: Path) -> None:
    """Flushes a folder to disk. Otherwise a power cut could keep the database row and lose the bot."""
    # Windows cannot open a folder. It has no sandbox either, so a contest there is only a trial.
    if os.name == "nt":
        return
    for path in (*folder.rglob("*"), folder, folder.parent):
        handle = os.open(path, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def waiting(database: ContestDatabase) -> list[tuple[int, int]]:
    """Returns the submission id and entrant id of each submission that awaits its check, oldest first."""
    rows = database.execute("SELECT id, entrant FROM submissions WHERE status = 'waiting' ORDER BY id")
    return [(number, entrant) for number, entrant in rows]


def check(
    contest: Contest, database: ContestDatabase, number: int, admitter: Admitter, pool: Pool
) -> CheckResult:
    """Builds a submission, plays its test games, and returns the verdict without storing it."""
    query = """SELECT name, hash FROM submissions JOIN entrants ON entrants.id = entrant
               WHERE submissions.id = ?"""
    name, bot_hash = database.execute(query, (number,)).fetchone()
    with scratch_folder(contest) as folder:
        return Check(admitter).run(Entry(name, bot_hash, contest.bot_store), folder, pool)


def record_verdict(contest: Contest, database: ContestDatabase, number: int, verdict: CheckResult) -> None:
    """Stores a verdict. A bot that passed becomes active, unless the entrant has chosen a version since."""
    findings = (f"{found.kind}: {found.message}\n{found.cure}" for found in verdict.findings)
    reason = _truncated(verdict.failure_details or "\n\n".join(findings)) or None
    log = "" if verdict.refusal else _truncated("".join(entry.text for entry in verdict.log))
    with transaction(database):
        query = "SELECT entrant, hash FROM submissions WHERE id = ?"
        entrant, bot_hash = database.execute(query, (number,)).fetchone()
        passed = verdict.status == CheckStatus.PASSED
        version = enter_version(database, entrant, bot_hash, {}) if passed else None
        database.execute(
            "UPDATE submissions SET status = ?, version = ?, reason = ?, warnings = ?, log = ? WHERE id = ?",
            (
                verdict.status,
                version,
                reason,
                json.dumps(list(map(escape_surrogates, verdict.warnings))),
                log,
                number,
            ),
        )
        if version is not None:
            query = "UPDATE entrants SET active = ?, chosen_after = ? WHERE id = ? AND chosen_after < ?"
            database.execute(query, (version, number, entrant, number))
    remove_unused_builds(contest, database, entrant)


def mark_unchecked(database: ContestDatabase, number: int) -> None:
    """Records that a submission could not be checked. It then does not count toward the daily limit."""
    reason = (
        "The contest's machine could not check it, which need not be the bot's fault. This does not count "
        "toward your submissions for the day. Send it again, or tell the organizer."
    )
    query = "UPDATE submissions SET status = 'unchecked', reason = ? WHERE id = ? AND status = 'waiting'"
    database.execute(query, (reason, number))


def _truncated(text: str) -> str:
    half = MAX_TEXT_LENGTH // 2
    return escape_surrogates(
        text if len(text) <= MAX_TEXT_LENGTH else f"{text[:half]}\n[...]\n{text[-half:]}"
    )
