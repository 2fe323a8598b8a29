"""Runs a command as a whole process, and measures it."""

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
class Measured:
    seconds: float
    output: str
    memory: int
    """The peaks of the command and of its workers, added up. Bots are left out."""

    @property
    def json(self) -> Any:
        return json.loads(self.output)

    @property
    def decisions_per_second(self) -> float:
        return float(self.json["decisions"] / self.seconds)


@contextmanager
def pinned(cores: int) -> Iterator[None]:
    """To this many cores, with all that is started meanwhile."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def measure(*words: object, watch_memory: bool = False, program: Sequence[str] = (DOUBLOON,)) -> Measured:
    peaks: dict[int, int] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        began = time.perf_counter()
        process = subprocess.Popen([*program, *map(str, words)], cwd=folder, stdout=out, stderr=err)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                for pid in process.pid, *(child.pid for child in psutil.Process(process.pid).children()):
                    peaks[pid] = max(peaks.get(pid, 0), peak_memory(pid))
            time.sleep(0.02)
        status = process.wait()
        seconds = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        if status != 0:
            sys.exit(f"{words} exited with {status}:\n{err.read().decode()}")
        return Measured(seconds, out.read().decode(), sum(peaks.values()))
