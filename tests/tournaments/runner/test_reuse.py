"""One process of a bot plays at many tables, within the bounds of its sitting."""

import os
import re
import shutil
import signal
import sys
from collections import Counter
from dataclasses import replace

import pytest

from doubloon_bots import sample_bots
from doubloon_common.stop import StopToken
from doubloon_server.progress import RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.sitting_spec import ScheduledGame, Sitting
from doubloon_tournaments import Results, run_league
from doubloon_tournaments.launch import memory_limit
from doubloon_tournaments.launch.process import ChildProcess
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write, write_bot
from tests.server.sittings import GENEROUS, SHORT_GAME, endpoint, program
from tests.tournaments.leagues import (
    everything_played,
    games_by_process,
    query,
    stored_games,
    tables_of,
    write_league,
    write_reporting_bot,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*(identical files|is the sample bot)")

FOUR_BOTS = dict.fromkeys("abcd", '"mine.py"')


def test_a_process_goes_on_to_other_tables_and_never_gets_a_deal_twice_even_after_a_resume(tmp_path):
    hanging, go_on = tmp_path / "hanging", tmp_path / "go_on"
    hang = (
        f"GAMES.add(self)\nif len(GAMES) == 5 and not os.path.exists({str(go_on)!r}):\n"
        f"    open({str(hanging)!r}, 'w').close(); time.sleep(1000)"
    )
    write_reporting_bot(tmp_path / "mine.py", bid=hang, top="GAMES = set()")
    league = write_league(tmp_path, FOUR_BOTS, games_per_bot=12, seed=3, limits='move_time = "1h"')
    with start_doubloon("league", league, "--out", "r", "--jobs", 1, cwd=tmp_path) as runner:
        wait_until(hanging.exists)
        runner.send_signal(signal.SIGINT)
        runner.communicate(timeout=TIMEOUT)
    assert 0 < stored_games(tmp_path / "r") < 24
    go_on.touch()
    run_league(league, out=tmp_path / "r", jobs=1)
    assert stored_games(tmp_path / "r") == 24
    assert Results(tmp_path / "r").verify() is None
    games_by_process(tmp_path / "r")

    run_league(league, out=tmp_path / "whole", jobs=1)
    assert everything_played(tmp_path / "whole") == everything_played(tmp_path / "r")
    processes = games_by_process(tmp_path / "whole")
    assert [len(tables_of(tmp_path / "whole", games)) for games in processes.values()] == [3] * 4 * 2


def test_one_game_for_each_sitting_gives_every_game_fresh_processes(tmp_path):
    write_reporting_bot(tmp_path / "mine.py")
    bots = dict.fromkeys("abc", '"mine.py"')
    league = write_league(tmp_path, bots, games_per_bot=4, limits="games_per_sitting = 1")
    run_league(league, out=tmp_path / "r", jobs=1)
    assert [len(games) for games in games_by_process(tmp_path / "r").values()] == [1] * 6 * 2


def test_a_sample_bot_is_known_by_its_code_and_not_by_its_name_or_as_a_house_bot(tmp_path, monkeypatch):
    sample = sample_bots("skull-king")["greedy"]
    shutil.copy(sample, tmp_path)
    write(tmp_path / "edited" / sample.name, sample.read_text() + "SEEN = []\n")
    bots = {"copy": f'"{sample.name}"', "greedy": f'{{ source = "edited/{sample.name}", house = true }}'}
    sittings, submit = [], LocalPool.submit
    monkeypatch.setattr(
        LocalPool, "submit", lambda pool, job: sittings.append(job.sitting) or submit(pool, job)
    )
    run_league(write_league(tmp_path, bots), out=tmp_path / "r", jobs=1)
    [playing] = [sitting for sitting in sittings if sitting.games]
    assert sorted(spec.name for spec in playing.specs) == ["copy", "greedy", "greedy"]


def test_a_sitting_begins_with_the_first_game_of_every_bot_on_probation(tmp_path, monkeypatch):
    sittings, submit = [], LocalPool.submit
    monkeypatch.setattr(
        LocalPool, "submit", lambda pool, job: sittings.append(job.sitting) or submit(pool, job)
    )
    league = write_league(tmp_path, dict.fromkeys("abcd", '"random"'), rounds="[1]", games_per_bot=24)
    run_league(league, out=tmp_path / "r", jobs=1)
    first = next(sitting for sitting in sittings if sitting.games)
    assert len({bot for game in first.games[:3] for bot in game.seating}) == 4


def play_tables(paths, tables, stop=None, **settings):
    """Plays one game, on its own deal, among the bots of each table in turn."""
    specs = tuple(replace(program(path), name=str(number)) for number, path in enumerate(paths))
    games = tuple(ScheduledGame(game, bytes([game]) * 32, table) for game, table in enumerate(tables, 1))
    with endpoint() as server:
        sitting = Sitting(SHORT_GAME, GENEROUS, specs, games, **settings)
        return run_sitting(sitting, server, RunObserver(), stop or StopToken())


def test_a_sitting_refuses_to_give_a_process_one_deal_twice(tmp_path):
    spec = program(tmp_path / "never_started.py")
    games = ScheduledGame(1, bytes(32), (0, 1)), ScheduledGame(2, bytes(32), (2, 0))
    with pytest.raises(ValueError, match="different deals"):
        run_sitting(Sitting(SHORT_GAME, GENEROUS, (spec,) * 3, games), None, RunObserver(), StopToken())


def test_each_bot_counts_its_own_games_so_that_an_id_does_not_give_the_table_away(tmp_path):
    bot = write_bot(tmp_path / "mine.py", bid="print('id', view._request.game_id)")
    report = play_tables([bot] * 3, [(0, 1), (0, 2), (1, 2)])
    ids = [
        sorted({(entry.game, *re.findall(r"id (\d+)", entry.text)[:1]) for entry in bot.log})
        for bot in report.bots
    ]
    assert ids == [[(1, "1"), (2, "2")], [(1, "1"), (3, "2")], [(2, "1"), (3, "2")]]


def test_a_sitting_that_is_out_of_memory_finishes_its_table_and_starts_no_other_bot(tmp_path):
    bot = write_bot(tmp_path / "mine.py")
    report = play_tables([bot] * 3, [(0, 1), (1, 0), (0, 2)], max_memory=1 << 20)
    assert [game.game_id for game in report.games] == [1, 2]
    assert report.bots[2].startup_seconds is None


def test_a_bot_that_fails_to_start_forfeits_only_at_the_table_that_it_was_started_for(tmp_path):
    good, bad = write_bot(tmp_path / "good.py"), write(tmp_path / "bad.py", "raise SystemExit(1)")
    report = play_tables([good, bad, good], [(0, 1), (1, 0), (0, 2), (1, 2)])
    assert [bool(game.record.faults) for game in report.games] == [True, True, False]


@pytest.mark.slow
def test_a_bot_that_cannot_run_twice_at_once_forfeits_nothing_with_one_job(tmp_path):
    lock = "from doubloon_common.system import try_lock\nassert try_lock(LOCK := open('lock', 'wb'))"
    write_bot(tmp_path / "mine.py", top=lock)
    words = "match", "skull-king", "mine.py", "random", "--games", 4, "--rule", "rounds=[1]"
    doubloon(*words, "--time-bank", "60s", "--jobs", 1, "--out", "r", cwd=tmp_path)
    assert query(tmp_path / "r", "SELECT fault_kind FROM seats") == [(None,)] * 8


@pytest.mark.slow
def test_a_stop_ends_the_wait_for_each_bot_to_exit_by_itself(tmp_path, monkeypatch):
    stop, graces, end = StopToken(), [], ChildProcess.stop
    monkeypatch.setattr(
        ChildProcess, "stop", lambda process, grace: (graces.append(grace), stop.set(), end(process))
    )
    report = play_tables([write_bot(tmp_path / "mine.py")] * 3, [(0, 1), (0, 2)], stop)
    assert len(report.games) == 2
    assert [bool(grace) for grace in graces] == [True, False, False]


@pytest.mark.slow
def test_many_idle_processes_are_measured_less_often_than_the_one_that_thinks(tmp_path, monkeypatch):
    measured = Counter()
    monkeypatch.setattr(memory_limit, "process_tree", lambda pid: measured.update([pid]) or [pid])
    monkeypatch.setattr(memory_limit, "_POLL_INTERVAL", 0.01)
    command = [sys.executable, "-S", "-c", "import time; time.sleep(1000)"]
    processes = [memory_limit.MemoryLimitedProcess(command, tmp_path, os.environ, print) for _ in range(16)]
    thinking, *idle = processes
    try:
        for process in processes:
            process.pause()
            process.watch_memory(1 << 30)
        thinking.resume()
        wait_until(lambda: measured[thinking.pid] >= 40 and all(measured[one.pid] for one in idle))
        assert sum(measured[one.pid] for one in idle) < len(idle) * measured[thinking.pid] / 2
    finally:
        for process in processes:
            process.stop()


@pytest.mark.slow
def test_a_bot_that_always_crashes_is_benched_after_the_same_games_with_any_number_of_jobs(tmp_path):
    write_bot(tmp_path / "crasher.py", bid="os._exit(1)")
    bots = {"a": '"random"', "b": '"greedy"', "crasher": '"crasher.py"'}
    write_league(tmp_path, bots, games_per_bot=16, seed=1)
    for jobs in 1, 2:
        doubloon("league", "league.toml", "--out", jobs, "--jobs", jobs, cwd=tmp_path)
        log = doubloon("logs", jobs, "crasher", cwd=tmp_path).out
        assert log.count("It exited with code 1") == 10
    assert everything_played(tmp_path / "1") == everything_played(tmp_path / "2")
