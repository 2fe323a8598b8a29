"""Timeouts that are the machine's fault, and those that only pretend to be.

Each test keeps its command and its own load to one core. A verdict depends on what else runs there, and other
tests' bots count as Doubloon's own work, so these tests run alone.
"""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from doubloon_server import host_load
from doubloon_tournaments import Results
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write, write_bot
from tests.tournaments.leagues import by_bot, query

pytestmark = pytest.mark.skipif(not host_load.thread_times(os.getpid()), reason="It needs Linux's schedstat.")

SPIN = [sys.executable, "-c", "while True: pass"]
THINK = """
def think(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""
LIMITS = ("--rule", "rounds=1,1", "--move-time", "300ms", "--time-bank", "0s", "--startup-time", "120s")


@pytest.fixture
def one_core():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    yield
    os.sched_setaffinity(0, allowed)


@contextmanager
def load(count=16):
    """Yields processes that spin. They are stopped at first, so that bots can start quickly."""
    with ExitStack() as stack:
        spinners = []
        for _ in range(count):
            spinners.append(stack.enter_context(subprocess.Popen(SPIN, start_new_session=True)))
            stack.callback(spinners[-1].kill)
            spinners[-1].send_signal(signal.SIGSTOP)
        yield [spinner.pid for spinner in spinners]


def bot_under_load(folder, spinners, move="think(0.04)", times=1):
    """Writes a bot whose first bid coincides with the load, in its first `times` games."""
    bid = f"""
        if view.round == 1 and len(marks.read_text()) < {times}:
            marks.write_text(marks.read_text() + "x")
            signal_load(signal.SIGCONT)
            {move}
    """
    top = f"""
import pathlib
marks = pathlib.Path({str(write(folder / "marks", ""))!r})
def signal_load(number):
    for pid in {spinners}:
        os.kill(pid, number)
{THINK}"""
    more = "def game_over(self, result): signal_load(signal.SIGSTOP)"
    return write_bot(folder / "bots/bot.py", top=top, bid=bid, more=more)


def one_game(folder, status):
    words = ("match", "skull-king", "bots/bot.py", "random", "--games", 1, "--out", "out", *LIMITS)
    return doubloon(*words, cwd=folder, status=status)


def timeouts(folder, table):
    return query(folder / "out", f"SELECT fault_blame, fault_fatal FROM {table} WHERE fault_kind = 'timeout'")


@pytest.mark.slow
@pytest.mark.alone
def test_a_game_that_other_work_spoiled_is_played_again_and_both_results_are_kept(one_core, tmp_path):
    with load() as spinners:
        bot_under_load(tmp_path, spinners)
        run = one_game(tmp_path, status=0)
    assert timeouts(tmp_path, "replaced_seats") == [("machine", 0)]
    assert timeouts(tmp_path, "seats") == []
    assert "played again" in run.err
    Results(tmp_path / "out").verify()


@pytest.mark.slow
@pytest.mark.alone
def test_a_game_is_played_again_only_once_and_a_starved_bot_is_not_taken_for_hung(one_core, tmp_path):
    with load(36) as spinners:
        bot_under_load(tmp_path, spinners, "think(0.05)", times=9)
        run = one_game(tmp_path, status=1)
    assert "The host played 1 game again" in run.out
    assert "1 of the timeouts looks like the machine's" in run.out
    assert Results(tmp_path / "out").replay(1)["moves"]
    assert (tmp_path / "marks").read_text() == "xx"
    assert timeouts(tmp_path, "replaced_seats") == timeouts(tmp_path, "seats") == [("machine", 0)]


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("move", ["time.sleep(0.9)", "think(0.4)"])
def test_a_bot_that_is_late_by_itself_gets_no_second_try_on_a_busy_machine(one_core, tmp_path, move):
    with load(2) as spinners:
        bot_under_load(tmp_path, spinners, move)
        one_game(tmp_path, status=1)
    assert timeouts(tmp_path, "replaced_seats") == []
    assert [blame for blame, _ in timeouts(tmp_path, "seats")] == [None]


@pytest.mark.slow
@pytest.mark.alone
def test_a_check_does_not_fail_for_the_machines_timeouts(one_core, tmp_path):
    with load() as spinners:
        bot_under_load(tmp_path, spinners, times=4)
        words = ("check", "skull-king", "bots/bot.py", "--no-sandbox", "--seats", 2, "--json", *LIMITS)
        run = doubloon(*words, cwd=tmp_path)
    assert "kept waiting for the processor" in run.out


CROWD = f"""
import subprocess
def crowd():
    return [subprocess.Popen({SPIN}, start_new_session=True) for _ in range(12)]
{THINK}"""


@pytest.mark.slow
@pytest.mark.alone
@pytest.mark.parametrize("by_rival", [False, True])
def test_the_load_of_a_bot_earns_no_bot_a_second_try(one_core, tmp_path, by_rival):
    own_load = "" if by_rival else "crowd(); "
    write_bot(tmp_path / "bots/bot.py", top=CROWD, bid=f"if view.round == 2: {own_load}think(0.2)")
    write_bot(tmp_path / "bots/rival.py", top=CROWD, bid="if view.round == 1: crowd()" * by_rival)
    words = ("match", "skull-king", "bots/bot.py", "bots/rival.py", "--games", 1, "--out", "out", *LIMITS)
    doubloon(*words, cwd=tmp_path, status=1)
    blames = query(tmp_path / "out", "SELECT fault_blame FROM seats WHERE bot = 0 AND fault_kind = 'timeout'")
    assert blames == [("unsure" if by_rival else None,)]
    assert not query(
        tmp_path / "out", "SELECT 1 FROM replaced_seats WHERE bot = 0 AND fault_blame = 'machine'"
    )


def test_no_bot_pays_for_a_pause_of_every_process(tmp_path):
    thinking, go = tmp_path / "thinking", tmp_path / "go"
    bid = f"""
        open({str(thinking)!r}, "w").close()
        while not os.path.exists({str(go)!r}):
            time.sleep(0.001)
    """
    write_bot(tmp_path / "bots/bot.py", bid=bid)
    limits = ("--rule", "rounds=1,1", "--move-time", "2s", "--time-bank", "0s", "--games", 1, "--json")
    with start_doubloon("match", "skull-king", "bots/bot.py", "random", *limits, cwd=tmp_path) as match:
        wait_until(thinking.exists)
        everyone = [psutil.Process(match.pid), *psutil.Process(match.pid).children(recursive=True)]
        try:
            for process in everyone:
                process.suspend()
            go.touch()
            # The pause is what is being tested, so this one wait is for a time.
            with suppress(subprocess.TimeoutExpired):
                match.wait(2.5)
        finally:
            for process in reversed(everyone):
                process.resume()
        _, errors = match.communicate(timeout=TIMEOUT)
    assert match.returncode == 0, errors


@pytest.mark.slow
def test_a_bot_earns_no_time_by_stopping_the_referee(tmp_path):
    bid = """
        if view.round == 1:
            os.kill(os.getppid(), signal.SIGSTOP)
            think(0.8)
            os.kill(os.getppid(), signal.SIGCONT)
    """
    write_bot(tmp_path / "bots/bot.py", top=THINK, bid=bid)
    one_game(tmp_path, status=1)
    assert by_bot(Results(tmp_path / "out").standings())["bot"]["faults"] == {"timeout": 1}
