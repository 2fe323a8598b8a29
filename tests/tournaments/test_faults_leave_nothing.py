"""However a match ends, no process, socket or temporary folder is left, and no bot is blamed for it."""

import json
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from doubloon_common import system
from doubloon_tournaments.store import Store
from tests.commands import TIMEOUT, start_doubloon, wait_until, write_bot

# The bot spins in its second game for as long as the file `spin` exists.
BID = """
    games.add(self)
    if len(games) == 2 and view.round == 1:
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        with open("../environment", "w") as file:
            json.dump(dict(os.environ), file)
        with open("../pids", "a") as file:
            print([os.getppid(), os.getpid(), child.pid], file=file)
        while os.path.exists("../spin"):
            pass
"""


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class RunningMatch:
    """A `doubloon match` process in which one bot spins until the test releases it."""

    def __init__(self, folder, temporary):
        self.folder, self.temporary = folder, temporary
        self.runner = None
        write_bot(folder / "bots/bot.py", top="import json, subprocess; games = set()", bid=BID)
        (folder / "spin").touch()
        (folder / "pids").touch()

    def start(self, **env):
        # Of three games at two seats, the bot's first process plays two, and its second plays one.
        arguments = ("match", "skull-king", "bots/bot.py", "random", "--games", 3, "--rule", "rounds=1,1")
        clocks = ("--move-time", "1h", "--startup-time", "3m")
        env |= {"TMPDIR": str(self.temporary)}
        self.runner = start_doubloon(
            *arguments, *clocks, "--jobs", 1, "--out", "out", cwd=self.folder, env=env
        )

    def spinning_pids(self):
        """Returns the ids of the worker, the bot and its detached child, for each time that the bot spun."""
        return [json.loads(line) for line in (self.folder / "pids").read_text().split("\n")[:-1]]

    def wait_for_spin(self, occurrence=1):
        wait_until(lambda: len(self.spinning_pids()) >= occurrence or self.runner.poll() is not None)
        worker, *_ = pids_now = self.spinning_pids()[occurrence - 1]
        self.seen = {*pids_now, *(child.pid for child in psutil.Process(worker).children(recursive=True))}
        return pids_now

    def assert_clean_exit(self, status):
        _, errors = self.runner.communicate(timeout=TIMEOUT)
        assert self.runner.returncode == status, errors
        assert "Traceback" not in errors
        assert "Fault" not in errors
        pids = self.seen.union(*self.spinning_pids())
        wait_until(lambda: not any(map(alive, pids)) and not any(self.temporary.iterdir()))
        return errors

    def stored_games(self):
        with Store.open(self.folder / "out") as store:
            games = list(store.games.read())
        assert not any(seat.fault for game in games for seat in game.seats)
        return len(games)


@pytest.fixture
def match(tmp_path):
    # The path must be short, or the sockets would be created elsewhere.
    with tempfile.TemporaryDirectory(dir=system.short_temp_folder()) as temporary:
        match = RunningMatch(tmp_path, Path(temporary))
        yield match
        (tmp_path / "spin").unlink(missing_ok=True)
        match.runner.kill()
        match.runner.communicate()


def test_a_match_over_loopback_tcp_ends_normally(match):
    match.start(DOUBLOON_TRANSPORT="tcp")
    match.wait_for_spin()
    environment = json.loads((match.folder / "environment").read_text())
    assert environment["DOUBLOON_REFEREE"].startswith("127.0.0.1:")
    assert environment["DOUBLOON_TOKEN"] not in str([psutil.Process(pid).cmdline() for pid in match.seen])
    (match.folder / "spin").unlink()
    assert environment["DOUBLOON_TOKEN"] not in match.assert_clean_exit(0)
    assert match.stored_games() == 3


def test_ctrl_c_stops_a_bot_with_an_hour_left_and_keeps_the_finished_game(match):
    match.start()
    match.wait_for_spin()
    assert any(path.is_socket() for path in match.temporary.rglob("*"))
    match.runner.send_signal(signal.SIGINT)
    assert "finished are kept in out" in match.assert_clean_exit(130)
    assert match.stored_games() == 1


def test_sigterm_to_every_process_is_no_bots_fault(match):
    match.start()
    worker, _, _ = match.wait_for_spin()
    for pid in match.runner.pid, worker, *match.seen - {worker}:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
    match.assert_clean_exit(130)
    assert match.stored_games() == 1


def test_the_bots_of_a_killed_runner_die_too(match):
    match.start()
    match.wait_for_spin()
    match.runner.kill()
    match.assert_clean_exit(-signal.SIGKILL)


def test_the_sitting_of_a_killed_worker_is_run_again(match):
    match.start()
    worker, _, _ = match.wait_for_spin()
    os.kill(worker, signal.SIGKILL)
    (match.folder / "spin").unlink()
    assert "run again" in match.assert_clean_exit(0)
    assert match.stored_games() == 3


@pytest.mark.slow
def test_after_three_lost_workers_the_machine_is_blamed(match):
    match.start()
    for occurrence, signal_sent in enumerate((signal.SIGTERM, signal.SIGKILL, signal.SIGKILL), 1):
        os.kill(match.wait_for_spin(occurrence)[0], signal_sent)
    errors = match.assert_clean_exit(3)
    assert "Could not run the games: A worker process ended. It was killed by SIGKILL" in errors
    assert errors.count("run again") == 2
