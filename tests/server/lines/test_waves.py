"""A bot that keeps one game at a time is never sent two, and still lets gRPC bots play many at once."""

import os
import re
import stat

import psutil
import pytest

from doubloon_server import driver_group
from doubloon_server.sitting import _WaveRunner
from tests.server.lines.bots import faulty, launched_with, needs_perl
from tests.server.sittings import play_sitting

pytestmark = needs_perl

GAMES = 9


@pytest.fixture
def waves(monkeypatch):
    """Returns a list that gets the size of each wave. Start-up counts as cheap, however busy the machine."""
    sizes, exchange = [], _WaveRunner._exchange_batches
    monkeypatch.setattr(driver_group, "MAX_STARTUP_SECONDS", 1e6)
    monkeypatch.setattr(
        _WaveRunner, "_exchange_batches", lambda self: sizes.append(len(self._open)) or exchange(self)
    )
    return sizes


@pytest.fixture(scope="module")
def together():
    return play_sitting(faulty(at_once=GAMES), GAMES)


def processes_of(outcome):
    return set(map(int, re.findall(r"over in (\d+)", outcome.log())))


def test_a_bot_that_keeps_games_apart_plays_a_whole_wave_in_one_process(waves):
    assert len(processes_of(play_sitting(faulty(at_once=1000), GAMES))) == 1
    assert waves == [GAMES]


def test_any_other_gets_a_process_for_each_game_of_the_wave_and_plays_the_same_games(together, waves):
    outcome = play_sitting(faulty(log=1), GAMES)
    assert waves == [1, GAMES - 1]
    assert outcome.records == together.records
    assert len(processes_of(outcome)) == GAMES - 1
    assert not any(map(psutil.pid_exists, processes_of(outcome)))
    for game in outcome.records:
        assert set(re.findall(r"^at (\d+):", outcome.log(game), re.M)) == {str(game)}


def test_a_crash_of_one_of_those_processes_costs_one_game(together, waves):
    outcome = play_sitting(faulty({4: "exit"}), GAMES)
    assert outcome.kinds == {4: "crash"}
    assert all(outcome.records[game] == together.records[game] for game in outcome.records.keys() - {4})


def test_a_bot_that_cannot_run_twice_plays_on_in_one_process(together, waves, tmp_path):
    outcome = play_sitting(faulty(lock=tmp_path / "lock"), 3)
    assert waves == [1, 1, 1]
    assert all(record == together.records[game] for game, record in outcome.records.items())


def test_a_bot_with_a_memory_limit_has_one_process(waves):
    assert len(processes_of(play_sitting(launched_with(faulty(), memory=1 << 30), 3))) == 1


@pytest.mark.parametrize("budget", ["MAX_MEMORY", "MAX_STARTUP_SECONDS"])
def test_a_bot_that_is_costly_to_run_has_one_process(waves, budget, monkeypatch):
    monkeypatch.setattr(driver_group, budget, 1e-9)
    assert len(processes_of(play_sitting(faulty(), 3))) == 1


def test_no_pipe_is_left_open():
    before = {file for file in range(256) if is_pipe(file)}
    play_sitting(faulty({1: "exit"}), 3)
    play_sitting(launched_with(faulty(), command=("no-such-program",)), 1)
    assert {file for file in range(256) if is_pipe(file)} <= before


def is_pipe(descriptor):
    try:
        return stat.S_ISFIFO(os.fstat(descriptor).st_mode)
    except OSError:
        return False
