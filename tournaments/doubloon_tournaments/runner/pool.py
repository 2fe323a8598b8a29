"""Worker processes on this machine."""

from __future__ import annotations

import os
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Self

from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_common.stop import StopToken
from doubloon_server.progress import RunObserver
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, WorkerEvent

TIME_TO_STOP = 10.0
MOST_JOBS = 1024


class _Worker:
    def __init__(self, news: SimpleQueue[WorkerEvent]) -> None:
        self.job: int | None = None
        self.alive = True
        self._folder = system.socket_home() / f"doubloon-{os.urandom(8).hex()}"
        self._lock = threading.Lock()
        # -P, or a bot's file in the current folder could stand in for a module.
        command = [sys.executable, "-P", "-m", "doubloon_tournaments.runner.worker", str(self._folder)]
        environment = {"GRPC_VERBOSITY": "NONE", **os.environ, "GRPC_ENABLE_FORK_SUPPORT": "0"}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, **system.apart())
        self._reader = threading.Thread(target=self._read, args=(news,), daemon=True)
        self._reader.start()

    def give(self, job: Job) -> bool:
        assert self._process.stdin is not None
        with self._lock:
            if not self.alive or self.job is not None:
                return False
            self.job = job.id
        # If it has just died, the reader fails the job.
        with suppress(OSError):
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
        return True

    def dismiss(self) -> None:
        assert self._process.stdin is not None
        with self._lock:
            self.alive = False
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        self._reader.join(TIME_TO_STOP)
        if self._reader.is_alive():
            self._process.kill()
            self._reader.join()

    def _read(self, news: SimpleQueue[WorkerEvent]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                item = pickle.load(pipe)
                if isinstance(item, JobDone | JobFailed):
                    self.job = None
                news.put(item)
        code = self._process.wait()
        if code != 0:
            self._clear_up()
        with self._lock:
            self.alive = False
            if self.job is not None:
                news.put(JobFailed(self.job, f"A worker process ended. {system.describe_exit(code)}"))

    def _clear_up(self) -> None:
        """A killed worker could not stop its bots. They are known by its folder, in their environment."""
        import psutil

        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get("DOUBLOON_THINKING", "").startswith(f"{self._folder}{os.sep}"):
                    process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)


class LocalPool:
    def __init__(self, jobs: int | None, observer: RunObserver, stop_token: StopToken | None = None) -> None:
        """Without `jobs`, one for each core."""
        cores = system.cores()
        if jobs is not None and not 1 <= jobs <= MOST_JOBS:
            raise BadInput(f"The number of jobs must be from 1 to {MOST_JOBS}, not {jobs}.")
        if jobs is not None and jobs > cores:
            observer.warn(
                f"{jobs} jobs share {cores} core{'s' * (cores > 1)}, so clocks are unfair: "
                "a bot can lose on time while it waits for the processor."
            )
        self.stop_token = stop_token or StopToken()
        self._jobs = jobs or cores
        self._news: SimpleQueue[WorkerEvent] = SimpleQueue()
        self._workers: list[_Worker] = []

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
        # Sittings that fill the machine would keep waking their threads on each other's cores.
        job = replace(job, pin_to_core=1 < self._jobs == system.cores() and not job.sitting.side_by_side)
        if not any(worker.give(job) for worker in self._workers):
            self._workers.append(_Worker(self._news))
            if not self._workers[-1].give(job):
                self._news.put(JobFailed(job.id, "A worker process could not start."))

    def next_event(self, timeout: float) -> WorkerEvent | None:
        try:
            return self._news.get(timeout=timeout)
        except Empty:
            return None

    def stop(self) -> None:
        for worker in self._workers:
            worker.dismiss()
