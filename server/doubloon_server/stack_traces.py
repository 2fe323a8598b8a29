"""Reduces the stack traces that a crashing Python bot prints to the frames of its own code."""

import re

_THREAD_STACK = re.compile(
    r"^(?:Current thread|Thread) 0x[0-9a-f]+ .{0,40}\(most recent call first\):\n((?:  .*\n)*)\n?", re.M
)
_LIBRARY_FRAME = re.compile(
    r'[/\\](?:grpc[/\\]|doubloon[/\\](?:internal[/\\]|(?:\w+[/\\])?(?:_\w+|wire)\.py")'
    r'|(?:threading|launch/fork_server)\.py")|"<frozen |<no Python frame>'
)
_BOILERPLATE = re.compile(
    r"^(?:Extension modules: .*\n?|Current thread's C stack trace.*\n(?:  .*\n)*\n?"
    r"|Fatal Python error: Aborted\n\n)",
    re.M,
)


def keep_bot_frames(output: str) -> str:
    """Returns `output` without gRPC's threads and the SDK's frames, which would bury the bot's own lines."""
    if "(most recent call first)" not in output:
        return output
    return _BOILERPLATE.sub("", _THREAD_STACK.sub(_format_thread, output))


def _format_thread(thread: re.Match[str]) -> str:
    frames = "".join(line for line in thread[1].splitlines(keepends=True) if not _LIBRARY_FRAME.search(line))
    heading = "Its stack" if thread[0].startswith("Current") else "Another of its threads"
    return f"{heading} (most recent call first):\n{frames}" if frames else ""
