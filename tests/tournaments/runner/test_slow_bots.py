from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_rules.registry import Setup
from doubloon_server import sitting
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import DecisionsMade, GamesStored, RunObserver
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.runner.jobs import JobDone
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import match_schedule


class Recorder(RunObserver):
    """Records "progress" for each report of decisions, and a list of ids for each batch of stored games."""

    def __init__(self):
        self.events = []

    def notify(self, event):
        if isinstance(event, DecisionsMade) and event.count:
            self.events.append("progress")
        elif isinstance(event, GamesStored):
            self.events.append([game.game_id for game in event.games])


class SlowPool:
    """Runs sittings in this process, and advances `now` by a minute at each move."""

    capacity = 2

    def __init__(self):
        self.stop_token, self.now, self._events = StopToken(), 0, deque()

    def submit(self, job):
        with (
            TemporaryDirectory(dir=system.short_temp_folder()) as folder,
            private_endpoint(Path(folder), len(job.sitting.specs), None) as endpoint,
        ):
            report = sitting.run_sitting(job.sitting, endpoint, RunObserver(), self.stop_token, self._on_move)
        self._events.append(JobDone(job.id, report))

    def _on_move(self, table):
        self.now += 60

    def next_event(self, timeout):
        return self._events.popleft()

    def stop(self):
        pass


def short_match(games):
    setup = Setup.read("skull-king", 2, {"rounds": [1]})
    entries = [Entry("greedy", "greedy"), Entry("random", "random")]
    return Match(setup, Limits(move_time=3600, startup_time=120), entries, match_schedule(2, games))


def test_games_that_outlast_a_sitting_are_stored_one_at_a_time_and_block_by_block(tmp_path, monkeypatch):
    pool, recorder = SlowPool(), Recorder()
    monkeypatch.setattr(sitting, "time", SimpleNamespace(monotonic=lambda: pool.now))
    options = RunOptions(should_stop=lambda _: len(recorder.events) == 4)
    play_match(short_match(100), tmp_path / "r", pool, recorder, options)
    assert recorder.events == [[1], [2], [3], [4]]


def test_a_worker_reports_progress_before_any_game_is_stored(tmp_path):
    recorder = Recorder()
    with LocalPool(2, RunObserver()) as pool:
        play_match(short_match(2), tmp_path / "r", pool, recorder, RunOptions())
    assert recorder.events[0] == "progress"
