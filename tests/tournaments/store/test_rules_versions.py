"""Stored games keep the rules that they were played under. Version 2 of Skull exists only in this file."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.commands import doubloon, write

VERSION_2 = '''
    from doubloon_rules.registry import register
    from doubloon_rules.skull import Game
    from doubloon_rules.skull.ruleset import SkullRuleset

    class ShortGame(Game):
        """The first successful challenge wins."""

        def apply(self, move):
            super().apply(move)
            if 1 in self.scores:
                self.winner, self.legal_moves = self.scores.index(1), ()

    class ShortRuleset(SkullRuleset):
        version, game = 2, ShortGame

    register(ShortRuleset())
'''
LEAGUE = """
    game = "skull"
    games_per_bot = 6
    seed = 1
    sandbox = "off"
    bots = { a = "heuristic", b = "heuristic" }
"""


@pytest.fixture
def with_version_2(tmp_path):
    """The environment of a later release, in which every process has both versions."""
    return {"PYTHONPATH": str(write(tmp_path / "later" / "sitecustomize.py", VERSION_2).parent)}


def play_league(folder, env=None):
    write(folder / "league.toml", LEAGUE)
    doubloon("league", "league.toml", "--out", "results", cwd=folder, env=env)


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "results" / "results.sqlite")) as database:
        database.executescript(script)
        return database.execute(
            "SELECT rules_version, max(score) FROM games JOIN seats ON game = id GROUP BY id"
        ).fetchall()


def interrupt(folder):
    """Leaves the league as if it had been stopped after two games."""
    drop = "DELETE FROM seats WHERE game > 2; DELETE FROM games WHERE id > 2;"
    run_sql(folder, f"{drop} UPDATE stages SET finished_at = NULL;")


@pytest.mark.slow
def test_a_later_release_resumes_verifies_replays_and_reports_under_the_old_rules(tmp_path, with_version_2):
    play_league(tmp_path)
    whole = run_sql(tmp_path, "")
    assert (1, 2) in whole
    game_file = doubloon("replay", "results", 1, "--json", cwd=tmp_path).out
    write(tmp_path / "game.json", game_file)
    interrupt(tmp_path)

    later = {"cwd": tmp_path, "env": with_version_2}
    doubloon("league", "league.toml", "--out", "results", **later)
    assert run_sql(tmp_path, "") == whole
    assert "Verified 6 games" in doubloon("verify", "results", **later).out
    assert doubloon("replay", "results", 1, "--json", **later).out == game_file
    assert doubloon("replay", "game.json", "--json", **later).json == json.loads(game_file)
    assert doubloon("report", "results", "--json", **later).json["replays"] == 6


@pytest.mark.slow
def test_new_games_get_the_newest_rules_which_an_earlier_release_refuses(tmp_path, with_version_2):
    play_league(tmp_path, with_version_2)
    played = run_sql(tmp_path, "")
    assert (2, 1) in played and set(played) <= {(2, 0), (2, 1)}
    assert "Verified 6 games" in doubloon("verify", "results", cwd=tmp_path, env=with_version_2).out

    interrupt(tmp_path)
    assert doubloon("standings", "results", "--json", cwd=tmp_path).json["games"] == 2
    for words, status in (
        (["league", "results"], 2),
        (["replay", "results", 1], 2),
        (["verify", "results"], 1),
    ):
        refused = doubloon(*words, cwd=tmp_path, status=status)
        assert "version 2 of the Skull rules" in refused.out + refused.err
        assert "Upgrade Doubloon" in refused.out + refused.err
    assert len(run_sql(tmp_path, "")) == 2


def test_verify_refuses_a_league_that_mixes_versions(tmp_path, with_version_2):
    play_league(tmp_path)
    run_sql(tmp_path, "UPDATE games SET rules_version = 2 WHERE id = 3")
    refused = doubloon("verify", "results", cwd=tmp_path, env=with_version_2, status=1)
    assert "Game 3" in refused.out and "version 2 of the rules" in refused.out
