"""What the runner does with events that only a cluster gives."""

import json
from collections import deque
from dataclasses import replace

from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.league.run import start_or_resume_league
from doubloon_tournaments.runner.jobs import JobDone
from doubloon_tournaments.runner.pool import LocalPool
from tests.tournaments.leagues import query, stored_games, write_league


class DuplicatingPool(LocalPool):
    """Delivers each result twice, from workers with these protections in turn."""

    def __init__(self, *protections):
        super().__init__(1, RunObserver())
        self._protections, self._duplicates = deque(protections), []

    def next_event(self, timeout):
        if self._duplicates:
            return self._duplicates.pop()
        event = super().next_event(timeout)
        if isinstance(event, JobDone) and event.report.games:
            event = replace(event, worker="first", protections=self._protections.popleft())
            self._duplicates.append(replace(event, worker="second", protections=()))
        return event


def test_a_result_counts_once_and_a_protection_only_if_every_worker_had_it(tmp_path, monkeypatch):
    monkeypatch.setattr("doubloon_tournaments.league.run.choose_sandbox", lambda _: Sandbox(("a", "b", "c")))
    plan = read_league_file(write_league(tmp_path, games_per_bot=4, limits="games_per_sitting = 2"))
    with DuplicatingPool(("a", "b"), ("b", "c")) as pool:
        start_or_resume_league(plan, tmp_path / "out", pool, RunObserver())
    assert stored_games(tmp_path / "out") == 4
    assert query(tmp_path / "out", "SELECT DISTINCT worker FROM games") == [("first",)]
    assert json.loads(query(tmp_path / "out", "SELECT protections FROM stages")[0][0]) == ["b"]
