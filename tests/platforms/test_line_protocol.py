"""The line protocol's pipes, which Windows handles in its own way."""

import re

import pytest

from doubloon_server.launcher import LINES
from doubloon_server.lines.pipes import PIPE_BYTES
from doubloon_server.lines.writer import LineWriter
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program
from tests.commands import write
from tests.server.sittings import STRICT, play_sitting

pytestmark = pytest.mark.slow

BOT = """
    import os, sys
    print("option games_at_once 10\\nready 1 skull-king")
    for line in sys.stdin:
        keyword, _, rest = line.strip().partition(" ")
        if keyword == "legal":
            move = rest
        elif keyword == "go":
            if rest.startswith("2:"):
                os._exit(7)
            print("x" * 70_000 * rest.startswith("1:"), "at", rest, file=sys.stderr)
            print("move", rest, move)
        elif keyword == "end":
            print("done", rest)
    print("farewell", file=sys.stderr)
"""


def lines_bot(folder, code):
    write(folder / "bot.py", code)
    return BotSpec("0", Program((PYTHON, "bot.py"), folder, protocol=LINES))


def test_a_bot_plays_and_is_restarted_and_its_log_is_filed_by_move(tmp_path):
    outcome = play_sitting(lines_bot(tmp_path, BOT), 3)
    assert outcome.kinds == {2: "crash"} and "exited with code 7" in outcome.faults[2].message
    own = [entry for entry in outcome.report.bots[0].log if not entry.text.startswith("[referee]")]
    filed = [
        (tag, f"{entry.game}:{entry.move}") for entry in own for tag in re.findall(r"at (\S+)", entry.text)
    ]
    assert len(filed) >= 18 and all(tag == place for tag, place in filed)
    assert "farewell" in outcome.log(None)


def test_a_bot_that_never_reads_cannot_block_the_referee(tmp_path, monkeypatch):
    code = "import time\nprint('ready 1 skull-king')\ntime.sleep(600)"
    monkeypatch.setattr(LineWriter, "settings", lambda *_: b"padding\n" * PIPE_BYTES)
    fault = play_sitting(lines_bot(tmp_path, code), 1, clocks=STRICT).faults[1]
    assert fault.kind == "timeout" and "It has not read its request" in fault.message
