"""Runs a command in its own process, and measures its time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from doubloon_common.system import peak_memory

DOUBLOON = str(Path(sys.executable).with_name("doubloon"))
MB = 1024**2


@dataclass(frozen=True)
class Measurement:
    """The wall-clock time, standard output and memory of one run of a command."""

    seconds: float
    output: str
    memory: int
    """The sum of the peak memory of the command and its workers, in bytes. Bots are not counted."""

    @property
    def json(self) -> Any:
        """The command's output, parsed as JSON."""
        return json.loads(self.output)

    @property
    def decisions_per_second(self) -> float:
        """The speed of a match or league that was run with `--json`."""
        return float(self.json["decisions"] / self.seconds)


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """Restricts this process, and any that it starts inside the block, to this many cores."""
    if sys.platform != "linux":
        sys.exit("This benchmark needs Linux.")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def measure(
    *arguments: object, watch_memory: bool = False, program: Sequence[str] = (DOUBLOON,)
) -> Measurement:
    """Runs `program` with the arguments in a temporary folder. Exits with its error output if it fails."""
    peaks: dict[int, int] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        started = time.perf_counter()
        process = subprocess.Popen([*program, *map(str, arguments)], cwd=folder, stdout=out, stderr=err)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                for pid in process.pid, *(child.pid for child in psutil.Process(process.pid).children()):
                    peaks[pid] = max(peaks.get(pid, 0), peak_memory(pid))
            time.sleep(0.02)
        status = process.wait()
        seconds = time.perf_counter() - started
        out.seek(0)
        err.seek(0)
        if status != 0:
            sys.exit(f"{arguments} exited with {status}:\n{err.read().decode()}")
        return Measurement(seconds, out.read().decode(), sum(peaks.values()))
