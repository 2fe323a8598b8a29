"""Helpers that write bots for the tests and play games with them."""

import tempfile
import textwrap
import zipfile
from pathlib import Path

from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.sitting_spec import BotSpec, ScheduledGame, Sitting
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.frozen import freeze, prepare
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import Source
from tests.commands import TIMEOUT

GENEROUS_CLOCKS = Clocks(move_time=20, time_bank=0, startup_time=60)
NO_SANDBOX = Sandbox()


def python_bot(at_start="", on_bid=""):
    """Returns the source of a Skull King bot that runs `at_start` once and `on_bid` before each bid."""
    return f"""\
{textwrap.dedent(at_start)}
from doubloon import run, skull_king

class Bot(skull_king.Bot):
    def bid(self, view):
{textwrap.indent(textwrap.dedent(on_bid), " " * 8)}
        return 0

    def play(self, view):
        return view.legal_cards[0]

if __name__ == "__main__":
    run(Bot)
"""


PLAIN_BOT = python_bot()


def write_folder(folder, files):
    """Writes the files, given by path and content, and returns the folder as a bot's source."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Source(folder, folder.name)


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    """Writes the files to a zip, and returns it as a bot's source."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Source(path, path.stem)


def prepare_bot(source, bot_store, sandbox=NO_SANDBOX, **limits):
    """Freezes and prepares a bot, and returns its program."""
    limits = Limits(**limits)
    return prepare(bot_store, freeze(source, bot_store, limits.size), {}, limits, sandbox)


def play(*programs, games=1, clocks=GENEROUS_CLOCKS):
    """Plays games of one short round with the programs seated in order, and returns the sitting's report."""
    setup = Setup.read("skull-king", len(programs), {"rounds": [2]})
    seating = tuple(range(len(programs)))
    scheduled = tuple(ScheduledGame(number, bytes([number]) * 32, seating) for number in range(1, games + 1))
    bots = tuple(BotSpec("bot", program) for program in programs)
    sitting = Sitting(setup, clocks, bots, scheduled, seconds=None, first_wave=games)
    with (
        tempfile.TemporaryDirectory(dir=system.short_temp_folder()) as folder,
        private_endpoint(Path(folder), len(programs)) as endpoint,
    ):
        return run_sitting(sitting, endpoint, RunObserver(), StopToken())


def faults(report):
    """Returns every fault in a sitting's report, with its seat."""
    return [(seat, fault) for game in report.games for seat, fault in game.record.faults.items()]


def printed(report, bot_index=0):
    """Returns everything that one bot printed in a sitting."""
    return "".join(entry.text for entry in report.bots[bot_index].log)


def output_of(program):
    """Plays the program against itself, asserts that there is no fault, and returns what it printed."""
    report = play(program, program)
    assert faults(report) == []
    return printed(report)


def output_without_referee(program):
    """Runs a program as a build is run, asserts that it succeeds, and returns what it printed."""
    output = bytearray()
    process = program.start_build(output.extend)
    try:
        assert process.exit_status(TIMEOUT).exit_code == 0, output.decode()
    finally:
        process.stop()
    return output.decode().strip()
