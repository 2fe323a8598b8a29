"""Follows docs/tutorial.md: makes its edits, types its commands, and looks for the output that it shows."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "tutorial.md"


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
    done = subprocess.run(shlex.split(command), cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def steady(line):
    """Without its spacing, and without the time a move that ends a row of standings."""
    return " ".join(re.sub(r" \d+\.\d\d$", "", line).split())


@pytest.mark.slow
def test_the_tutorial_leads_to_a_better_bot(tmp_path):
    seen = ""
    for kind, block in re.findall(
        r"```(console|diff)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL
    ):
        if kind == "diff":
            edit(block, tmp_path)
            continue
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            output = "\n".join(map(steady, type_in(command, tmp_path).splitlines()))
            for line in shown:
                assert steady(line.removesuffix("...")) in output, f"{command}\n{output}"
            seen += output
    assert "my_bot is better than v1" in seen
    assert (tmp_path / "my_bot.zip").is_file()
