"""Stages with real bots: through the commands, on a cluster, and in a contest's finals."""

import hashlib

import pytest

from doubloon_server.progress import RunObserver
from doubloon_tournaments import Results
from doubloon_tournaments.contest.finals import disqualify, run_finals
from doubloon_tournaments.league.replays import replay
from tests.commands import doubloon, write_bot
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.contest.contests import accepted_without_check, change_settings, invited, make_contest
from tests.tournaments.leagues import by_bot, everything_played, query, write_league

pytestmark = pytest.mark.slow


def append(file, text):
    file.write_text(file.read_text() + text)


def test_a_cluster_makes_the_cut_and_the_stop_that_two_local_jobs_make(tmp_path):
    write_bot(tmp_path / "loser.py", bid="return 99")
    write_bot(tmp_path / "weak.py", bid="if view.round == 2: return 99")
    bots = {"good": '"heuristic"', "weak": '"weak.py"', "loser": '"loser.py"'}
    file = write_league(tmp_path, bots, games_per_bot=4, seed=3)
    append(file, "[[stages]]\nkeep = 2\ngames_per_bot = 64\nsettle = 1\n")
    extend = "--extend", 2, "--top", 2, "--reason", "To be sure"

    standings = doubloon("league", file, "--out", "local", "--jobs", 2, "--json", cwd=tmp_path).json
    # The two bots that always forfeit tie at the cut, so both go on.
    assert [standings["stages"][1][key] for key in ("bots", "games", "unsettled")] == [3, 48, []]
    printed = doubloon("amend", "local", *extend, "--jobs", 1, cwd=tmp_path).out
    assert "First place is settled." in printed and "It was added afterwards" in printed

    (tmp_path / "machines").mkdir()
    with Machines(tmp_path / "machines") as machines:
        machines.run_only("ann")
        machines.league(file, "--out", tmp_path / "far").ends_with(0)
        doubloon("amend", "far", *extend, "--cluster", machines.cluster.path, cwd=tmp_path)
    assert everything_played(tmp_path / "far") == everything_played(tmp_path / "local")
    assert query(tmp_path / "far", "SELECT DISTINCT worker FROM games") == [("ann",)]
    Results(tmp_path / "far").verify()


def test_the_finals_of_a_contest_have_stages_under_its_one_commitment(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0, seats=3, games_per_bot=3)
    with contest.database() as database:
        for name, bid in ("ada", ""), ("bob", "pass"), ("cy", "return 99"):
            accepted_without_check(contest, database, invited(contest, database, name), bid=bid)
    change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
    append(contest.folder / "contest.toml", "[[finals.stages]]\nkeep = 2\ngames_per_bot = 3\n")
    [(commitment,)] = query(contest.finals, "SELECT commitment FROM stages")

    finals = doubloon("contest", "finals", "cup", "--jobs", 1, "--json", cwd=tmp_path).json
    stages = {name: row["stage"] for name, row in by_bot(finals).items()}
    assert stages == {"ada": 2, "bob": 2, "random": 2, "cy": 1}
    [deals] = finals["commitments"]
    assert hashlib.sha256(bytes.fromhex(deals["secret"])).hexdigest() == commitment
    Results(contest.report / "games.sqlite").verify()

    # The contest still lists ada as disqualified, which must not undo her reinstatement in the finals.
    disqualify(contest, "ada", "Copied")
    replay(contest.finals, "reinstate", "ada", "Cleared", None, RunObserver())
    standings = run_finals(contest, None, RunObserver())
    assert [amendment.action for amendment in standings.amendments] == ["disqualify", "reinstate"]
