"""Runs the real command, as root and as an ordinary user."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
USERS = ["root", "ordinary"] if IS_ROOT else ["ordinary"]
ORDINARY_ID = 54321


def as_user(user, *command):
    if user == "root" or not IS_ROOT:
        return [*command]
    # Python or the checkout may be in root's home. They get an open path, in this command's view alone.
    view, covered = ["bwrap", "--dev-bind", "/", "/"], set()
    for needed in sorted({Path(sys.base_prefix), Path(sys.prefix), CHECKOUT}):
        closed = [folder for folder in [needed, *needed.parents] if not folder.stat().st_mode & 0o001]
        if closed:
            view += ["--tmpfs", closed[-1]] * (closed[-1] not in covered)
            covered.add(closed[-1])
            view += [word for parent in reversed(needed.parents) for word in ("--dir", parent)]
            view += ["--ro-bind", needed, needed]
    return [*view, "setpriv", f"--reuid={ORDINARY_ID}", f"--regid={ORDINARY_ID}", "--clear-groups", *command]


def command_of(user, *words):
    return as_user(user, sys.executable, "-m", "doubloon_tournaments", *words)


def environment_at(desk, **more):
    return {**os.environ, "HOME": str(desk / "home"), "TMPDIR": str(desk), **more}


def doubloon(user, desk, *words, **environment):
    done = subprocess.run(
        command_of(user, *words),
        cwd=desk,
        env=environment_at(desk, **environment),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_league(desk, sandbox, bots, params=None, games=2):
    """`params` are given to every bot."""
    table = ", ".join(f"{key} = {json.dumps(value)}" for key, value in (params or {}).items())
    entries = "".join(f'{name} = {{ source = "{name}", params = {{ {table} }} }}\n' for name in bots)
    (desk / "league.toml").write_text(
        f'game = "skull-king"\ngames_per_bot = {games}\nsandbox = "{sandbox}"\n[rules]\nrounds = [2]\n'
        f'[limits]\nmove_time = "60s"\nmemory = "200MB"\n[bots]\n{entries}'
    )
    return ["league", "league.toml", "--out", "results", "--jobs", "1", "--json"]


def faults_by_bot(standings):
    rows = json.loads(standings)["standings"]
    assert all(row["games"] for row in rows), rows
    return {row["bot"]: row["faults"] for row in rows}
