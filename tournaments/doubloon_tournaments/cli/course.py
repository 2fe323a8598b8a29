"""The `doubloon import` and `doubloon grade` commands."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doubloon_common.formatting import format_count
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.cluster import OnCluster, Wait, chosen_cluster
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_table, print_text


def import_(
    download: Annotated[
        Path,
        Argument(metavar="DOWNLOAD", help="The students' work from Canvas or Moodle: a zip or a folder."),
    ],
    roster: Annotated[
        Path, Option(metavar="FILE.csv", help="The gradebook, the grading worksheet, or a list of names.")
    ],
    out: Annotated[Path, Option(metavar="COURSE", help="A new folder, or that of an earlier import.")],
    team_column: Annotated[
        str | None, Option(metavar="NAME", help="The roster's column that gives each student's team.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Turn a course's download into bots with public aliases."""
    from doubloon_tournaments.course.importing import import_download
    from doubloon_tournaments.course.people import PEOPLE_FILE, SUBMISSIONS
    from doubloon_tournaments.course.roster import read_roster

    report = import_download(download, read_roster(roster, team_column), out)
    if as_json:
        print_json(asdict(report))
    else:
        print_text(f"{out / SUBMISSIONS} has {format_count(len(report.bots), 'bot')}.")
        sections = {
            "Sent nothing that could be imported": report.missing,
            "Late": report.late,
            "Matched nobody in the roster": report.unmatched,
            "Ambiguous, and so left out": report.ambiguous,
            "Notes": report.notes,
        }
        for heading, lines in sections.items():
            if lines:
                print_text("\n  ".join([f"\n{heading}:", *lines]))
    if report.unmatched or report.ambiguous:
        print_stderr(f"\nTo give an upload to a team, copy its files to {out / SUBMISSIONS / 'ALIAS'}.")
    print_stderr(f"Keep {out / PEOPLE_FILE} private: it says who has each alias.")


@options.with_match_flags
def grade(
    game: options.Game,
    course: Annotated[Path, Argument(metavar="COURSE", help="The folder that `doubloon import` wrote.")],
    out: Annotated[Path, Option(metavar="MARKS", help="A new folder, or one to resume or add late work to.")],
    against: Annotated[
        list[str] | None, Option(metavar="BOT", help="A reference to beat. Repeatable. [default: heuristic]")
    ] = None,
    games: Annotated[int, Option(metavar="N", help="Games for each bot against each reference.")] = 1000,
    league: Annotated[
        Path | None, Option(metavar="DIR", help="Add each team's rank in this finished league.")
    ] = None,
    seats: options.Seats = None,
    *,
    flags: options.MatchFlags,
    on_cluster: OnCluster = None,
    wait: Wait = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Play a course's bots against references, and write marks and feedback."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.course.grading import GradingPlan
    from doubloon_tournaments.course.people import read_course
    from doubloon_tournaments.course.run import FEEDBACK, MARKS_FILE, grade_course
    from doubloon_tournaments.launch.entries import read_entries
    from doubloon_tournaments.runner.pool import LocalPool

    conditions = flags.conditions(game)
    references = read_entries(against or ["heuristic"], game, flags.params)
    plan = GradingPlan(conditions.setup_for_seats(seats), conditions.limits, references, games)
    teams, cluster = read_course(course), chosen_cluster(on_cluster, wait)
    try:
        with TerminalObserver(explain_faults=False) as observer, LocalPool(jobs, observer) as pool:
            marks = grade_course(teams, plan, out, pool, observer, league=league, cluster=cluster)
    except KeyboardInterrupt:
        print_stderr("To resume, run the same command again.")
        raise
    if as_json:
        print_json({"bots": [mark.as_json() for mark in marks]})
    else:
        header = ["Bot", "Status", *(f"Beats {entry.name}" for entry in references), "Faults"]
        rows = (
            [
                mark.alias,
                mark.status,
                *(result.verdict for result in mark.results.values()),
                f"{mark.faults:,}",
            ]
            for mark in marks
        )
        print_table(header, rows, "<" * (len(header) - 1) + ">")
    print_stderr(f"The marks are in {out / MARKS_FILE}, and a page for each team is in {out / FEEDBACK}")
