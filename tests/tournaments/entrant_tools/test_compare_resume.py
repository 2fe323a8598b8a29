"""A comparison goes on in its own folder, and gives the figures of one that was never stopped."""

import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.progress import RunObserver
from doubloon_tournaments import Results
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.entrant_tools.compare import Comparison, Measure, comparison_entries
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write_bot
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.leagues import everything_played, query

pytestmark = pytest.mark.slow

WORDS = "compare", "skull-king", "new", "random", "--seats", 2, "--rule", "rounds=2,2", "--seed", 1
FLAGS = "--move-time", "600s", "--jobs", 1, "--json"


def compare(home, *, out="out", old="random", params=(), rounds=(2, 2), move_time=600.0, **settings):
    """Does what WORDS and FLAGS do, in this process."""
    setup = Setup.read("skull-king", 2, {"rounds": list(rounds)})
    entries = comparison_entries(setup, str(home / "new"), old, (), params)
    settings = {"min_gain": 20, "max_games": 4, "seed": 1} | settings
    comparison, observer = Comparison(setup, Limits(move_time=move_time), entries, **settings), RunObserver()
    with LocalPool(1, observer) as pool:
        comparison.play(home / out, pool, observer, lambda: None)
    return comparison.as_json()


def change(results, statement):
    with closing(sqlite3.connect(results / "results.sqlite")) as connection:
        connection.executescript(statement)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A folder with a bot that always overbids, four games in `out`, and a whole comparison in `whole`."""
    home = tmp_path_factory.mktemp("original")
    write_bot(home / "new" / "bot.py", bid="return 2")
    first = compare(home)
    assert first["verdict"] == "undecided"
    return home, first, compare(home, out="whole", max_games=300)


@pytest.fixture
def home(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "home")


def test_a_higher_limit_gives_the_verdict_of_one_run(home, original):
    _, first, whole = original
    before = everything_played(home / "out")
    assert compare(home, max_games=300) == whole
    assert whole["verdict"] == "no_gain"
    played = everything_played(home / "out")
    assert played[: len(before)] == before
    # Neither a verdict nor a limit that has been reached needs any more games.
    assert compare(home, max_games=1000) == whole
    assert compare(home) == first
    assert everything_played(home / "out") == played
    Results(home / "out").verify()
    assert Results(home / "out").standings()["finished"]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"min_gain": 30}, "--min-gain was 20, and is now 30"),
        ({"by": Measure.SCORE}, "--by was place, and is now score"),
        ({"seed": None}, "--seed was 1, and is now not set"),
        ({"rounds": [3]}, r"the rule rounds was \[2, 2\], and is now \[3\]"),
        ({"move_time": 0.5}, "the limit move_time was 600, and is now 0.5"),
        ({"sandboxed": True}, "--sandbox was not set, and is now given"),
        ({"params": ["new.depth=2"]}, '--param for new was {}, and is now {"depth": 2}'),
        ({"old": "greedy"}, "greedy is in the place of random"),
        ({"old": "random=greedy"}, "the files of random have changed"),
    ],
)
def test_a_change_is_refused_by_name_and_nothing_is_lost(home, changed, message):
    before = (home / "out" / "results.sqlite").read_bytes()
    with pytest.raises(BadInput, match=message):
        compare(home, max_games=300, **changed)
    assert (home / "out" / "results.sqlite").read_bytes() == before


def test_changed_data_beside_the_code_is_a_changed_bot(home):
    (home / "new" / "weights.txt").write_text("1")
    with pytest.raises(BadInput, match="the files of new have changed"):
        compare(home)


def test_a_sample_bot_of_another_release_is_named_as_the_cause(home):
    change(home / "out", "UPDATE bots SET hash = 'older' WHERE name = 'random'")
    with pytest.raises(BadInput, match="the sample bot random came from another release"):
        compare(home)


def test_results_inside_the_bots_folder_do_not_change_the_bot(home, original):
    (home / "out").rename(home / "new" / "out")
    assert compare(home, out="new/out") == original[1]


def test_another_kind_of_results_is_refused(home):
    change(home / "out", "UPDATE event SET kind = 'match'")
    with pytest.raises(BadInput, match="results of `match`, which are never overwritten"):
        compare(home)


def test_a_folder_without_settings_as_from_the_first_release_resumes_by_place(home, original):
    change(home / "out", "UPDATE event SET settings = '{}'")
    with pytest.raises(BadInput, match="--by was place"):
        compare(home, by=Measure.SCORE)
    assert compare(home) == original[1]
    with pytest.raises(BadInput, match="--min-gain was 20"):
        compare(home, min_gain=30)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_after_ctrl_c_the_same_command_resumes_and_remembers_faults(tmp_path):
    # While the file `hold` exists, the bot's second process stops, after the first has forfeited a game.
    hold, started, stalled = (tmp_path / name for name in ("hold", "started", "stalled"))
    top = f"from pathlib import Path\nlater = Path({str(started)!r}).exists()\nPath({str(started)!r}).touch()"
    bid = f"""
        if not later:
            return None
        while Path({str(hold)!r}).exists():
            Path({str(stalled)!r}).touch()
            time.sleep(0.02)
    """
    write_bot(tmp_path / "new" / "bot.py", top=top, bid=bid)
    words = *WORDS, *FLAGS, "--by", "score", "--max-games", 4, "--out", "out"
    hold.touch()
    with start_doubloon(*words, cwd=tmp_path) as process:
        wait_until(stalled.exists)
        process.send_signal(signal.SIGINT)
        assert "To resume, run the same command with --out out" in process.communicate(timeout=TIMEOUT)[1]
    hold.unlink()
    run = doubloon(*words, cwd=tmp_path, status=1)
    assert "Resuming with 1 stored game" in run.err
    assert "raise --max-games and give --out out" in run.err
    assert (run.json["games"], run.json["forfeits"], run.json["by"]) == (4, {"new": 1}, "score")
    Results(tmp_path / "out").verify()


def test_a_cluster_goes_on_with_the_games_of_one_machine(home, original):
    with Machines(home) as machines:
        machines.run_only("attic")
        flags = "--max-games", 300, "--out", "out", "--cluster", machines.cluster.path
        assert doubloon(*WORDS, *FLAGS, *flags, cwd=home).json == original[2]
    assert query(home / "out", "SELECT DISTINCT worker FROM games WHERE id > 4") == [("attic",)]
    Results(home / "out").verify()
