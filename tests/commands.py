"""Runs the real `doubloon` command, and writes the files that it is given."""

import json
import os
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

DOUBLOON = str(Path(sys.executable).with_name("doubloon"))
# Only there so that a broken test fails instead of hanging.
TIMEOUT = 180


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def doubloon(*words, cwd, status=0, stdin="", env=None):
    """Runs a command to its end, and checks its exit status and that it printed no traceback of its own."""
    done = subprocess.run(
        [DOUBLOON, *map(str, words)],
        cwd=cwd,
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=TIMEOUT,
    )
    run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert run.status == status, run.err + run.out
    assert not any(line.startswith("Traceback") for line in run.err.splitlines()), run.err
    return run


def start_doubloon(*words, cwd, env=None, **popen):
    """Starts a command, with its output in pipes unless told otherwise."""
    popen = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **popen}
    return subprocess.Popen([DOUBLOON, *map(str, words)], cwd=cwd, env={**os.environ, **(env or {})}, **popen)


def wait_until(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + TIMEOUT
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def write_bot(path, play="", bid="", top="", more=""):
    """A Skull King bot that plays at random, after running the given lines.

    `top` goes at module level, and `more` in the class.
    """

    def block(lines, depth):
        return textwrap.indent(textwrap.dedent(lines).strip("\n"), " " * depth)

    lines = [
        "import os, signal, sys, time",
        "from doubloon import run, skull_king",
        block(top, 0),
        "class MyBot(skull_king.Bot):",
        "    def bid(self, view):",
        block(bid, 8),
        "        return self.random.choice(view.legal_moves)",
        "    def play(self, view):",
        block(play, 8),
        "        return self.random.choice(view.legal_cards)",
        block(more, 4),
        'if __name__ == "__main__":',
        "    run(MyBot)",
    ]
    return write(path, "\n".join(lines) + "\n")
