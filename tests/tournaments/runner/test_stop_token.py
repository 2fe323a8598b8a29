import pytest

from doubloon_common.stop import Stopped, StopToken
from doubloon_server.progress import GamesStored, RunObserver
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.league.run import start_or_resume_league
from doubloon_tournaments.runner.pool import LocalPool
from tests.tournaments.leagues import stored_games, write_league


def test_a_stop_token_ends_a_league_which_keeps_its_games_and_resumes(tmp_path):
    token, results = StopToken(), tmp_path / "results"

    class StopsAfterOneSitting(RunObserver):
        def notify(self, event):
            if isinstance(event, GamesStored):
                token.set()

    plan = read_league_file(write_league(tmp_path, games_per_bot=2, limits="games_per_sitting = 1"))
    with pytest.raises(Stopped), LocalPool(1, RunObserver(), token) as pool:
        start_or_resume_league(plan, results, pool, StopsAfterOneSitting())
    assert stored_games(results) == 1
    with LocalPool(1, RunObserver()) as pool:
        assert start_or_resume_league(plan, results, pool, RunObserver()).games == 2
