import csv
import io

import pytest

from doubloon.internal.faults import FaultKind
from doubloon_rules.record import Fault
from doubloon_rules.registry import Setup
from doubloon_server.launcher import ProcessExit
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.entrant_tools.check import SHARED_STATE_WARNING, UNREPEATABLE_WARNING, Check
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.program import PYTHON, Program
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import doubloon, write, write_bot

GENEROUS_LIMITS = Limits(move_time=30, startup_time=120)
SHORT = Setup.read("skull-king", 2, {"rounds": [3]})
LEAGUE = """
    game = "skull-king"
    seats = 2
    rules = { rounds = [3] }
    limits = { move_time = "30s", startup_time = "2m", size = "10KB" }
"""


@pytest.fixture(scope="module")
def pool():
    with LocalPool(1, RunObserver()) as pool:
        yield pool


@pytest.fixture
def check_bot(tmp_path, pool):
    def check_bot(*other_setups, **lines):
        entry = Entry("mine", str(write_bot(tmp_path / "mine.py", **lines)))
        admitter = Admitter(SHORT, GENEROUS_LIMITS, tmp_path / "bots", choose_sandbox("off"))
        return Check(admitter, other_setups).run(entry, tmp_path / "matches", pool)

    return check_bot


def test_a_fault_that_only_a_variant_brings_is_found_with_its_table_and_its_log(check_bot):
    kraken = Setup.read("skull-king", 2, {"rounds": [3], "kraken": True})
    result = check_bot(kraken, bid="print('kraken:', view.rules.kraken)\nassert not view.rules.kraken")
    [finding] = result.findings
    assert (result.status, result.warnings, finding.kind) == ("faulty", [], "exception")
    assert finding.table == "2 seats, kraken=true, rounds=3"
    assert "AssertionError" in finding.message
    assert "kraken: True" in "".join(entry.text for entry in result.log)


def test_a_bot_whose_games_share_a_global_is_warned(check_bot):
    result = check_bot(
        top="import random; DICE = random.Random(1)", play="return DICE.choice(view.legal_cards)"
    )
    assert (result.status, result.warnings) == ("passed", [SHARED_STATE_WARNING])


def test_a_bot_that_is_merely_unseeded_is_told_so(check_bot):
    draw = "return random.choice(view.legal_moves)"
    result = check_bot(top="import random", bid=draw, play=draw)
    assert (result.status, result.warnings) == ("passed", [UNREPEATABLE_WARNING])


def test_a_bot_that_crashes_in_its_first_game_plays_no_more(check_bot, tmp_path):
    result = check_bot(SHORT, bid="os._exit(7)")
    assert (result.games, result.faults) == (1, {"crash": 1})
    assert result.as_json()["slowest_move_ms"] is result.as_json()["peak_memory_mb"] is None
    doubloon("verify", result.results, cwd=tmp_path)


def test_a_package_that_is_first_imported_in_a_move_gets_advice_on_requirements(check_bot):
    [finding] = check_bot(play="import no_such_package").findings
    assert (finding.kind, "requirements.txt" in finding.cure) == ("exception", True)


@pytest.mark.parametrize(
    ("kind", "output", "advice"),
    [("memory", "", "games_at_once"), ("crash", "OSError: Read-only file system", "under /tmp")],
)
def test_a_fatal_fault_does_not_repeat_the_advice_in_its_message(tmp_path, kind, output, advice):
    failure_advice = Program((PYTHON, "bot.py"), tmp_path).failure_advice(
        ProcessExit(kind, ""), output, connected=True
    )
    result = CheckResult("mine", None)
    result.add_fault(Fault(kind, 1, f"It died. {output}\n{failure_advice}", fatal=True), SHORT, 1)
    [finding] = result.findings
    assert advice in finding.cure
    assert advice not in finding.message


def test_faults_on_one_line_are_one_finding():
    result = CheckResult("mine", None)
    for game, line in enumerate([7, 9, 7], 1):
        result.add_fault(
            Fault(FaultKind.EXCEPTION, 1, f'Traceback\n  File "bot.py", line {line}, in bid'), SHORT, game
        )
    assert [(finding.game, finding.count) for finding in result.findings] == [(1, 2), (2, 1)]


@pytest.mark.parametrize(
    ("figure", "warning"),
    [
        ({"slowest_seconds": 0.11}, "used its time bank"),
        ({"startup_seconds": 29}, "most of the 30 s"),
        ({"peak_memory": 500 << 20}, "most of its 512 MB"),
    ],
)
def test_a_bot_near_a_limit_is_warned(figure, warning):
    result = CheckResult("mine", None, **figure)
    result.add_warnings(Limits())
    [given] = result.warnings
    assert warning in given


def test_a_folder_of_submissions_gets_a_row_each_and_leaves_nothing_behind(tmp_path):
    write(tmp_path / "league.toml", LEAGUE)
    write_bot(tmp_path / "in/=valid.py", more="def observ(self, event): ...")
    write_bot(tmp_path / "in/large/bot.py", top=f"PADDING = '{'x' * 20_000}'")
    write(tmp_path / "in/corrupt.zip", "no zip")
    (tmp_path / "tmp").mkdir()
    before = set(tmp_path.rglob("*"))
    command = "check skull-king in --like league.toml --csv --jobs 2"
    run = doubloon(*command.split(), cwd=tmp_path, status=1, env={"TMPDIR": str(tmp_path / "tmp")})
    valid, corrupt, large = csv.DictReader(io.StringIO(run.out.removeprefix("\ufeff")))
    assert (valid["bot"], valid["status"], valid["faults"]) == ("'=valid", "passed", "0")
    assert "Did you mean observe()?" in valid["warnings"]
    assert all(float(valid[figure]) > 0 for figure in ("games", "startup_ms", "peak_memory_mb"))
    assert (large["status"], corrupt["status"]) == ("refused", "refused")
    assert "limit of 10 KB" in large["reason"]
    assert "not a zip" in corrupt["reason"]
    assert set(tmp_path.rglob("*")) == before


def test_with_out_a_fault_comes_with_a_command_that_replays_it(tmp_path):
    write(tmp_path / "league.toml", LEAGUE)
    write_bot(tmp_path / "mine.py", bid="return 4")
    run = doubloon(
        "check", "skull-king", "mine.py", "--like=league.toml", "--out=kept", cwd=tmp_path, status=1
    )
    assert "mine: 3 illegal faults, the first at 2 seats, rounds=3." in run.out
    command = run.out.partition("To see the first: doubloon ")[2]
    assert "4 is not legal" in doubloon(*command.split(), cwd=tmp_path).out


def test_several_bots_are_not_run_without_a_sandbox_unless_asked(tmp_path):
    run = doubloon("check", "skull", "random", "heuristic", cwd=tmp_path, status=2, env={"PATH": ""})
    assert "--no-sandbox" in run.err
