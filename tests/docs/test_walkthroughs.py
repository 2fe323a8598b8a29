"""Follows the pages that walk a reader through: types their commands, and looks for the output they show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import TIMEOUT, doubloon, write, write_bot

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def blocks(page, *kinds):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```({'|'.join(kinds)})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def edit(diff, folder):
    heading, *lines = diff.splitlines()
    file = folder / heading.removeprefix("--- ")
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] != other) for other in "+-")
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    file.write_text(text.replace(old, new), encoding="utf-8")


def type_in(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def steady(line):
    """Without its spacing, and without the time a move that ends a row of standings."""
    return " ".join(re.sub(r" \d+\.\d\d$", "", line).split())


def follow(steps, folder):
    """Takes each block in turn, and returns all that was printed."""
    seen = ""
    for kind, block in steps:
        if kind == "diff":
            edit(block, folder)
            continue
        typed = block.splitlines() if kind == "sh" else re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
        for command, *shown in map(str.splitlines, typed):
            output = "\n".join(map(steady, type_in(command, folder).splitlines()))
            for line in shown:
                assert steady(line) in output, f"{command}\n{output}"
            seen += output
    return seen


def test_the_readme_shows_what_its_bot_does(tmp_path):
    [(_, bot)] = blocks("README.md", "python")
    write(tmp_path / "my_bot.py", bot)
    assert "my_bot" in follow(blocks("README.md", "console"), tmp_path)


def test_the_tutorial_leads_to_a_better_bot(tmp_path):
    assert "my_bot is better than v1" in follow(
        blocks("docs/guides/tutorial.md", "console", "diff"), tmp_path
    )


def test_the_entrants_guide_leads_to_a_zip(tmp_path):
    assert "my_bot passed" in follow(blocks("docs/guides/entrants.md", "sh"), tmp_path)
    assert (tmp_path / "my_bot.zip").is_file()


def test_the_organizers_guide_leads_to_a_report_that_anyone_can_verify(tmp_path):
    [(_, league), _optional_stages] = blocks("docs/guides/organizers.md", "toml")
    write(tmp_path / "winter.toml", league.replace("games_per_bot = 1000", "games_per_bot = 12"))
    for bot in ("submissions/alpha.py", "submissions/beta.py", "submissions/delta/bot.py", "late/gamma.py"):
        write_bot(tmp_path / bot)
    assert "before the bots were in" in follow(blocks("docs/guides/organizers.md", "sh"), tmp_path)
    assert doubloon("verify", "site/games.sqlite", "--json", cwd=tmp_path).json["verified"]
