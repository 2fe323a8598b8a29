"""A pool of worker processes on this machine."""

from __future__ import annotations

import os
import pickle
import shutil
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Self

from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_common.stop import StopToken
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch.forked_process import can_fork, python_with_fork_server
from doubloon_tournaments.launch.program import BOT_ENVIRONMENT, inherited_environment
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, WorkerEvent

STOP_TIMEOUT = 10.0
"""How many seconds a worker has to exit after it is asked to stop."""
MAX_JOBS = 1024


class _WorkerProcess:
    """The runner's handle on one process that runs worker.py. A thread forwards its events to a queue."""

    def __init__(self, events: SimpleQueue[WorkerEvent]) -> None:
        self.job: int | None = None
        self.alive = True
        self._folder = system.short_temp_folder() / f"doubloon-{os.urandom(8).hex()}"
        self._lock = threading.Lock()
        command = [*python_with_fork_server("doubloon_tournaments.runner.worker"), str(self._folder)]
        environment = {"GRPC_VERBOSITY": "NONE", **inherited_environment(), "GRPC_ENABLE_FORK_SUPPORT": "0"}
        if can_fork():
            environment |= BOT_ENVIRONMENT
        environment["DOUBLOON_TRANSPORT"] = os.environ.get("DOUBLOON_TRANSPORT", "")
        # A forked bot shows the worker's variables to other processes, and not its own.
        environment["DOUBLOON_THINKING"] = f"{self._folder}{os.sep}"
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, **system.new_process_group_options()
        )
        self._reader = threading.Thread(target=self._read_events, args=(events,), daemon=True)
        self._reader.start()

    def try_submit(self, job: Job) -> bool:
        """Sends the job to the worker. Returns False if the worker is busy or has ended."""
        assert self._process.stdin is not None
        with self._lock:
            if not self.alive or self.job is not None:
                return False
            self.job = job.id
        # If the worker has just died, the reader thread reports the job as failed.
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
        return True

    def stop(self) -> None:
        """Closes the worker's input, which tells it to end its sitting and exit."""
        assert self._process.stdin is not None
        with self._lock:
            self.alive = False
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        """Waits for the worker to exit, and kills it if that takes too long."""
        self._reader.join(STOP_TIMEOUT)
        if self._reader.is_alive():
            self._process.kill()
            self._reader.join()

    def _read_events(self, events: SimpleQueue[WorkerEvent]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                event = pickle.load(pipe)
                if isinstance(event, JobDone | JobFailed):
                    self.job = None
                events.put(event)
        exit_code = self._process.wait()
        if exit_code != 0:
            self._clean_up()
        with self._lock:
            self.alive = False
            if self.job is not None:
                events.put(JobFailed(self.job, f"A worker process ended. {system.describe_exit(exit_code)}"))

    def _clean_up(self) -> None:
        """Kills the bots that a dead worker left behind, and removes its folder.

        Its bots are recognized by that folder's path in their environment.
        """
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get("DOUBLOON_THINKING", "").startswith(f"{self._folder}{os.sep}"):
                    process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)


class LocalPool:
    """A Pool that starts workers on this machine as they are needed. Leaving its `with` block ends them."""

    def __init__(self, jobs: int | None, observer: RunObserver, stop_token: StopToken | None = None) -> None:
        """`jobs` is how many sittings run at once. The default is one for each core."""
        cores = system.core_count()
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise BadInput(f"The number of jobs must be from 1 to {MAX_JOBS}, not {jobs}.")
        if jobs is not None and jobs > cores:
            observer.warn(
                f"{jobs} jobs share {format_count(cores, 'core')}, so clocks are unfair: "
                "a bot can lose on time while it waits for the processor."
            )
        self.stop_token = stop_token or StopToken()
        self._jobs = jobs or cores
        self._events: SimpleQueue[WorkerEvent] = SimpleQueue()
        self._workers: list[_WorkerProcess] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for worker in self._workers:
            worker.wait()

    @property
    def capacity(self) -> int:
        return self._jobs

    def submit(self, job: Job) -> None:
        # Unless they are pinned, sittings that use every core keep waking threads on each other's cores.
        job = replace(
            job, pin_to_core=1 < self._jobs == system.core_count() and not job.sitting.start_together
        )
        if not any(worker.try_submit(job) for worker in self._workers):
            self._workers.append(_WorkerProcess(self._events))
            if not self._workers[-1].try_submit(job):
                self._events.put(JobFailed(job.id, "A worker process could not start."))

    def next_event(self, timeout: float) -> WorkerEvent | None:
        try:
            return self._events.get(timeout=timeout)
        except Empty:
            return None

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()
