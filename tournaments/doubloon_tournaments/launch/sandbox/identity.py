"""Who a sandboxed bot runs as, and the limits that go with that."""

from __future__ import annotations

import os
import re
import secrets
from functools import cache
from pathlib import Path

MOST_THREADS = 256
"""Of all a bot's processes together."""
MOST_OPEN_FILES = 1024
# No convention hands out the user ids in this range.
_SPARE_USERS = range(0x7000_0000, 0x7FFE_0000)
_NOBODY = 65534


def new_user() -> int | None:
    """Under root each bot is a user of its own: it can read nothing of root's, and shares no quota with a
    rival. None for an ordinary user, whose bots each get a user namespace instead."""
    if os.geteuid() != 0:
        return None
    return secrets.choice(_SPARE_USERS) if _has_spare_users() else _NOBODY


@cache
def _has_spare_users() -> bool:
    """In a container, root may have only a few ids."""
    ranges = Path("/proc/self/uid_map")
    return not ranges.exists() or ranges.read_text().split() == ["0", "0", str(2**32 - 1)]


def counts_processes_apart() -> bool:
    """Whether RLIMIT_NPROC would count one bot's processes alone."""
    if os.geteuid() == 0:
        return _has_spare_users()
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14)


def options(user: int | None) -> list[str]:
    """For bubblewrap. Root mounts first and steps down afterwards, as its Python may be in its home."""
    if user is None:
        return ["--unshare-user"]
    return ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]


def prefix(user: int | None, *, limit_processes: bool) -> list[str]:
    """What goes before the bot's command."""
    step_down = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--inh-caps=-all", "--"]
    limits = ["prlimit", "--core=0", f"--nofile={MOST_OPEN_FILES}", "--msgqueue=0", "--rtprio=0"]
    if limit_processes:
        limits.append(f"--nproc={MOST_THREADS}")
    return [*(step_down if user is not None else []), *limits, "--"]


def hand_over(folder: Path, user: int, group: int) -> None:
    """Changes the owner of everything in a folder, following no link."""
    folders = [folder]
    os.lchown(folder, user, group)
    for current in folders:
        for entry in current.iterdir():
            os.lchown(entry, user, group)
            if not entry.is_symlink() and entry.is_dir():
                folders.append(entry)
