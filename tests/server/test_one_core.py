"""A sitting needs only one core, even while its bots start and exit."""

import pytest

from tests.commands import doubloon, write_bot

RECORD_START_AND_EXIT = """
    import atexit

    def note(word):
        with open("diary", "a") as diary:
            print(word, file=diary)

    note("starts")
    time.sleep(0.3)
    note("ready")
    atexit.register(lambda: (note("exits"), time.sleep(0.3), note("gone")))
"""


@pytest.mark.slow
def test_a_sittings_bots_start_and_exit_one_by_one(tmp_path):
    write_bot(tmp_path / "mine.py", top=RECORD_START_AND_EXIT)
    arguments = ("match", "skull-king", "mine.py", "mine.py", "--games", 2, "--rule", "rounds=1", "--jobs", 1)
    doubloon(*arguments, "--time-bank", "120s", cwd=tmp_path)
    sitting = ["starts", "ready"] * 2 + ["exits", "gone"] * 2
    assert (tmp_path / "diary").read_text().split() == sitting * 2
