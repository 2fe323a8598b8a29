"""Tests of what `match` and `logs` tell the author of a bot that faults."""

import re

import pytest

from doubloon_common import system
from tests.commands import doubloon, write, write_bot

GENEROUS = ("--move-time", "60s", "--startup-time", "3m")
STRICT = ("--move-time", "2s", "--time-bank", "0", "--startup-time", "3m")


def match(*arguments, cwd, status=1):
    return doubloon("match", "skull-king", *arguments, "--out", "out", "--seed", 1, cwd=cwd, status=status)


def explanations(run):
    """Returns each bot's fault as `match` printed it: the heading and the lines under it."""
    return {
        found[1]: found[0] for found in re.finditer(r"^Fault: (\w+), .*\n(?:(?:    .*)?\n)*", run.err, re.M)
    }


@pytest.fixture(scope="module")
def faulty_match(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    write_bot(folder / "raises.py", bid="print('my hand is', len(view.hand))", play="1 / 0")
    write_bot(folder / "overbids.py", bid="return 7")
    write_bot(folder / "hangs.py", play="time.sleep(3600)")
    write_bot(folder / "segfaults.py", play="signal.raise_signal(signal.SIGSEGV)")
    write(folder / "unready.py", "import no_such_package")
    bots = ("raises.py", "overbids.py", "hangs.py", "segfaults.py", "unready.py")
    return folder, match(*bots, "--games", 1, "--rule", "rounds=2,2", "--show-output", *STRICT, cwd=folder)


@pytest.mark.parametrize(
    ("bot", "kind", "phrases"),
    [
        ("raises", "exception", ["Round 1, asked to play", 'raises.py", line', "1 / 0", "ZeroDivisionError"]),
        ("overbids", "illegal", ["Round 1, asked to bid", "7"]),
        ("hangs", "timeout", ["Round 1, asked to play", "had not answered", 'hangs.py", line', "in play"]),
        ("segfaults", "crash", ["Round 1, asked to play", "SIGSEGV", 'segfaults.py", line', "Command: "]),
        ("unready", "startup", ["exited with code 1", "No module named 'no_such_package'", "pip install"]),
    ],
)
def test_match_explains_a_fault_in_the_bots_own_terms(faulty_match, bot, kind, phrases):
    text = explanations(faulty_match[1])[bot]
    assert re.match(rf"Fault: {bot}, {kind}, in game 1, move \d+\.\n", text)
    assert all(phrase in text for phrase in phrases), text
    assert not re.search(r"grpc|_client\.py|_dispatcher\.py|_run\.py|threading\.py|Extension modules", text)


def test_output_is_shown_live_and_kept_with_the_fault_in_the_log(faulty_match):
    folder, run = faulty_match
    assert re.search(r"^\[raises, game 1, move \d\] my hand is 2$", run.err, re.M)
    log = doubloon("logs", "out", "raises", "--game", 1, cwd=folder).out
    assert re.search(r"^\[game 1, move \d\] my hand is 2$", log, re.M)
    assert "[referee] exception fault" in log
    assert "ZeroDivisionError" in log


@pytest.mark.slow
def test_a_leader_that_hangs_in_the_last_round_is_last_everywhere(tmp_path):
    # Its rival bids every trick, and so loses points in nearly every round.
    write_bot(tmp_path / "leader.py", bid="return 1", play="if view.round == 4: time.sleep(3600)")
    write_bot(tmp_path / "rash.py", bid="return len(view.hand)")
    rounds = ("--rule", "rounds=6,6,6,1")
    run = match("leader.py", "rash.py", "--games", 1, *rounds, *STRICT, "--json", cwd=tmp_path)
    [game] = doubloon("games", "out", "--json", cwd=tmp_path).json_lines
    leader, rash = sorted(game["seats"], key=lambda seat: seat["bot"])
    assert leader["score"] > rash["score"]
    assert (leader["place"], leader["fault"]["kind"], rash["place"]) == (2, "timeout", 1)
    first, last = run.json["standings"]
    assert (first["bot"], first["wins"], last["wins"]) == ("rash", 1, 0)
    assert first["elo"] > last["elo"]
    # This plays the record back, and compares its places and the ratings with those stored.
    doubloon("verify", "out", cwd=tmp_path)


@pytest.mark.slow
def test_an_answer_that_waited_while_the_referee_stalled_is_accepted(tmp_path):
    stall = """
        if view.round == 1:
            # Let the referee begin to wait, then stop it for longer than the move time and its grace period.
            time.sleep(0.1)
            threading.Timer(3.5, os.kill, (os.getppid(), signal.SIGCONT)).start()
            os.kill(os.getppid(), signal.SIGSTOP)
    """
    write_bot(tmp_path / "bot.py", top="import threading", bid=stall)
    match("bot.py", "random", "--games", 1, "--rule", "rounds=1,1", *STRICT, cwd=tmp_path, status=0)


def test_a_bot_whose_first_ten_games_all_crash_is_benched(tmp_path):
    starts = tmp_path / "starts"
    write_bot(tmp_path / "bots/crashes.py", top=f"open({str(starts)!r}, 'a').write('x')", bid="os._exit(1)")
    write(tmp_path / "bots/absent.py", "")
    bots = ("bots/crashes.py", "bots/absent.py")
    run = match(*bots, "--games", 40, "--rule", "rounds=1,1", *GENEROUS, "--json", cwd=tmp_path)
    assert starts.read_text() == 10 * "x"
    assert re.findall(r"Warning: (\w+): Benched", run.err) == ["crashes"]
    assert run.err.count("Fault: crashes") == 1
    faults = {row["bot"]: row["faults"] for row in run.json["standings"]}
    assert faults == {"crashes": {"crash": 40}, "absent": {"startup": 40}}


def test_bots_in_files_of_one_name_are_told_apart_and_duplicates_and_too_many_jobs_get_warnings(tmp_path):
    for path, greeting in ("old/bot.py", "I am old"), ("new/bot.py", "I am new"), ("bot.py", "I am new"):
        write(tmp_path / path, f"import os; print({greeting!r}, 'in', os.path.basename(os.getcwd()))")
    bots = ("a=old/bot.py", "b=new/bot.py", "c=./bot.py")
    run = match(*bots, "--games", 1, "--jobs", system.core_count() + 1, *GENEROUS, cwd=tmp_path)
    by_bot = explanations(run)
    assert "I am old in old" in by_bot["a"]
    assert "I am new in new" in by_bot["b"]
    assert f"I am new in {tmp_path.name}" in by_bot["c"]
    assert "b and c are the same code" in run.err
    assert "clocks are unfair" in run.err
