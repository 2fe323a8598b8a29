"""The jobs that a pool of workers takes, and the events that it reports. Both must be picklable."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from doubloon_common.stop import StopToken
from doubloon_server.progress import ProgressEvent
from doubloon_server.sitting_spec import Sitting, SittingReport


@dataclass(frozen=True)
class Job:
    """A request to run one sitting."""

    id: int
    sitting: Sitting
    listen: str | None = None
    """The HOST:PORT that remote bots connect to."""
    pin_to_core: bool = False
    """Whether the worker and its bots are pinned to one core while they run this job."""


@dataclass(frozen=True)
class JobProgress:
    """An event from a job's sitting, on its way to the run's observer."""

    job: int
    event: ProgressEvent


@dataclass(frozen=True)
class JobDone:
    """The job's sitting has ended, and `report` holds the games that it finished."""

    job: int
    report: SittingReport
    worker: str | None = None
    """The name of the cluster worker that ran the job, or None for this machine."""
    protections: tuple[str, ...] | None = None
    """The sandbox protections that were in force on that cluster worker."""


@dataclass(frozen=True)
class JobFailed:
    """The sitting failed because of the referee or the machine, so no bot is blamed."""

    job: int
    message: str
    bad_input: bool = False
    """Whether the user's input was the cause, in which case a retry would not help."""


WorkerEvent = JobProgress | JobDone | JobFailed


class Pool(Protocol):
    """Runs sittings, on this machine or on a cluster."""

    stop_token: StopToken
    """Setting it stops the run that is using this pool."""

    @property
    def capacity(self) -> int:
        """How many sittings the pool can run at once right now. This is at least 1."""

    def submit(self, job: Job) -> None:
        """Starts a job. Its last event is exactly one JobDone or JobFailed."""

    def next_event(self, timeout: float) -> WorkerEvent | None:
        """Returns the next event from any job, or None if there is none within `timeout` seconds."""

    def stop(self) -> None:
        """Asks every sitting to end promptly and to report the games that it has finished."""
