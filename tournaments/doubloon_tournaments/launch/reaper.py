"""A small helper process that cleans up after a sandbox or a build if this process is killed."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# The second `read` returns when our end of the pipe closes, which happens only if this process dies.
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
def reaper(socket_folder: Path | None, cgroups: Sequence[Path]) -> Iterator[Callable[[int], object]]:
    """Runs a reaper for the duration of the block, and yields a function that gives it a process group's id.

    If this process dies inside the block, the reaper kills that process group and removes `socket_folder` and
    `cgroups`. There is no reaper on Windows.
    """
    if sys.platform == "win32":
        yield lambda _: None
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "doubloon-reaper", socket_folder or "", *cgroups],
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
