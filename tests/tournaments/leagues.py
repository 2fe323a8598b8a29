"""Helpers that write small leagues and read their results."""

import sqlite3
from contextlib import closing

from tests.commands import write


def write_league(folder, bots=None, rounds="[2, 2]", limits="", **settings):
    """Writes a league of short Skull King games, with no sandbox and with clocks too long to run out."""
    settings = {"game": '"skull-king"', "seats": 2, "games_per_bot": 8, "sandbox": '"off"', **settings}
    bots = bots or {"heuristic": '"heuristic"', "random": '"random"'}
    lines = [f"{key} = {value}" for key, value in settings.items() if value is not None]
    if rounds:
        lines += ["[rules]", f"rounds = {rounds}"]
    lines += ["[limits]", 'time_bank = "120s"', 'startup_time = "120s"', limits, "[bots]"]
    lines += [f"{name} = {source}" for name, source in bots.items()]
    return write(folder / "league.toml", "\n".join(lines) + "\n")


def query(results, statement, *values):
    """Runs one SQL statement on the results in a folder, and returns its rows."""
    with closing(sqlite3.connect(results / "results.sqlite", timeout=60)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def stored_games(results):
    """Returns the number of stored games, which is 0 if there are no results yet."""
    return query(results, "SELECT count(*) FROM games")[0][0] if (results / "results.sqlite").exists() else 0


def everything_played(results):
    """Returns everything that is stored about the games, except their timings."""
    return query(
        results,
        """SELECT id, deal, seeds, shuffles, moves, seat, bot, score, place, fault_kind, tally
           FROM games JOIN seats ON game = id ORDER BY id, seat""",
    )


def by_bot(standings):
    """Returns the rows of the standings, keyed by the bot's name."""
    return {row["bot"]: row for row in standings["standings"]}
