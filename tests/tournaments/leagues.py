"""Helpers that write small leagues and read their results."""

import sqlite3
from collections import defaultdict
from contextlib import closing

from tests.commands import write, write_bot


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


def write_reporting_bot(path, bid="", top=""):
    """Writes a bot that prints, in every game, a name that is unique to its process."""
    return write_bot(path, top=f"PROCESS = os.urandom(8).hex()\n{top}", bid=f"print(PROCESS)\n{bid}")


def games_by_process(results):
    """Returns the ids of the stored games of each process of a reporting bot, and checks their deals."""
    deal_of, games = dict(query(results, "SELECT id, deal FROM games")), defaultdict(set)
    for game, text in query(results, "SELECT game, text FROM logs WHERE game IS NOT NULL"):
        for process in text.split():
            games[process].add(game)
    assert set().union(*games.values()) >= deal_of.keys()
    for seen in games.values():
        deals = [deal_of[game] for game in seen & deal_of.keys()]
        assert len(set(deals)) == len(deals)
    return games


def tables_of(results, games):
    """Returns the different sets of bots that played these games."""
    seats = query(results, "SELECT game, bot FROM seats")
    return {frozenset(bot for at, bot in seats if at == game) for game in games} - {frozenset()}
