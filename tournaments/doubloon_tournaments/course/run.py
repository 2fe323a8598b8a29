"""Grades a course: plays the games that are missing, and writes the marks and the feedback."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_server.progress import RunObserver
from doubloon_tournaments.course.feedback import feedback_page
from doubloon_tournaments.course.grading import Grader, GradingPlan, check_can_grade, current_bots
from doubloon_tournaments.course.marks import Mark, league_ranks, mark_bot, marks_as_rows
from doubloon_tournaments.course.people import SUBMISSIONS, Course, write_private_csv
from doubloon_tournaments.launch.contents import list_folder
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import locked

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

MARKS_FILE = "marks.csv"
FEEDBACK = "feedback"


def grade_course(
    course: Course,
    plan: GradingPlan,
    folder: Path,
    pool: Pool,
    observer: RunObserver,
    *,
    league: Path | None = None,
    cluster: Cluster | None = None,
) -> list[Mark]:
    """Returns the mark of each team that has a bot, in the order of their aliases."""
    sandbox = check_can_grade(course, plan, folder)
    ranks = league_ranks(league, course) if league else {}
    aliases = sorted(team.alias for team in course.teams if course.submission(team).exists())
    for entry in list_folder(course.folder / SUBMISSIONS):
        if entry.name not in aliases:
            observer.warn(f"{entry} is not graded, since its name is no team's alias.")
    with locked(folder):
        Grader(plan, folder, sandbox, pool, observer, cluster).play(course)
        (folder / FEEDBACK).mkdir(exist_ok=True)
        marks = {}
        with Store.open(folder) as store:
            bots = current_bots(store)
            for alias in aliases:
                marks[alias] = mark_bot(store, bots[alias], ranks.get(alias))
                page = folder / FEEDBACK / f"{alias}.html"
                page.write_text(feedback_page(store, marks[alias]), encoding="utf-8")
        names = [reference.name for reference in plan.references]
        write_private_csv(marks_as_rows(course, marks, names, with_rank=bool(league)), folder / MARKS_FILE)
    for name in names:
        if faults := sum(mark.results[name].reference_faults for mark in marks.values()):
            observer.warn(
                f"The reference {name} forfeited {faults:,} times, which favoured the teams at those tables. "
                "Fix it or give it more time, and grade again with another --out."
            )
    return list(marks.values())
