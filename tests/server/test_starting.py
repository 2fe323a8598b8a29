"""How bots come and go."""

import sys
from dataclasses import replace

import pytest

from doubloon_rules.registry import Setup
from tests.commands import write, write_bot
from tests.server.sittings import STRICT, hold, program


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import os; os.kill(os.getpid(), 9)", ["killed by SIGKILL"]),
        (
            "import no_such_package",
            ["exited with code 1", "No module named 'no_such_package'", "pip install"],
        ),
        ("print('all done')", ["exited with code 0", "all done", "never called run"]),
    ],
)
def test_a_bot_that_dies_at_the_start_forfeits_the_sitting_and_is_told_why(tmp_path, code, words):
    held = hold(program(write(tmp_path / "bot.py", code)), 3)
    assert held.kinds == dict.fromkeys((1, 2, 3), "startup")
    assert all(word in held.faults[1].message for word in [*words, f"{sys.executable} bot.py"])


def test_a_bot_that_is_never_ready_is_told_of_the_allowance(tmp_path):
    bot = write(tmp_path / "bot.py", "import time; time.sleep(3600)")
    [fault] = hold(program(bot), clocks=replace(STRICT, startup_time=0.2)).faults.values()
    assert fault.kind == "startup"
    assert "not ready within 200 ms" in fault.message
    assert "--startup-time" in fault.message


def test_a_bot_for_the_other_game_is_told_so(tmp_path):
    [fault] = hold(program(write_bot(tmp_path / "bot.py")), setup=Setup.read("skull", 3, {})).faults.values()
    assert fault.kind == "startup"
    assert "plays skull-king, but this table plays skull" in fault.message


def test_a_slow_import_is_not_charged_to_a_move(tmp_path):
    held = hold(program(write_bot(tmp_path / "bot.py", top="time.sleep(3.1)")), clocks=STRICT)
    assert not held.notices
    assert held.report.bots[0].startup_seconds > 3


def test_a_bot_that_observes_is_not_charged_for_loading_the_events(tmp_path):
    watchful = """
        def __init__(self):
            assert "doubloon.skull_king._events" in sys.modules
        def observe(self, event):
            pass
    """
    assert not hold(program(write_bot(tmp_path / "bot.py", more=watchful))).notices


def test_a_bot_may_save_files_in_its_last_game_over_and_as_it_exits(tmp_path):
    save = """
        def game_over(self, result):
            time.sleep(0.2)
            open("notes", "w").close()
            atexit.register(lambda: open("farewell", "w").close())
    """
    assert not hold(program(write_bot(tmp_path / "bot.py", top="import atexit", more=save))).notices
    assert (tmp_path / "notes").exists()
    assert (tmp_path / "farewell").exists()


def test_a_bot_that_cannot_be_started_again_forfeits_only_what_is_left(tmp_path):
    top = "games = []\nif os.path.exists('spoilt'): sys.exit('spoilt')"
    crash = """
        def __init__(self):
            games.append(self)
            if len(games) == 2:
                open("spoilt", "w").close()
                os._exit(1)
    """
    held = hold(program(write_bot(tmp_path / "bot.py", top=top, more=crash)), 4, wave=1)
    assert held.kinds == {2: "crash", 3: "startup", 4: "startup"}
