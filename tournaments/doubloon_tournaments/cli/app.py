"""Registers the commands, in the order in which `--help` lists them."""

from __future__ import annotations

from typing import Annotated

import typer

from doubloon_tournaments.cli import (
    audit,
    check,
    cluster,
    compare,
    contest,
    course,
    doctor,
    judge,
    league,
    match,
    rate,
    referee,
    replay,
    report,
    results,
    starter,
    submit,
    tune,
)
from doubloon_tournaments.cli.groups import new_app, register

app = new_app("Bot competitions in Skull King and Skull.", "match skull-king heuristic random random")


def _show_version(requested: bool) -> None:
    if requested:
        from doubloon import __version__

        print(f"doubloon {__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


register(app, starter.new, "new skull-king my_bot", "new skull my_bot --language node")
register(
    app,
    match.match,
    "match skull-king my_bot.py heuristic --seats 4 --games 200",
    "match skull random heuristic random --seed 7",
)
register(
    app,
    compare.compare,
    "compare skull-king my_bot v1.zip",
    "compare skull bold=my_bot plain=my_bot --param bold.daring=2",
)
register(
    app,
    tune.tune,
    "tune skull-king my_bot --range daring=-1.0:1.0 --range depth=1:6",
    "tune skull heuristic --range nerve=0.0:0.5 --games 10000 --out nerve",
)
register(app, check.check, "check skull-king my_bot", "check skull-king submissions --like winter.toml --csv")
register(app, starter.pack, "pack my_bot", "pack my_bot --out v1.zip")
register(app, league.league, "league winter.toml --dry-run", "league winter.toml")
register(app, results.standings, "standings doubloon-results/winter")
register(app, results.games, "games doubloon-results/winter --csv > games.csv")
register(app, results.logs, "logs doubloon-results/winter my_bot --game 12")
register(app, results.dataset, "dataset doubloon-results/winter --out winter.npz --bot my_bot")
register(
    app,
    replay.replay,
    "replay doubloon-results/winter 12",
    "replay doubloon-results/winter 12 --seat my_bot",
    "replay game-12.json --bot my_bot.py",
)
register(app, report.report, "report doubloon-results/winter", "report doubloon-results/winter --out site")
register(app, audit.audit, "audit doubloon-results/winter", "audit submissions --json")
register(app, results.verify, "verify doubloon-results/winter")
register(
    app,
    league.amend,
    'amend doubloon-results/winter --disqualify alpha --reason "Shared code with beta"',
    'amend doubloon-results/winter --add gamma=bots/gamma.py --reason "Its upload was lost"',
)
register(app, course.import_, "import submissions.zip --roster gradebook.csv --out course")
register(app, course.grade, "grade skull-king course --against random --against heuristic --out marks")
app.add_typer(contest.app, name="contest")
register(app, submit.submit, "submit https://contest.example.org my_bot --token TOKEN")
register(app, doctor.doctor, "doctor")
app.add_typer(cluster.app, name="cluster")
register(
    app,
    referee.referee,
    "referee --listen 127.0.0.1:7700",
    "referee --listen 0.0.0.0:7700 --tls-cert cert.pem --tls-key key.pem --token-file token.txt",
)
register(app, rate.rate, "rate results.csv")
register(app, judge.judge, "judge skull-king < questions.jsonl")
