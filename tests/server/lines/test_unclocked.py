"""A bot with no clock, as in `replay --bot`, is never stopped, so its silence gets a warning instead."""

from dataclasses import replace

import pytest

from doubloon_common.stop import StopToken
from doubloon_server.clocks import Clocks
from doubloon_server.progress import Notice, RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.sitting_spec import Sitting
from tests.server.lines.bots import faulty, needs_perl, one_liner
from tests.server.sittings import SHORT_GAME, endpoint, scheduled_game

pytestmark = needs_perl


class Warnings(RunObserver):
    """Collects the warnings, and creates a file at the first."""

    def __init__(self, file):
        self.texts, self._file = [], file

    def notify(self, event):
        if isinstance(event, Notice) and event.is_warning:
            self.texts.append(event.text)
            self._file.touch()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "fragments"),
    [
        ('print "ready 1 skull-king\\n"', ["not printed `ready 1 skull-king`", "Flush standard output"]),
        ('$| = 1; print "ready 1 skull-king"', ["with no line feed"]),
        ('$| = 1; print "ready 1 skull-king\\n"', ["not printed its answer", "not read its request"]),
    ],
    ids=["unflushed", "no line feed", "never reads"],
)
def test_a_silent_bot_gets_one_warning_and_may_still_go_on(start, fragments, tmp_path):
    warned = tmp_path / "warned"
    code = f"""
        {start};
        for (1 .. 3000) {{ last if -e '{warned}'; select undef, undef, undef, 0.02 }}
        $| = 1; print "\\n";
        while (<STDIN>) {{
            $move = $1 if /^legal (.*)/;
            print "move $1 $move\\n" if /^go (.*)/;
            print "done $1\\n" if /^end (.*)/;
        }}
    """
    bots = replace(one_liner(code), clocked=False), replace(faulty(), name="1")
    sitting = Sitting(SHORT_GAME, Clocks(time_bank=60), bots, (scheduled_game(1),), seconds=None)
    observer = Warnings(warned)
    with endpoint() as server:
        [game] = run_sitting(sitting, server, observer, StopToken()).games
    [text] = observer.texts
    assert all(fragment in text for fragment in fragments), text
    assert not game.record.faults
