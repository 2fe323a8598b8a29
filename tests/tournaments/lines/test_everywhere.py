"""A bot that speaks the line protocol works wherever a bot does."""

import re
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from doubloon_tournaments import Results, run_league
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.source import Source
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write
from tests.server.lines.bots import needs_perl, write_example, write_faulty
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.contest.contests import make_contest, serving
from tests.tournaments.launch.bots import faults, play, prepare_bot, printed
from tests.tournaments.launch.waiting import alive
from tests.tournaments.leagues import everything_played, query, write_league

pytestmark = needs_perl
needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="It needs bubblewrap: sudo apt install bubblewrap"
)

SHORT = "--seats", 2, "--rule", "rounds=2,3", "--time-bank", "120s", "--jobs", 1


def perl_bot(folder, at_start="", at_go=""):
    """Writes the page's example, with more code at its start and before each move."""
    script = write_example(folder) / "bot.pl"
    write(script, at_start + "\n" + script.read_text().replace('{ print "move', f'{{ {at_go}; print "move'))
    return folder


def faults_in(results):
    return query(results, "SELECT count(fault_kind) FROM seats")[0][0]


@pytest.mark.parametrize("game", ["skull-king", pytest.param("skull", marks=pytest.mark.slow)])
def test_the_example_on_the_protocols_page_plays(game, tmp_path):
    assert len((write_example(tmp_path / "first") / "bot.pl").read_text().splitlines()) <= 15
    doubloon("match", game, "first", "--seats", 3, "--games", 4, "--jobs", 1, "--out", "out", cwd=tmp_path)
    assert len(list(Results(tmp_path / "out").games())) == 4
    assert faults_in(tmp_path / "out") == 0


@pytest.mark.slow
def test_check_passes_the_example_on_every_variant_and_gives_a_faulty_bot_advice_that_fits(tmp_path):
    options = "--no-sandbox", "--time-bank", "120s", "--json"
    doubloon("check", "skull-king", write_example(tmp_path / "first"), *options, cwd=tmp_path)
    chatty = write_faulty(tmp_path / "chatty", {1: "debug"})
    verdict = doubloon("check", "skull-king", chatty, "--seats", 2, *options, cwd=tmp_path, status=1).out
    assert "thinking hard" in verdict and "everything else to standard error" in verdict


@pytest.mark.slow
def test_compare_and_replay_put_their_requests_to_it(tmp_path):
    write_example(tmp_path / "first")
    write_faulty(tmp_path / "other", echo=1)
    words = "compare", "skull-king", "other", "first", *SHORT, "--max-games", 20, "--out", "out"
    comparison = start_doubloon(*words, "--param", "other.depth=3", "--seed", 1, cwd=tmp_path)
    comparison.communicate(timeout=TIMEOUT)
    assert everything_played(tmp_path / "out") and faults_in(tmp_path / "out") == 0

    same = doubloon("replay", "out", 1, "--bot", "other", "--json", cwd=tmp_path)
    assert (same.json["decisions"], same.json["differences"]) == (7, [])
    assert "param depth 3" in same.err and "event hand_dealt" in same.err
    write_faulty(tmp_path / "other", {1: "debug"})
    broken = doubloon("replay", "out", 1, "--bot", "other", "--json", cwd=tmp_path, status=1)
    assert broken.json["fault"]["kind"] == "protocol"


@pytest.mark.slow
def test_a_league_gives_the_same_games_on_a_cluster(tmp_path):
    write_example(tmp_path / "first")
    write_faulty(tmp_path / "other", at_once=10)
    file = write_league(tmp_path, {"first": '"first"', "other": '"other"'}, seed=5)
    local = run_league(file, out=tmp_path / "local", jobs=1)
    local.verify()
    assert faults_in(local.folder) == 0
    with Machines(tmp_path) as machines:
        machines.run_only("ann")
        machines.league(file, "--out", tmp_path / "remote").ends_with(0)
    assert everything_played(tmp_path / "remote") == everything_played(local.folder)


@pytest.mark.slow
def test_a_contest_accepts_it(tmp_path):
    contest = make_contest(tmp_path / "cup", games_per_hour=0)
    token = doubloon("contest", "invite", contest.folder, "ada", "--json", cwd=tmp_path).json["token"]
    with serving(contest.folder) as server:
        words = "submit", server.url, write_example(tmp_path / "first"), "--token", token, "--json"
        assert doubloon(*words, cwd=tmp_path).json["status"] == "passed"


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_spinning_bot_and_its_detached_child_end_with_the_run(ending, tmp_path):
    pids = tmp_path / "pids"
    spin = f"""
        use POSIX; my $parent = $$;
        if (!fork) {{ setsid; open F, '>', '{pids}'; print F "$parent $$\\n"; close F; sleep 600 }}
        1 while 1
    """
    perl_bot(tmp_path / "spinner", at_go=spin)
    write_example(tmp_path / "first")
    words = "match", "skull-king", "spinner", "first", *SHORT, "--games", 1
    with start_doubloon(*words, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as match:
        wait_until(lambda: pids.exists() and pids.read_text().endswith("\n"))
        processes = [psutil.Process(int(pid)) for pid in pids.read_text().split()]
        assert not any("python" in Path(process.exe()).name for process in processes)
        match.send_signal(ending)
    wait_until(lambda: not alive(processes))


@pytest.fixture
def sandboxed(tmp_path):
    def prepare(folder, **limits):
        return prepare_bot(
            Source(folder, folder.name), tmp_path / "store", choose_sandbox("required"), **limits
        )

    return prepare


@needs_sandbox
def test_in_the_sandbox_it_can_open_its_streams_by_name_and_has_no_socket_or_token(sandboxed, tmp_path):
    at_start = """
        open IN, '<', '/dev/stdin' or die; open OUT, '>', '/dev/stdout' or die;
        open LOG, '>', '/dev/stderr' or die; print LOG join(' ', grep /DOUBLOON/, keys %ENV); close LOG;
    """
    program = sandboxed(perl_bot(tmp_path / "named", at_start))
    report = play(program, program, games=2)
    assert faults(report) == [] and printed(report) == "DOUBLOON_PARAMS"


@needs_sandbox
@pytest.mark.slow
def test_in_the_sandbox_a_crash_or_too_much_memory_costs_one_game(sandboxed, tmp_path):
    faulty = sandboxed(
        write_faulty(tmp_path / "faulty", {2: "segfault", 3: "memory"}, at_once=4), memory=64 << 20
    )
    report = play(faulty, sandboxed(write_example(tmp_path / "first")), games=4)
    kinds = {game.game_id: [fault.kind for fault in game.record.faults.values()] for game in report.games}
    assert kinds == {1: [], 2: ["crash"], 3: ["memory"], 4: []}


@needs_sandbox
@pytest.mark.slow
def test_in_the_sandbox_it_does_no_work_on_its_rivals_time(sandboxed, tmp_path):
    uptime = (
        "sub note { open my $file, '<', '/proc/uptime'; print STDERR ((split ' ', <$file>)[0] . qq(\\n)) }"
    )
    nap = "select undef, undef, undef,"
    busy = perl_bot(
        tmp_path / "busy", f"{uptime} if (!fork) {{ while (1) {{ note(); {nap} 0.01 }} }}", f"{nap} 0.05"
    )
    rival = perl_bot(tmp_path / "rival", uptime, f"{nap} 0.1; note(); {nap} 0.2; note()")
    report = play(sandboxed(busy), sandboxed(rival))
    began, ended, *_ = map(float, printed(report, 1).split())
    moments = list(map(float, re.findall(r"[\d.]+", printed(report, 0))))
    assert faults(report) == [] and min(moments) < began and max(moments) > ended
    assert not any(began < moment < ended for moment in moments)
