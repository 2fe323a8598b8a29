import random
import resource
import signal
import subprocess
import time

import psutil
import pytest

from doubloon_tournaments import Results
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write_bot
from tests.tournaments.leagues import everything_played, stored_games, write_league

BOTS = {"mine": '"mine.py"', "random": '"random"'}
RUN = ("league", "league.toml", "--out", "r", "--jobs", 1)


def test_a_league_is_locked_while_it_runs_and_resumes_only_with_the_same_settings(tmp_path):
    """The bot hangs in its sixth game, unless the file `stop_hanging` exists."""
    thinking, stop_hanging = tmp_path / "thinking", tmp_path / "stop_hanging"
    hang = f"""
        GAMES.add(self)
        if len(GAMES) == 6 and not os.path.exists({str(stop_hanging)!r}):
            open({str(thinking)!r}, "w").close()
            time.sleep(1000)
    """
    bot = write_bot(tmp_path / "mine.py", bid=hang, top="GAMES = set()")
    league = write_league(tmp_path, BOTS, games_per_bot=20, limits='move_time = "1h"')
    with start_doubloon(*RUN, cwd=tmp_path) as runner:
        wait_until(thinking.exists)
        assert "Another runner is using r" in doubloon(*RUN, cwd=tmp_path, status=2).err
        live = doubloon("standings", "r", "--json", cwd=tmp_path).json
        assert (live["finished"], live["planned_games"], live["commitments"][0]["secret"]) == (
            False,
            20,
            None,
        )
        runner.send_signal(signal.SIGINT)
        _, errors = runner.communicate(timeout=TIMEOUT)
    assert runner.returncode == 130
    assert "To resume: doubloon league r" in errors
    kept = everything_played(tmp_path / "r")
    assert 0 < stored_games(tmp_path / "r") < 20
    # No block is complete yet, so no game counts for the ratings.
    assert {row["status"] for row in Results(tmp_path / "r").standings()["standings"]} == {"unrated"}

    original = league.read_text()
    league.write_text(original.replace("[2, 2]", "[3]").replace('"1h"', '"2s"') + 'late = "greedy"\n')
    refusal = doubloon(*RUN, cwd=tmp_path, status=2).err
    assert "rules.rounds was [2, 2], and is now [3]" in refusal
    assert "limits.move_time was 3600.0, and is now 2.0" in refusal
    assert "the bot late is new" in refusal

    league.write_text(original)
    bot.write_text("raise SystemExit('the frozen copy should have played')")
    stop_hanging.touch()
    resumed = doubloon(*RUN, "--json", cwd=tmp_path)
    assert "mine has changed since the league began" in resumed.err
    assert (resumed.json["games"], [row["faults"] for row in resumed.json["standings"]]) == (20, [{}, {}])
    assert set(kept) < set(everything_played(tmp_path / "r"))
    assert Results(tmp_path / "r").verify() is None


@pytest.mark.slow
def test_a_full_disk_is_a_clear_error_that_loses_nothing(tmp_path):
    write_league(tmp_path, rounds="[1, 1, 1, 1, 1, 1, 1, 1, 1, 1]", games_per_bot=1200)

    def no_file_may_grow_large():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_400_000, 1_400_000))

    with start_doubloon(*RUN, cwd=tmp_path, preexec_fn=no_file_may_grow_large) as runner:
        _, errors = runner.communicate(timeout=TIMEOUT)
    assert runner.returncode == 3, errors
    assert "Is the disk full" in errors
    assert "Traceback" not in errors
    assert 0 < stored_games(tmp_path / "r") < 1200
    assert doubloon("league", "r", "--json", cwd=tmp_path).json["games"] == 1200
    assert Results(tmp_path / "r").verify() is None


@pytest.mark.slow
def test_ten_million_games_give_their_first_results_in_ordinary_memory(tmp_path):
    write_league(tmp_path, rounds="[1]", games_per_bot=10_000_000)
    with start_doubloon(*RUN, cwd=tmp_path) as runner:
        wait_until(lambda: stored_games(tmp_path / "r") >= 1024)
        memory = psutil.Process(runner.pid).memory_info().rss
        runner.terminate()
        runner.communicate(timeout=TIMEOUT)
    standings = Results(tmp_path / "r").standings()
    assert (standings["planned_games"], runner.returncode) == (10_000_000, 130)
    assert {row["status"] for row in standings["standings"]} == {"rated"}
    assert memory < 200e6


@pytest.mark.slow
def test_a_league_killed_at_twenty_random_moments_ends_with_the_games_of_an_undisturbed_one(tmp_path):
    write_bot(tmp_path / "mine.py")
    write_league(
        tmp_path, BOTS | {"greedy": '"greedy"'}, games_per_bot=160, seed=4, limits="games_per_sitting = 4"
    )
    rng = random.Random(20)
    for kill in range(20):
        before = stored_games(tmp_path / "r")
        with start_doubloon(*RUN[:-1], 2, cwd=tmp_path, stderr=subprocess.DEVNULL) as runner:
            # Every other kill waits for more games, and the rest land anywhere from the first import on.
            if kill % 2 and kill > 4:
                wait_until(lambda before=before: stored_games(tmp_path / "r") > before)
            time.sleep(rng.uniform(0, 0.1 if kill % 2 and kill > 4 else 1.2))
            runner.kill()
        assert runner.returncode == -signal.SIGKILL
    assert 0 < stored_games(tmp_path / "r") < 240
    resumed = doubloon(*RUN, "--json", cwd=tmp_path).json
    write_league(tmp_path, BOTS | {"greedy": '"greedy"'}, games_per_bot=160, seed=4)
    undisturbed = doubloon("league", "league.toml", "--out", "calm", "--json", cwd=tmp_path).json
    assert everything_played(tmp_path / "r") == everything_played(tmp_path / "calm")
    assert [row["elo"] for row in resumed["standings"]] == [row["elo"] for row in undisturbed["standings"]]
    assert Results(tmp_path / "r").verify() is None
