"""Chooses the user that a sandboxed bot runs as, and sets its resource limits (rlimits)."""

from __future__ import annotations

import os
import re
import secrets
from functools import cache
from pathlib import Path

MAX_THREADS = 256
"""The limit on threads, counted over all of a bot's processes."""
MAX_OPEN_FILES = 1024
# No common convention assigns user ids in this range.
_SPARE_USERS = range(0x7000_0000, 0x7FFE_0000)
_NOBODY = 65534


def new_user() -> int | None:
    """Returns a user id for a new bot if we are root, and None otherwise.

    With an id of its own, a bot cannot read root's files and shares no quota with an opponent. An ordinary
    user cannot switch ids, so each of its bots gets a user namespace instead.
    """
    if os.geteuid() != 0:
        return None
    return secrets.choice(_SPARE_USERS) if _has_spare_users() else _NOBODY


@cache
def _has_spare_users() -> bool:
    """Returns whether root can use every user id. In a container it may have only a few."""
    ranges = Path("/proc/self/uid_map")
    return not ranges.exists() or ranges.read_text().split() == ["0", "0", str(2**32 - 1)]


def can_limit_processes() -> bool:
    """Returns whether RLIMIT_NPROC would count each bot's processes separately from all others."""
    if os.geteuid() == 0:
        return _has_spare_users()
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14)


def bubblewrap_options(user: int | None) -> list[str]:
    """Returns the bubblewrap options that are needed to run a bot as `user`.

    Root sets up the mounts first and drops its privileges afterwards, because its Python may be in its home
    folder.
    """
    if user is None:
        return ["--unshare-user"]
    return ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]


def command_prefix(user: int | None, *, limit_processes: bool) -> list[str]:
    """Returns the commands that go before the bot's own, to switch to `user` and set the resource limits."""
    setpriv = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all", "--"]
    limits = ["prlimit", "--core=0", f"--nofile={MAX_OPEN_FILES}", "--msgqueue=0", "--rtprio=0"]
    if limit_processes:
        limits.append(f"--nproc={MAX_THREADS}")
    return [*(setpriv if user is not None else []), *limits, "--"]


def chown_tree(folder: Path, user: int, group: int) -> None:
    """Changes the owner of a folder and everything in it, without following links."""
    folders = [folder]
    os.lchown(folder, user, group)
    for current in folders:
        for entry in current.iterdir():
            os.lchown(entry, user, group)
            if not entry.is_symlink() and entry.is_dir():
                folders.append(entry)
