"""How bots start and exit."""

import shlex
import sys
from dataclasses import replace

import pytest

from doubloon_rules.registry import Setup
from tests.commands import write, write_bot
from tests.server.sittings import STRICT, play_sitting, program, seat_in


@pytest.mark.parametrize(
    ("code", "fragments"),
    [
        ("import os; os.kill(os.getpid(), 9)", ["killed by SIGKILL"]),
        (
            "import no_such_package",
            ["exited with code 1", "No module named 'no_such_package'", "pip install"],
        ),
        ("print('all done')", ["exited with code 0", "all done", "never called run"]),
    ],
)
def test_a_bot_that_dies_at_the_start_forfeits_the_sitting_and_is_told_why(tmp_path, code, fragments):
    outcome = play_sitting(program(write(tmp_path / "bot.py", code)), 3)
    assert outcome.kinds == dict.fromkeys((1, 2, 3), "startup")
    command = shlex.join([sys.executable, "bot.py"])
    assert all(fragment in outcome.faults[1].message for fragment in [*fragments, command])


def test_a_bot_that_is_never_ready_is_told_of_the_allowance(tmp_path):
    bot = write(tmp_path / "bot.py", "import time; time.sleep(3600)")
    [fault] = play_sitting(program(bot), clocks=replace(STRICT, startup_time=0.2)).faults.values()
    assert fault.kind == "startup"
    assert "not ready within 200 ms" in fault.message
    assert "--startup-time" in fault.message


def test_a_bot_for_the_other_game_is_told_so(tmp_path):
    [fault] = play_sitting(
        program(write_bot(tmp_path / "bot.py")), setup=Setup.read("skull", 3, {})
    ).faults.values()
    assert fault.kind == "startup"
    assert "plays skull-king, but this table plays skull" in fault.message


def test_a_slow_import_is_not_charged_to_a_move(tmp_path):
    top = "time.sleep(0.5); imported = time.monotonic()"
    more = "def game_over(self, result): print(time.monotonic() - imported)"
    outcome = play_sitting(program(write_bot(tmp_path / "bot.py", top=top, more=more)))
    assert not outcome.fault_events
    assert outcome.report.bots[0].startup_seconds > 0.5
    [game] = outcome.report.games
    seconds_since_import = float(outcome.log())
    assert game.thinking[seat_in(1)].total <= seconds_since_import


def test_a_bot_that_observes_is_not_charged_for_loading_the_events(tmp_path):
    observing = """
        def __init__(self):
            assert "doubloon.skull_king._events" in sys.modules
        def observe(self, event):
            pass
    """
    assert not play_sitting(program(write_bot(tmp_path / "bot.py", more=observing))).fault_events


def test_a_bot_may_save_files_in_its_last_game_over_and_as_it_exits(tmp_path):
    save = """
        def game_over(self, result):
            time.sleep(0.2)
            open("notes", "w").close()
            atexit.register(lambda: open("at-exit", "w").close())
    """
    assert not play_sitting(
        program(write_bot(tmp_path / "bot.py", top="import atexit", more=save))
    ).fault_events
    assert (tmp_path / "notes").exists()
    assert (tmp_path / "at-exit").exists()


def test_a_bot_that_cannot_be_started_again_forfeits_only_what_is_left(tmp_path):
    top = "games = []\nif os.path.exists('broken'): sys.exit('broken')"
    crash = """
        def __init__(self):
            games.append(self)
            if len(games) == 2:
                open("broken", "w").close()
                os._exit(1)
    """
    outcome = play_sitting(program(write_bot(tmp_path / "bot.py", top=top, more=crash)), 4, wave=1)
    assert outcome.kinds == {2: "crash", 3: "startup", 4: "startup"}
