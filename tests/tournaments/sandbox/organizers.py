"""Helpers that run the `doubloon` command as root and as an ordinary user."""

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
    """Returns a command line that runs `command` as `user`, which is "root" or "ordinary"."""
    if user == "root" or not IS_ROOT:
        return [*command]
    # Python or the checkout may be in root's home. Mounts that only this command sees make them readable.
    view, covered = ["bwrap", "--dev-bind", "/", "/"], set()
    for needed in sorted({Path(sys.base_prefix), Path(sys.prefix), CHECKOUT}):
        closed = [folder for folder in [needed, *needed.parents] if not folder.stat().st_mode & 0o001]
        if closed:
            view += ["--tmpfs", closed[-1]] * (closed[-1] not in covered)
            covered.add(closed[-1])
            view += [word for parent in reversed(needed.parents) for word in ("--dir", parent)]
            view += ["--ro-bind", needed, needed]
    return [*view, "setpriv", f"--reuid={ORDINARY_ID}", f"--regid={ORDINARY_ID}", "--clear-groups", *command]


def command_of(user, *arguments):
    """Returns a command line that runs `doubloon` as `user`."""
    return as_user(user, sys.executable, "-m", "doubloon_tournaments", *arguments)


def environment_for(shared_dir, **extra):
    """Returns an environment whose home and temporary folders are in `shared_dir`."""
    return {**os.environ, "HOME": str(shared_dir / "home"), "TMPDIR": str(shared_dir), **extra}


def doubloon(user, shared_dir, *arguments, **environment):
    """Runs `doubloon` as `user`, asserts that it succeeds, and returns its output."""
    result = subprocess.run(
        command_of(user, *arguments),
        cwd=shared_dir,
        env=environment_for(shared_dir, **environment),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_league(shared_dir, sandbox, bots, params=None, games=2):
    """Writes a league in which every bot gets `params`, and returns the arguments that run it."""
    table = ", ".join(f"{key} = {json.dumps(value)}" for key, value in (params or {}).items())
    entries = "".join(f'{name} = {{ source = "{name}", params = {{ {table} }} }}\n' for name in bots)
    (shared_dir / "league.toml").write_text(
        f'game = "skull-king"\ngames_per_bot = {games}\nsandbox = "{sandbox}"\n[rules]\nrounds = [2]\n'
        f'[limits]\nmove_time = "60s"\nmemory = "200MB"\n[bots]\n{entries}'
    )
    return ["league", "league.toml", "--out", "results", "--jobs", "1", "--json"]


def faults_by_bot(standings):
    """Returns each bot's fault counts from JSON standings, and asserts that every bot played."""
    rows = json.loads(standings)["standings"]
    assert all(row["games"] for row in rows), rows
    return {row["bot"]: row["faults"] for row in rows}
