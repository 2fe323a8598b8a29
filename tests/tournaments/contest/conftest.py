import pytest

from doubloon_tournaments.contest.versions import admit_house
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import LocalPool
from tests.tournaments.contest.contests import gate_of, make_contest


@pytest.fixture
def contest(tmp_path):
    return make_contest(tmp_path / "cup")


@pytest.fixture
def books(contest):
    with contest.books() as books:
        yield books


@pytest.fixture(scope="module")
def pool():
    with LocalPool(1, Onlooker()) as pool:
        yield pool


@pytest.fixture
def house(contest, books, pool):
    admit_house(books, contest.terms.house, gate_of(contest), pool)
