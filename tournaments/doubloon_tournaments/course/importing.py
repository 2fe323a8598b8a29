"""Imports a learning platform's download into a course's folder."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.course import people
from doubloon_tournaments.course.assembly import Assembly, assemble
from doubloon_tournaments.course.people import PEOPLE_FILE, SUBMISSIONS, Course, Team
from doubloon_tournaments.course.roster import Roster
from doubloon_tournaments.course.uploads import Upload, find_uploads
from doubloon_tournaments.launch.bot_store import copy_files
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.store.folder import check_unused, locked


@dataclass
class ImportReport:
    """What an import found. The field names are keys in the output of `import --json`."""

    bots: list[str] = field(default_factory=list)
    """The aliases that have a bot, from this import or an earlier one."""
    missing: list[str] = field(default_factory=list)
    """The people who have no bot."""
    late: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    """The names of the uploads that are from nobody in the roster."""
    ambiguous: list[str] = field(default_factory=list)
    """A sentence for each upload that could be from more than one team."""
    notes: list[str] = field(default_factory=list)
    """A sentence for each problem with a team's files."""


def import_download(download: Path, roster: Roster, folder: Path) -> ImportReport:
    """Writes a bot for each team that has work in the download. Other teams keep what they had."""
    if not (folder / PEOPLE_FILE).is_file():
        check_unused(folder)
    report = ImportReport()
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
        uploads = find_uploads(download, roster, Path(scratch) / "download")
        if not uploads:
            raise BadInput(
                f"{download} is empty. Give the platform's zip, or a folder of the students' work."
            )
        with locked(folder):
            course = _with_roster(folder, roster)
            by_alias = _uploads_by_alias(uploads, course, report)
            bots: dict[str, Assembly] = {}
            for team in course.teams:
                if team.alias in by_alias and (bot := _new_bot(team, by_alias[team.alias], scratch, report)):
                    bots[team.alias] = bot
            course = _save_course_and_bots(course, bots)
    report.bots = sorted(team.alias for team in course.teams if course.submission(team).exists())
    report.missing = [str(person) for person, team in course.rows() if team.alias not in report.bots]
    report.late = [str(person) for person, team in course.rows() if team.late]
    return report


def _with_roster(folder: Path, roster: Roster) -> Course:
    """Returns the course with this roster's teams. Raises BadInput if that leaves a bot without a team."""
    earlier = people.read_course(folder).teams if (folder / PEOPLE_FILE).is_file() else ()
    course = Course(folder, roster, people.form_teams(roster, earlier))
    aliases = {team.alias for team in course.teams}
    for team in earlier:
        if len(team.members) > 1 and roster.team_column is None:
            raise BadInput(
                f"An earlier import has {team} as a team, and this one would split it. "
                "Give --team-column again."
            )
        if team.alias not in aliases and course.submission(team).exists():
            raise BadInput(
                f"An earlier import has the work of {team}, who is not in this roster or is now in another "
                f"team. Give the same kind of roster and --team-column as then, or delete "
                f"{course.submission(team)} to drop that work."
            )
    return course


def _uploads_by_alias(
    uploads: Sequence[Upload], course: Course, report: ImportReport
) -> dict[str, list[Upload]]:
    alias_of = {person.key: team.alias for person, team in course.rows()}
    found = defaultdict(list)
    for upload in uploads:
        aliases = {alias_of[person.key] for person in upload.senders}
        if len(aliases) == 1:
            found[aliases.pop()].append(upload)
        elif aliases:
            choices = " or ".join(f"{person} [{alias_of[person.key]}]" for person in upload.senders)
            report.ambiguous.append(f"{upload.path.name} could be from {choices}.")
        else:
            report.unmatched.append(upload.path.name)
    return found


def _new_bot(team: Team, uploads: Sequence[Upload], scratch: str, report: ImportReport) -> Assembly | None:
    """Returns the bot that is to replace the team's, or None with a note that says why there is none."""
    try:
        bot = assemble(uploads, team.members, Path(tempfile.mkdtemp(dir=scratch)))
    except BotRefused as refusal:
        notes, bot = [f"The upload was not imported. {refusal}"], Assembly()
    else:
        notes = bot.notes if bot.files else ["The upload has only documents or text."]
    if 0 < bot.order < team.upload:
        notes, bot = ["The upload is older than the one that was imported before, which is kept."], Assembly()
    report.notes += [f"{team} [{team.alias}]: {note}" for note in notes]
    return bot if bot.files else None


def _save_course_and_bots(course: Course, bots: dict[str, Assembly]) -> Course:
    teams = [
        replace(team, late=bot.late, upload=bot.order) if (bot := bots.get(team.alias)) else team
        for team in course.teams
    ]
    course = replace(course, teams=teams)
    # The aliases are saved first, so that an interruption cannot leave a bot without a team.
    course.save()
    (course.folder / SUBMISSIONS).mkdir(exist_ok=True)
    # The order in which folders were made must not give away the roster's.
    for alias in sorted(bots):
        with tempfile.TemporaryDirectory(prefix=".importing-", dir=course.folder) as staging:
            target = course.folder / SUBMISSIONS / alias
            copy_files(bots[alias].files, Path(staging) / "new")
            if target.exists():
                target.rename(Path(staging) / "old")
            (Path(staging) / "new").rename(target)
    return course
