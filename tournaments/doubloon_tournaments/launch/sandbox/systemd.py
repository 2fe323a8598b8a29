"""Finds out what systemd allows in the cgroup of the unit that Doubloon runs in."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_UNIT_SUFFIXES = (".service", ".scope")
_QUERY_TIMEOUT = 10.0


def is_unit(group: Path) -> bool:
    """Returns whether a cgroup is that of a systemd service or scope."""
    return group.suffix in _UNIT_SUFFIXES


def is_delegated(group: Path) -> bool:
    """Returns whether a cgroup belongs to a unit with Delegate=yes, which may arrange its own processes.

    Being allowed to write there does not prove it: root always may, and so may users in their own units.
    """
    if not is_unit(group):
        return False
    if sys.platform == "linux":
        # From version 251, systemd marks the group. The mark can be read where systemctl cannot be used.
        for mark in "user.delegate", "trusted.delegate":
            with suppress(OSError):
                return os.getxattr(group, mark) == b"1"
    return _unit_setting(group, "Delegate") == "yes"


def stops_after_memory_kill(group: Path) -> bool:
    """Returns whether systemd would stop the unit, if the kernel killed one process in it for its memory.

    That is OOMPolicy's default, except with Delegate=yes. It applies only to version 2 cgroups.
    """
    unit = next(filter(is_unit, (group, *group.parents)), None)
    if unit is None:
        return False
    policy = _unit_setting(unit, "OOMPolicy")
    return policy != "continue" if policy else not is_delegated(unit)


def _unit_setting(group: Path, name: str) -> str:
    """Returns a setting of the cgroup's unit, or "" if systemd does not give it."""
    manager = "--user" if any(parent.name.startswith("user@") for parent in group.parents) else "--system"
    command = ["systemctl", manager, "show", f"--property=LoadState,{name}", "--", group.name]
    try:
        shown = subprocess.run(command, capture_output=True, text=True, timeout=_QUERY_TIMEOUT, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    settings = dict(line.partition("=")[::2] for line in shown.stdout.splitlines())
    # For a unit that it does not know, systemctl shows default values.
    return settings.get(name, "") if settings.get("LoadState") == "loaded" else ""
