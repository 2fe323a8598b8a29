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
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from doubloon_rules.errors import BadInput
from doubloon_server import system
from doubloon_server.door import private_venue
from doubloon_server.log import LogEntry
from doubloon_server.plan import FaultNotice, Watcher
from doubloon_server.sitting import hold_sitting
from doubloon_tournaments.runner.news import Awaits, Decided, Done, Failed, Faulted, Job, News, Printed

PROGRESS_EVERY = 0.1
TIME_TO_FOLLOW = 3.0
"""Seconds, after a SIGTERM, for the runner to show that it is stopping too."""


class _Reporter(Watcher):
    def __init__(self, runner: BinaryIO) -> None:
        self.job = 0
        self._runner = runner
        self._lock = threading.Lock()
        self._decisions, self._reported_at = 0, 0.0

    def tell(self, news: News) -> None:
        data = pickle.dumps(news)
        # If the runner has gone, the end of the input says so.
        with self._lock, suppress(OSError):
            self._runner.write(data)
            self._runner.flush()

    def decided(self, decisions: int) -> None:
        self._decisions += decisions
        if time.monotonic() - self._reported_at > PROGRESS_EVERY:
            self.flush()

    def flush(self) -> None:
        self.tell(Decided(self.job, self._decisions))
        self._decisions, self._reported_at = 0, time.monotonic()

    def faulted(self, notice: FaultNotice) -> None:
        self.tell(Faulted(self.job, notice))

    def printed(self, chair: int, entry: LogEntry) -> None:
        self.tell(Printed(self.job, chair, entry))

    def awaits(self, chair: int, address: str, token: str) -> None:
        self.tell(Awaits(self.job, chair, address, token))


def _hold(job: Job, folder: Path, reporter: _Reporter, stop: threading.Event) -> News:
    reporter.job = job.id
    try:
        folder.mkdir(mode=0o700)
        with private_venue(folder, len(job.sitting.guests), job.listen) as venue:
            return Done(job.id, hold_sitting(job.sitting, venue, reporter, stop))
    except BadInput as error:
        return Failed(job.id, str(error), bad_input=True)
    except OSError as error:
        return Failed(job.id, str(error))
    except Exception:
        return Failed(job.id, traceback.format_exc())
    finally:
        system.kill_descendants()
        shutil.rmtree(folder, ignore_errors=True)
        reporter.flush()


def _listen(orders: BinaryIO, jobs: SimpleQueue[Job | None], stop: threading.Event) -> None:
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
    stop = threading.Event()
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
