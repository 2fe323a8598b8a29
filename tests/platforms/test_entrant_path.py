"""An entrant's whole path. This folder's tests run on Linux, macOS and Windows, and under Wine."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from doubloon_tournaments.contest import entrants
from tests.commands import TIMEOUT, doubloon, write_bot
from tests.tournaments.contest.contests import make_contest, serving

pytestmark = pytest.mark.slow

UNHURRIED = "--move-time", "60s", "--startup-time", "120s", "--jobs", 1
SHORT = "--rule", "rounds=2,3", *UNHURRIED


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Returns a folder with a space and an accent in its path, which holds a new starter named my_bot."""
    folder = tmp_path_factory.mktemp("home") / "Zoë's files"
    folder.mkdir()
    assert "bot.py" in doubloon("new", "skull-king", "my_bot", "--json", cwd=folder).json["files"]
    return folder


@pytest.fixture(scope="module")
def match(home):
    arguments = "my_bot", "heuristic", "--games", 4, "--seed", 1, "--out", "first", "--json"
    return doubloon("match", "skull-king", *arguments, *SHORT, cwd=home).json


def test_the_starters_own_tests_pass(home):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=home / "my_bot", input=b"", capture_output=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stdout


def test_the_node_starter_is_installed_from_its_own_folder(tmp_path):
    steps = doubloon("new", "skull", "js bot", "--language", "node", cwd=tmp_path).out.splitlines()[1:]
    assert steps[:2] == ['  cd "js bot"' if sys.platform == "win32" else "  cd 'js bot'", "  npm install"]
    assert steps[2].startswith("  doubloon match skull . heuristic")


def test_match(home, match):
    assert [(row["games"], row["faults"]) for row in match["standings"]] == [(4, {})] * 2
    assert doubloon("verify", "first", "--json", cwd=home).json["verified"]


def test_replay(home, match):
    assert "Round 2" in doubloon("replay", "first", 1, "--seat", "my_bot", cwd=home).out
    doubloon("replay", "first", 1, "--seat", "my_bot", "--bot", "my_bot", cwd=home)


def test_report(home, match):
    doubloon("report", "first", cwd=home)
    assert "my_bot" in (home / "first/report/index.html").read_text(encoding="utf-8")
    assert doubloon("verify", "first/report/games.sqlite", "--json", cwd=home).json["verified"]


def test_compare(home):
    arguments = "my_bot", "random", "--seats", 2, "--max-games", 4, "--json"
    result = doubloon("compare", "skull-king", *arguments, *SHORT, cwd=home).json
    assert (result["games"], sum(result["forfeits"].values())) == (4, 0)


def test_check_and_pack_agree_on_the_bot(home):
    arguments = "my_bot", "--no-sandbox", "--seats", 2, "--json"
    [checked] = doubloon("check", "skull-king", *arguments, *SHORT, cwd=home).json["bots"]
    packed = doubloon("pack", "my_bot", "--json", cwd=home).json
    assert (checked["status"], checked["hash"]) == ("passed", packed["hash"])
    with zipfile.ZipFile(home / packed["file"]) as archive:
        assert "bot.py" in archive.namelist()


def test_submit(home):
    contest = make_contest(home / "cup", games_per_hour=1)
    with contest.database() as database:
        _, token = entrants.invite(contest, database, "ann")
    with serving(contest.folder) as server:
        submission = doubloon("submit", server.url, "my_bot", "--token", token, "--json", cwd=home).json
    assert submission["status"] == "passed"


def test_a_league_goes_on_without_a_bot_whose_program_is_missing(tmp_path):
    (tmp_path / "lost").mkdir()
    (tmp_path / "lost/bot.toml").write_text('run = ["no-such-program"]')
    (tmp_path / "cup.toml").write_text(
        'game = "skull"\nseats = 2\ngames_per_bot = 2\nsandbox = "off"\n'
        '[bots]\nlost = "lost"\nrandom = "random"\nheuristic = "heuristic"\n'
        '[limits]\nmove_time = "60s"\nstartup_time = "120s"\n'
    )
    run = doubloon("league", "cup.toml", "--jobs", 1, "--json", cwd=tmp_path)
    assert {row["bot"]: row["games"] for row in run.json["standings"]} == {
        "lost": 0,
        "random": 2,
        "heuristic": 2,
    }
    assert "Cannot run no-such-program" in run.out + run.err


def test_a_refused_match_leaves_nothing_behind(tmp_path):
    write_bot(tmp_path / "bot/bot.py")
    write_bot(tmp_path / "bot/random.py")
    assert "Rename it" in doubloon("match", "skull-king", "bot", "heuristic", cwd=tmp_path, status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["bot"]


if sys.platform == "win32":

    def test_results_can_be_kept_on_a_network_drive(tmp_path):
        out = Path(rf"\\localhost\{tmp_path.drive[0]}$", *tmp_path.parts[1:], "shared")
        doubloon(
            "match", "skull", "random", "heuristic", "--games", 2, "--out", out, *UNHURRIED, cwd=tmp_path
        )
        assert doubloon("verify", out, "--json", cwd=tmp_path).json["verified"]
        # In SQLite's header, these bytes are 2 for a write-ahead log and otherwise 1.
        assert (out / "results.sqlite").read_bytes()[18:20] == b"\1\1"
