"""Amendments that play their games on a cluster."""

import pytest

from doubloon_tournaments import Results, run_league
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.leagues import everything_played, write_league


@pytest.mark.slow
def test_games_are_played_again_on_the_workers(tmp_path):
    results = run_league(write_league(tmp_path, games_per_bot=4), out=tmp_path / "r", jobs=1).folder
    played = everything_played(results)
    with Machines(tmp_path) as machines:
        machines.run_only("ann")
        words = ("--replay-games", "1,3", "--reason", "Swapping", "--cluster", machines.cluster.path)
        machines.start("amend", results, *words).ends_with(0)
    assert [game["worker"] for game in Results(results).games()] == ["ann", None, "ann", None]
    assert everything_played(results) == played
    Results(results).verify()
