"""Generates the small files in /etc and /sys that ordinary libraries expect of a Linux system.

The host's own are not mounted, since they name the organizer's users and machines.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

_HOSTNAME = "doubloon"
_USER = "bot"
_HOME = "/tmp"
ENVIRONMENT = {"HOME": _HOME, "USER": _USER, "LOGNAME": _USER, "LANG": "C.UTF-8"}
_FOLDERS = ("/etc", "/var", "/sys", "/sys/devices", "/sys/devices/system", "/sys/devices/system/cpu")
_LINKS = {
    "/etc/localtime": "/usr/share/zoneinfo/UTC",
    "/etc/os-release": "/usr/lib/os-release",
    "/var/tmp": "/tmp",
}
# These say nothing that /proc/cpuinfo does not. PyTorch and ONNX Runtime count the processors by them.
_PROCESSOR_FILES = ("kernel_max", "online", "possible", "present")


def bubblewrap_options(user: int | None, pass_file: Callable[[bytes], int]) -> list[str]:
    """Returns the options that create the files for a bot that runs as `user`, or else as this user.

    `pass_file` returns a descriptor from which bubblewrap can read the given data.
    """
    user_id, group_id = (os.getuid(), os.getgid()) if user is None else (user, user)
    files = {
        "/etc/passwd": f"{_USER}:x:{user_id}:{group_id}::{_HOME}:/bin/sh\n",
        "/etc/group": f"{_USER}:x:{group_id}:\n",
        "/etc/hosts": f"127.0.0.1 localhost {_HOSTNAME}\n::1 localhost\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
        **_processor_files(),
    }
    options = ["--hostname", _HOSTNAME]
    options += [option for folder in _FOLDERS for option in ("--dir", folder)]
    for path, text in files.items():
        options += ["--file", str(pass_file(text.encode())), path]
    for path, target in _LINKS.items():
        options += ["--symlink", target, path]
    return options


@cache
def _processor_files() -> dict[str, str]:
    files = {}
    for name in _PROCESSOR_FILES:
        with suppress(OSError):
            file = Path("/sys/devices/system/cpu", name)
            files[str(file)] = file.read_text(encoding="ascii")
    return files
