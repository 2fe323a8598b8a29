import sqlite3
from contextlib import closing

import pytest

from doubloon_tournaments import Results
from doubloon_tournaments.contest import entrants, ladder
from tests.commands import wait_until, write_bot
from tests.tournaments.contest.contests import change_settings, make_contest, serving, zipped
from tests.tournaments.leagues import everything_played, stored_games


@pytest.mark.slow
def test_after_sigkill_every_acknowledged_submission_and_finished_game_is_there(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0)
    acknowledged, played = [], {}

    def upload(server, token):
        code = write_bot(
            tmp_path / "bot.py", top=f"# {len(acknowledged)}", bid="time.sleep(0.01)"
        ).read_text()
        answer = server.upload(token, zipped({"bot.py": code}))
        assert answer.status == 202
        acknowledged.append((token, answer.json["id"], answer.json["hash"]))

    def half_played():
        return any(stored_games(contest.league_folder(league)) for league in ladder.unfinished(database))

    def published():
        return database.execute("SELECT count(published) FROM leagues").fetchone()[0]

    def kill(server):
        server.process.kill()
        server.process.wait()
        for folder in contest.folder.glob("ladder/*"):
            if stored_games(folder):
                played.setdefault(folder, set()).update(everything_played(folder))

    with contest.database() as database:
        ada, bob = (entrants.invite(contest, database, name)[1] for name in ("ada", "bob"))
        with serving(contest.folder) as server:
            upload(server, ada)
            kill(server)
        with serving(contest.folder) as server:
            upload(server, bob)
            wait_until(lambda: list(contest.scratch.glob("*/match-1")))
            kill(server)
        change_settings(contest.folder, games_per_hour=100_000_000)
        with serving(contest.folder) as server:
            wait_until(half_played)
            kill(server)
        with serving(contest.folder) as server:
            wait_until(published)
            kill(server)
        with serving(contest.folder) as server:
            before = published()
            for token, number, bot_hash in acknowledged:
                verdict = server.verdict(token, number)
                assert (verdict["status"], verdict["hash"]) == ("passed", bot_hash)
            server.wait_until(lambda: published() > before)
            change_settings(contest.folder, games_per_hour=0)
            server.wait_until(lambda: not ladder.unfinished(database))
            standings = server.request("/api/v1/standings").json

    leagues = list(contest.folder.glob("ladder/*"))
    assert played
    assert all(games <= set(everything_played(folder)) for folder, games in played.items())
    assert standings["games"] == sum(map(stored_games, leagues))
    assert all(Results(folder).verify() is None for folder in leagues)
    with closing(sqlite3.connect(contest.folder / "contest.sqlite")) as file:
        assert file.execute("PRAGMA integrity_check").fetchone() == ("ok",)
