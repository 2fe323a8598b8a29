import pytest

from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest.versions import admit_house_bots
from doubloon_tournaments.runner.pool import LocalPool
from tests.tournaments.contest.contests import admitter_for, make_contest


@pytest.fixture
def contest(tmp_path):
    return make_contest(tmp_path / "cup")


@pytest.fixture
def database(contest):
    with contest.database() as database:
        yield database


@pytest.fixture(scope="module")
def pool():
    with LocalPool(1, RunObserver()) as pool:
        yield pool


@pytest.fixture
def house(contest, database, pool):
    admit_house_bots(database, contest.settings.house, admitter_for(contest), pool)
