"""Cuts the stacks that a dying Python bot prints down to the lines of its own code."""

from __future__ import annotations

import re

_THREAD = re.compile(
    r"^(?:Current thread|Thread) 0x[0-9a-f]+ .{0,40}\(most recent call first\):\n((?:  .*\n)*)\n?", re.M
)
_NOT_ITS_OWN = re.compile(
    r'[/\\](?:grpc[/\\]|doubloon[/\\](?:internal[/\\]|(?:\w+[/\\])?(?:_\w+|wire)\.py")'
    r'|threading\.py")|"<frozen |<no Python frame>'
)
_PADDING = re.compile(
    r"^(?:Extension modules: .*\n?|Current thread's C stack trace.*\n(?:  .*\n)*\n?"
    r"|Fatal Python error: Aborted\n\n)",
    re.M,
)


def own_frames_only(output: str) -> str:
    """The threads of gRPC and the frames of the SDK would push the bot's own line out of sight."""
    if "(most recent call first)" not in output:
        return output
    return _PADDING.sub("", _THREAD.sub(_own_part, output))


def _own_part(thread: re.Match[str]) -> str:
    frames = "".join(line for line in thread[1].splitlines(keepends=True) if not _NOT_ITS_OWN.search(line))
    whose = "Its stack" if thread[0].startswith("Current") else "Another of its threads"
    return f"{whose} (most recent call first):\n{frames}" if frames else ""
