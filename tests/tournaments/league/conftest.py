import shutil

import pytest

from tests.commands import doubloon, write, write_bot
from tests.tournaments.leagues import write_league


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The run and results folder of a league with a house bot, a faulting bot and one that cannot start.

    Tests share this folder, so they must not change it.
    """
    folder = tmp_path_factory.mktemp("league")
    write_bot(folder / "cheat.py", bid="if view.round == 2: return 99")
    write(folder / "broken.py", "import no_such_package")
    bots = {
        "heuristic": '{ source = "heuristic", house = true }',
        "broken": '{ source = "broken.py", owner = "ann" }',
        "random": '"random"',
        "cheat": '"cheat.py"',
    }
    write_league(folder, bots, rounds="[5, 5, 5]", games_per_bot=18, anchor='"heuristic"')
    run = doubloon("league", "league.toml", "--jobs", 1, "--json", cwd=folder)
    return run, folder / "doubloon-results" / "league"


@pytest.fixture
def results(finished, tmp_path):
    """A copy of the finished league's results, which a test may change."""
    return shutil.copytree(finished[1], tmp_path / "results")
