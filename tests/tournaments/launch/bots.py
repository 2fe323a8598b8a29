"""Writes bots for the tests, and plays them."""

import tempfile
import textwrap
import threading
import zipfile
from pathlib import Path

from doubloon_rules.games import Setup
from doubloon_server import system
from doubloon_server.clocks import Clocks
from doubloon_server.door import private_venue
from doubloon_server.plan import Fixture, Guest, Sitting, Watcher
from doubloon_server.sitting import hold_sitting
from doubloon_tournaments.launch.frozen import freeze, prepare
from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.limits import Limits

PATIENT = Clocks(move_time=20, time_bank=0, startup_time=60)
NO_SANDBOX = Sandbox()


def python_bot(at_start="", on_bid=""):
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


HONEST = python_bot()


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Source(folder, folder.name)


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Source(path, path.stem)


def made_ready(source, shelf, sandbox=NO_SANDBOX, **limits):
    limits = Limits(**limits)
    return prepare(shelf, freeze(source, shelf, limits.size), {}, limits, sandbox)


def play(*programs, games=1, clocks=PATIENT):
    """Games of one short round, with the programs seated in order."""
    setup = Setup.read("skull-king", len(programs), {"rounds": [2]})
    seating = tuple(range(len(programs)))
    fixtures = tuple(Fixture(number, bytes([number]) * 32, seating) for number in range(1, games + 1))
    sitting = Sitting(setup, clocks, tuple(map(Guest, programs)), fixtures, seconds=None, first_wave=games)
    with (
        tempfile.TemporaryDirectory(dir=system.socket_home()) as folder,
        private_venue(Path(folder), len(programs)) as venue,
    ):
        return hold_sitting(sitting, venue, Watcher(), threading.Event())


def faults(report):
    return [(seat, fault) for game in report.games for seat, fault in game.record.faults.items()]


def printed(report, chair=0):
    return "".join(entry.text for entry in report.chairs[chair].log)


def output_of(program):
    """Plays it against itself, and demands that nobody faults."""
    report = play(program, program)
    assert faults(report) == []
    return printed(report)
