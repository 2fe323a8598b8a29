"""A process that holds one sitting after another. It is given keys, never the secret.

It takes jobs on its standard input. When that ends, however the runner died, it stops its bots and tidies up.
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
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, JobProgress, WorkerEvent

PROGRESS_EVERY = 0.1
TIME_TO_FOLLOW = 3.0
"""Seconds, after a SIGTERM, for the runner to show that it is stopping too."""


class _Reporter(RunObserver):
    def __init__(self, runner: BinaryIO) -> None:
        self.job = 0
        self._runner = runner
        self._lock = threading.Lock()
        self._decisions, self._reported_at = 0, 0.0

    def tell(self, news: WorkerEvent) -> None:
        data = pickle.dumps(news)
        # If the runner has gone, the end of the input says so.
        with self._lock, suppress(OSError):
            self._runner.write(data)
            self._runner.flush()

    def notify(self, event: ProgressEvent) -> None:
        if not isinstance(event, DecisionsMade):
            self.tell(JobProgress(self.job, event))
            return
        self._decisions += event.count
        if time.monotonic() - self._reported_at > PROGRESS_EVERY:
            self.flush()

    def flush(self) -> None:
        self.tell(JobProgress(self.job, DecisionsMade(self._decisions)))
        self._decisions, self._reported_at = 0, time.monotonic()


def _hold(job: Job, folder: Path, reporter: _Reporter, stop: StopToken) -> WorkerEvent:
    reporter.job = job.id
    try:
        folder.mkdir(mode=0o700)
        core = pinned_to_core(folder) if job.pin_to_core else nullcontext()
        with core, private_endpoint(folder, len(job.sitting.specs), job.listen) as endpoint:
            return JobDone(job.id, run_sitting(job.sitting, endpoint, reporter, stop))
    except BadInput as error:
        return JobFailed(job.id, str(error), bad_input=True)
    except OSError as error:
        return JobFailed(job.id, str(error))
    except Exception:
        return JobFailed(job.id, traceback.format_exc())
    finally:
        system.kill_descendants()
        shutil.rmtree(folder, ignore_errors=True)
        reporter.flush()


def _listen(orders: BinaryIO, jobs: SimpleQueue[Job | None], stop: StopToken) -> None:
    try:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(orders))
    finally:
        stop.set()
        jobs.put(None)


def main(folder: Path) -> None:
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    jobs: SimpleQueue[Job | None] = SimpleQueue()
    stop = StopToken()
    listener = threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), jobs, stop), daemon=True)
    listener.start()

    def terminate(*_: object) -> None:
        # A service manager signals every process at once, and bots that die of that are not at fault.
        stop.set()
        jobs.put(None)

    signal.signal(signal.SIGTERM, terminate)
    system.adopt_orphans()
    gc.freeze()
    # More objects than a wave of games holds, so garbage is looked for between sittings and not in them.
    gc.set_threshold(1_000_000)
    while (job := jobs.get()) is not None:
        news = _hold(job, folder, reporter, stop)
        if stop.is_set():
            listener.join(TIME_TO_FOLLOW)
            if listener.is_alive():
                # The signal was for this process alone. Dying of it has the sitting held again.
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                signal.raise_signal(signal.SIGTERM)
        reporter.tell(news)
        gc.collect()
    # Nothing is left to flush, and the interpreter's own exit takes longer than a game.
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
