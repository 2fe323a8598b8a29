"""Where commands are registered, in the order that `--help` lists them."""

from __future__ import annotations

from typing import Annotated

import typer

from doubloon_tournaments.cli import doctor, judge, league, match, rate, referee, results
from doubloon_tournaments.cli.groups import new_app, register

app = new_app("Bot competitions in Skull King and Skull.", "match skull-king heuristic random random")


def _show_version(asked: bool) -> None:
    if asked:
        from doubloon import __version__

        print(f"doubloon {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


register(
    app,
    match.match,
    "match skull-king my_bot.py heuristic --seats 4 --games 200",
    "match skull random heuristic random --seed 7",
)
register(app, league.league, "league winter.toml --dry-run", "league winter.toml")
register(app, results.standings, "standings doubloon-results/winter")
register(app, results.games, "games doubloon-results/winter --csv > games.csv")
register(app, results.logs, "logs doubloon-results/winter my_bot --game 12")
register(app, results.verify, "verify doubloon-results/winter")
register(
    app,
    league.amend,
    'amend doubloon-results/winter --disqualify alpha --reason "Shared code with beta"',
    'amend doubloon-results/winter --add gamma=bots/gamma.py --reason "Lost in the post"',
)
register(app, doctor.doctor, "doctor")
register(
    app,
    referee.referee,
    "referee --listen 127.0.0.1:7700",
    "referee --listen 0.0.0.0:7700 --tls-cert cert.pem --tls-key key.pem --token-file token.txt",
)
register(app, rate.rate, "rate results.csv")
register(app, judge.judge, "judge skull-king < questions.jsonl")
