"""Small leagues for tests."""

import sqlite3
from contextlib import closing

from tests.commands import write


def write_league(folder, bots=None, rounds="[2, 2]", limits="", **settings):
    """Short games of Skull King, with no sandbox and with clocks that a busy machine cannot run down."""
    settings = {"game": '"skull-king"', "seats": 2, "games_per_bot": 8, "sandbox": '"off"', **settings}
    bots = bots or {"heuristic": '"heuristic"', "random": '"random"'}
    lines = [f"{key} = {value}" for key, value in settings.items() if value is not None]
    if rounds:
        lines += ["[rules]", f"rounds = {rounds}"]
    lines += ["[limits]", 'time_bank = "120s"', 'startup_time = "120s"', limits, "[bots]"]
    lines += [f"{name} = {source}" for name, source in bots.items()]
    return write(folder / "league.toml", "\n".join(lines) + "\n")


def query(results, statement, *values):
    with closing(sqlite3.connect(results / "results.sqlite", timeout=60)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def stored_games(results):
    return query(results, "SELECT count(*) FROM games")[0][0] if (results / "results.sqlite").exists() else 0


def everything_played(results):
    """All that is stored of the games, but for how long they took."""
    return query(
        results,
        """SELECT id, deal, seeds, shuffles, moves, seat, bot, score, place, fault_kind, tally
           FROM games JOIN seats ON game = id ORDER BY id, seat""",
    )


def by_bot(standings):
    return {row["bot"]: row for row in standings["standings"]}
