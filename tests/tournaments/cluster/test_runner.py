"""What the runner does with news that only a cluster gives."""

import json
from collections import deque
from dataclasses import replace

from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.league.holding import hold_league
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.runner.news import Done
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import LocalPool
from tests.tournaments.leagues import query, stored_games, write_league


class Echoing(LocalPool):
    """Delivers each result twice, from workers with these protections in turn."""

    def __init__(self, *protections):
        super().__init__(1, Onlooker())
        self._protections, self._echoes = deque(protections), []

    def hear(self, timeout):
        if self._echoes:
            return self._echoes.pop()
        news = super().hear(timeout)
        if isinstance(news, Done) and news.report.games:
            news = replace(news, worker="first", protections=self._protections.popleft())
            self._echoes.append(replace(news, worker="second", protections=()))
        return news


def test_a_result_counts_once_and_a_protection_only_if_every_worker_had_it(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "doubloon_tournaments.league.holding.choose_sandbox", lambda _: Sandbox(("a", "b", "c"))
    )
    plan = read_league_file(write_league(tmp_path, games_per_bot=4))
    with Echoing(("a", "b"), ("b", "c")) as pool:
        hold_league(plan, tmp_path / "out", pool, Onlooker())
    assert stored_games(tmp_path / "out") == 4
    assert query(tmp_path / "out", "SELECT DISTINCT worker FROM games") == [("first",)]
    assert json.loads(query(tmp_path / "out", "SELECT protections FROM stages")[0][0]) == ["b"]
