"""Bots that speak the line protocol. They are in Perl, which starts in a millisecond."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from doubloon_server.launcher import LINES
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.launch.program import Program
from tests.commands import write

HERE = Path(__file__).parent
PAGE = (HERE.parents[2] / "docs/reference/line-protocol.md").read_text(encoding="utf-8")
needs_perl = pytest.mark.skipif(not shutil.which("perl"), reason="It needs Perl: sudo apt install perl")


def _faulty_command(faults, settings):
    return ("perl", "faulty_bot.pl", *(f"{key}={value}" for key, value in {**faults, **settings}.items()))


def faulty(faults=(), **settings):
    """Returns the spec of faulty_bot.pl, with its faults by game id and its settings."""
    return BotSpec("0", Program(_faulty_command(dict(faults), settings), HERE, protocol=LINES))


def one_liner(code):
    """Returns the spec of a bot that runs this Perl code."""
    return BotSpec("0", Program(("perl", "-e", code), HERE, protocol=LINES))


def launched_with(spec, **changes):
    return replace(spec, launcher=replace(spec.launcher, **changes))


def write_faulty(folder, faults=(), **settings):
    """Writes a bot folder that runs faulty_bot.pl."""
    command = json.dumps(_faulty_command(dict(faults), settings))
    write(folder / "bot.toml", f'protocol = "lines"\nrun = {command}\n')
    shutil.copy(HERE / "faulty_bot.pl", folder)
    return folder


def write_example(folder):
    """Writes the bot that the protocol's page begins with."""
    for name, text in re.findall(r"```\w+\n# (bot\.\w+)\n(.*?)```", PAGE, re.DOTALL):
        write(folder / name, text)
    return folder
