"""What a pool of workers is asked, and what it tells. Everything here crosses between processes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from doubloon_common.stop import StopToken
from doubloon_server.progress import ProgressEvent
from doubloon_server.sitting_spec import Sitting, SittingReport


@dataclass(frozen=True)
class Job:
    id: int
    sitting: Sitting
    listen: str | None = None
    """Where remote bots come in, as HOST:PORT."""
    pin_to_core: bool = False
    """Whether the worker and its bots keep to one core while they run this job."""


@dataclass(frozen=True)
class JobProgress:
    """An event from a job's sitting, on its way to the run's observer."""

    job: int
    event: ProgressEvent


@dataclass(frozen=True)
class JobDone:
    job: int
    report: SittingReport
    worker: str | None = None
    """A cluster worker's name."""
    protections: tuple[str, ...] | None = None
    """Those that were in force on that worker."""


@dataclass(frozen=True)
class JobFailed:
    """The referee or the machine did, and no bot."""

    job: int
    message: str
    bad_input: bool = False


WorkerEvent = JobProgress | JobDone | JobFailed


class Pool(Protocol):
    """Runs sittings, on this machine or on a cluster."""

    stop_token: StopToken
    """Setting it stops the run that is using this pool."""

    @property
    def capacity(self) -> int:
        """How many sittings it can hold side by side just now: at least one."""

    def submit(self, job: Job) -> None:
        """The job's last news is one Done or one Failed."""

    def next_event(self, timeout: float) -> WorkerEvent | None: ...

    def stop(self) -> None:
        """Have every sitting end promptly, with the games that it has finished."""
