"""Tests of remote bots, which their authors start, and of systems other than Linux."""

import json
import os
import re
import subprocess
import sys

from tests.commands import TIMEOUT, start_doubloon, write_bot

WITHOUT_UNIX = """
# These two check the platform's name, so they must be imported before anything is removed.
import asyncio, subprocess
import os, signal, sys
for module in "fcntl grp pty pwd resource termios tty _posixshmem".split():
    sys.modules[module] = None
for name in "fork getuid killpg sched_getaffinity setsid WNOHANG".split():
    delattr(os, name)
for name in "SIGHUP SIGKILL SIGSTOP".split():
    delattr(signal, name)
import doubloon.internal.client, doubloon.skull, doubloon.skull_king
import doubloon_tournaments.cli.app, doubloon_tournaments.cli.observer, doubloon_tournaments.match
import doubloon_tournaments.runner.pool, doubloon_tournaments.runner.worker
"""


def test_nothing_that_only_unix_has_is_needed_at_start_up():
    subprocess.run([sys.executable, "-c", WITHOUT_UNIX], check=True, timeout=TIMEOUT)


def test_a_remote_bot_joins_over_tcp_is_stopped_in_a_debugger_and_joins_again(tmp_path):
    stop = "if view.round == 2 and sys.argv[1:]: breakpoint()"
    bot = write_bot(tmp_path / "bots/bot.py", bid=stop)
    arguments = ("remote", "random", "--games", 3, "--rule", "rounds=2,2", "--listen", "127.0.0.1:0")
    with start_doubloon("match", "skull-king", *arguments, "--out", "out", cwd=tmp_path) as match:
        try:
            shown = next(line for line in match.stderr if "DOUBLOON_TOKEN" in line)
            settings = dict(re.findall(r"(DOUBLOON_\w+)=(\S+)", shown))
            assert re.fullmatch(r"127\.0\.0\.1:[1-9]\d*", settings["DOUBLOON_REFEREE"])
            run_options = {"env": os.environ | settings, "capture_output": True, "timeout": TIMEOUT}
            debugged = subprocess.run(
                [sys.executable, bot, "debug"], input=b"p view.round\nquit\ny\n", **run_options
            )
            assert b"(Pdb) 2" in debugged.stdout
            subprocess.run([sys.executable, bot], check=True, **run_options)
            assert match.wait(TIMEOUT) == 0
        finally:
            match.kill()
    kept = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert b"joins again" in kept
    assert settings["DOUBLOON_TOKEN"].encode() not in kept


def test_a_remote_bot_is_shown_its_parameters_as_a_shell_takes_them(tmp_path):
    arguments = ("remote", "random", "--param", "remote.depth=3", "--param", "remote.motto=it's $HOME")
    with start_doubloon("match", "skull", *arguments, cwd=tmp_path) as match:
        try:
            shown = next(line for line in match.stderr if "DOUBLOON_PARAMS" in line)
            match.terminate()
            match.wait(TIMEOUT)
        finally:
            match.kill()
    printed = subprocess.check_output(["sh", "-c", f"{shown.strip()} printenv DOUBLOON_PARAMS"])
    assert json.loads(printed) == {"depth": 3, "motto": "it's $HOME"}
