import json
import os
import pty
import select
import shutil
import signal
import sqlite3
import sys
import termios
from contextlib import closing

import psutil
import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.replay.game_file import game_file
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import DATABASE
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write, write_bot

MINE = """
    if self.params.get("stop"):
        breakpoint()
    if view.round == 2 and self.params["password"] == "swordfish":
        raise ValueError("private words")
"""
BID = """
    print("thinking of", self.params["password"])
    if "shift" in self.params:
        return (self.random.choice(view.legal_moves) + self.params["shift"]) % 3
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One game of two rounds, in which `mine` sits first and raises at its first card of round 2."""
    home = tmp_path_factory.mktemp("replay")
    write_bot(home / "mine.py", play=MINE, bid=BID)
    flags = "--games 1 --seed 1 --jobs 1 --rule rounds=2,2 --time-bank 100 --out results"
    args = f"match skull-king mine.py random {flags} --param mine.password=swordfish"
    doubloon(*args.split(), cwd=home, status=1)
    write(home / "game.json", doubloon("replay", "results", 1, "--json", cwd=home).out)
    return home


def test_the_json_of_a_whole_game_is_its_file_and_holds_nothing_private(home):
    text = (home / "game.json").read_text()
    with Store.open(home / "results") as store:
        assert json.loads(text) == game_file(store, 1)
    assert json.loads(text)["seats"][0]["fault"] == {"kind": "exception", "move": 10}
    assert "private words" not in text
    assert "swordfish" not in text


def test_a_file_gives_the_same_transcript_as_its_folder_except_for_the_fault_message(home):
    stored = doubloon("replay", "results", 1, "--seat", "mine", cwd=home).out
    assert "| ValueError: private words" in stored
    public = [line for line in stored.splitlines() if not line.lstrip().startswith("|")]
    assert doubloon("replay", "game.json", "--seat", 0, cwd=home).out.splitlines() == public


def test_the_same_code_with_the_stored_parameters_makes_the_same_choices_and_the_same_fault(home):
    run = doubloon("replay", "results", 1, "--bot", "mine.py", "--json", cwd=home, status=1)
    assert (run.json["seat"], run.json["decisions"], run.json["differences"]) == (0, 4, [])
    assert (run.json["fault"]["kind"], run.json["fault"]["move"]) == ("exception", 10)
    assert "private words" in run.json["fault"]["message"]
    assert run.err == "thinking of swordfish\n" * 2


def test_other_choices_are_shown_and_the_game_goes_on_as_recorded(home):
    params = "--param", "password=fixed", "--param", "mine.shift=1"
    out = doubloon("replay", "game.json", "--bot", "new=mine.py", "--seat", "mine", *params, cwd=home).out
    bid = int(json.loads((home / "game.json").read_text())["moves"][0])
    assert f"Recorded: bid {bid} Now: bid {(bid + 1) % 3} " in " ".join(out.split())
    assert [line for line in out.splitlines() if line.startswith("Move")] == [
        "Move 1, round 1",
        "Move 7, round 2",
        "Move 10, round 2",
    ]
    assert "Recorded:  a forfeit (exception)" in out
    assert "new differs in 3 of 5 decisions." in out


def test_a_bot_in_the_sandbox_makes_the_same_choices(home):
    out = doubloon("replay", "results", "--bot", "random", "--sandbox", cwd=home).out
    assert "No differences: random chose as recorded in all 6 decisions." in out


def test_any_program_that_speaks_the_protocol_can_take_the_seat_and_is_held_to_the_rules(home, tmp_path):
    write_bot(tmp_path / "other" / "main.py", bid="return 9")
    write(tmp_path / "other" / "bot.toml", f"run = {json.dumps(['env', sys.executable, 'main.py'])}")
    run = doubloon("replay", "results", 1, "--bot", tmp_path / "other", "--seat", 1, cwd=home, status=1)
    assert "Fault: other, illegal, at this move." in run.out
    assert "9 is not legal" in run.out


def test_a_bot_that_does_not_start_is_told_why(home, tmp_path):
    idle = write(tmp_path / "mine.py", "pass")
    assert "It never called run" in doubloon("replay", "results", 1, "--bot", idle, cwd=home, status=1).out


def test_a_bot_that_lacks_a_package_shows_its_error_and_how_to_install_it(home, tmp_path):
    needy = write(tmp_path / "mine.py", "import treasure_map")
    with start_doubloon("replay", "results", 1, "--bot", needy, cwd=home) as replay:
        out, err = replay.communicate(timeout=TIMEOUT)
    assert replay.returncode == 1
    assert err.endswith("No module named 'treasure_map'\n")
    assert "pip install PACKAGE" in out


def test_breakpoint_has_the_terminal_and_ctrl_c_leaves_no_bot_and_a_sane_terminal(home):
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    args = "replay", "results", 1, "--bot", "mine.py", "--param", "stop=true"
    before, screen = termios.tcgetattr(theirs), bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))
        return text in screen

    with start_doubloon(*args, cwd=home, env={"PYTHONBREAKPOINT": ""}, **terminal) as process:
        try:
            wait_until(lambda: shows(b"(Pdb)"))
            os.write(
                ours, b"import tty; tty.setcbreak(0); print(len(view.hand) * 111, sys.stdout.isatty())\n"
            )
            wait_until(lambda: shows(b"222 True"))
            [bot] = psutil.Process(process.pid).children()
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    assert not bot.is_running()
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("results 2", "There is no game 2"),
        ("gaem.json", "Did you mean game.json?"),
        ("game.json 2", "holds only game 1"),
        ("results 1 --bot heuristic", "Add --seat"),
        ("results 1 --bot human --seat 0", "only be used in `doubloon match`"),
        ("results 1 --param depth=3", "Add --bot"),
    ],
)
def test_a_mistake_in_the_command_says_what_to_type(home, args, message):
    assert message in doubloon("replay", *args.split(), cwd=home, status=2).err


def test_a_stored_game_that_was_tampered_with_is_refused(home, tmp_path):
    shutil.copytree(home / "results", tmp_path / "results")
    with closing(sqlite3.connect(tmp_path / "results" / DATABASE)) as database, database:
        database.execute("UPDATE seats SET score = score + 10")
    with Store.open(tmp_path / "results") as store, pytest.raises(BadInput, match="Game 1 is damaged"):
        game_file(store, 1)


def test_a_remote_bot_is_told_the_parameters_that_the_seat_played_with(home):
    with start_doubloon("replay", "results", 1, "--seat", "mine", "--bot", "remote", cwd=home) as replay:
        assert any("DOUBLOON_TOKEN" in line for line in replay.stderr)
        hint = next(line for line in replay.stderr if "DOUBLOON_PARAMS" in line)
        replay.send_signal(signal.SIGINT)
    assert '{"password": "swordfish"}' in hint
