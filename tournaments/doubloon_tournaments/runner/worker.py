"""The worker process, which runs one sitting after another. It is given deal keys, but never the secret.

It reads pickled jobs from its standard input, and writes pickled events to its standard output. When the
input ends, as it does however the runner exits, the worker stops its bots and removes its folder.
"""

from __future__ import annotations

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import traceback
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_common.stop import StopToken
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import DecisionsMade, ProgressEvent, RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_tournaments.launch.cores import pinned_to_core
from doubloon_tournaments.launch.forked_process import server_pids, stop_server
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, JobProgress, WorkerEvent

PROGRESS_INTERVAL = 0.1
MEMORY_SHARE = 0.5
"""The share of the machine's memory that live bots may use in all, when every core runs a sitting."""
RUNNER_STOP_TIMEOUT = 3.0
"""How many seconds the worker waits, after a SIGTERM, to see whether the runner is stopping too."""


class _Reporter(RunObserver):
    """Sends a sitting's events to the runner. Decision counts are added up and sent at intervals."""

    def __init__(self, runner: BinaryIO) -> None:
        self.job = 0
        self._runner = runner
        self._lock = threading.Lock()
        self._decisions, self._reported_at = 0, 0.0

    def send(self, event: WorkerEvent) -> None:
        """Writes one event to the runner. Any thread may call this."""
        data = pickle.dumps(event)
        # A failed write means that the runner has exited, which the end of the input also shows.
        with self._lock, suppress(OSError):
            self._runner.write(data)
            self._runner.flush()

    def notify(self, event: ProgressEvent) -> None:
        if not isinstance(event, DecisionsMade):
            self.send(JobProgress(self.job, event))
            return
        self._decisions += event.count
        if time.monotonic() - self._reported_at > PROGRESS_INTERVAL:
            self.flush()

    def flush(self) -> None:
        """Sends the count of decisions that have not been reported yet."""
        self.send(JobProgress(self.job, DecisionsMade(self._decisions)))
        self._decisions, self._reported_at = 0, time.monotonic()


def _run_job(job: Job, folder: Path, reporter: _Reporter, stop: StopToken) -> WorkerEvent:
    reporter.job = job.id
    try:
        folder.mkdir(mode=0o700)
        core = pinned_to_core(folder) if job.pin_to_core else nullcontext()
        sitting = job.sitting
        if len(sitting.specs) > sitting.setup.seats:
            share = MEMORY_SHARE * system.memory_size() / system.core_count()
            sitting = replace(sitting, max_memory=sitting.max_memory or int(share))
        with core, private_endpoint(folder, len(sitting.specs), job.listen) as endpoint:
            return JobDone(job.id, run_sitting(sitting, endpoint, reporter, stop))
    except BadInput as error:
        return JobFailed(job.id, str(error), bad_input=True)
    except OSError as error:
        return JobFailed(job.id, str(error))
    except Exception:
        return JobFailed(job.id, traceback.format_exc())
    finally:
        system.kill_descendants(keep=server_pids())
        shutil.rmtree(folder, ignore_errors=True)
        reporter.flush()


def _read_jobs(pipe: BinaryIO, jobs: SimpleQueue[Job | None], stop: StopToken) -> None:
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(pipe))
    finally:
        stop.set()
        jobs.put(None)


def main(folder: Path) -> None:
    """Runs jobs until the input ends. Each sitting creates `folder` for its sockets, and removes it."""
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    stop = StopToken()
    reader = threading.Thread(target=_read_jobs, args=(os.fdopen(os.dup(0), "rb"), jobs, stop), daemon=True)
    reader.start()

    def terminate(*_: object) -> None:
        # A service manager signals every process at once, and bots that it kills must not be blamed.
        stop.set()
        jobs.put(None)

    signal.signal(signal.SIGTERM, terminate)
    if not system.adopt_orphans():
        # A forked bot would become another process's child, and its exit could not be seen.
        stop_server()
    system.raise_open_file_limit()
    gc.freeze()
    # A wave holds fewer objects than this, so garbage is collected between sittings and not during them.
    gc.set_threshold(1_000_000)
    while (job := jobs.get()) is not None:
        event = _run_job(job, folder, reporter, stop)
        if stop.is_set():
            reader.join(RUNNER_STOP_TIMEOUT)
            if reader.is_alive():
                # Only this process was signalled. If it dies of the signal, the runner retries the sitting.
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                signal.raise_signal(signal.SIGTERM)
        reporter.send(event)
        gc.collect()
    # In a container whose first process waits for no orphans, each server would stay behind as a zombie.
    stop_server()
    # Nothing is left to flush, and a normal exit of the interpreter takes longer than a game.
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
