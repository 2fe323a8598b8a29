"""A small process that ends a sandbox or a build, and removes its sockets and cgroups, if we are killed."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# The second read returns when our end of the pipe closes, which only our death does.
_SCRIPT = """
read -r leader && { read -r _; kill -s KILL -- "-$leader"; }
sitting=$1
shift
if [ -n "$sitting" ]; then
    find "$sitting" -maxdepth 1 '(' -type s -o -name 'thinking-*' ')' -delete
    rmdir "$sitting"
fi
for group; do
    tries=0
    while [ -d "$group" ] && ! rmdir "$group" && [ $((tries += 1)) -lt 200 ]; do sleep 0.05; done
done
"""


@contextmanager
def reaper(sitting: Path | None, groups: Sequence[Path]) -> Iterator[Callable[[int], object]]:
    """`sitting` is the folder of its sockets. Yields a way to tell it the process group."""
    if sys.platform == "win32":
        yield lambda _: None
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "doubloon-undertaker", sitting or "", *groups],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        bufsize=0,
        start_new_session=True,
    ) as process:
        pipe = process.stdin
        assert pipe is not None
        try:
            yield lambda leader: pipe.write(b"%d\n" % leader)
        finally:
            process.kill()
