"""What a pool of workers is asked, and what it tells. Everything here crosses between processes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from doubloon_server.log import LogEntry
from doubloon_server.plan import FaultNotice, Sitting, SittingReport


@dataclass(frozen=True)
class Job:
    id: int
    sitting: Sitting
    listen: str | None = None
    """Where remote bots come in, as HOST:PORT."""


@dataclass(frozen=True)
class Decided:
    job: int
    decisions: int


@dataclass(frozen=True)
class Faulted:
    job: int
    notice: FaultNotice


@dataclass(frozen=True)
class Printed:
    job: int
    chair: int
    entry: LogEntry


@dataclass(frozen=True)
class Awaits:
    job: int
    chair: int
    address: str
    token: str


@dataclass(frozen=True)
class Done:
    job: int
    report: SittingReport
    worker: str | None = None
    """A cluster worker's name."""
    protections: tuple[str, ...] | None = None
    """Those that were in force on that worker."""


@dataclass(frozen=True)
class Failed:
    """The referee or the machine did, and no bot."""

    job: int
    message: str
    bad_input: bool = False


News = Decided | Faulted | Printed | Awaits | Done | Failed


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many sittings it can hold side by side just now: at least one."""

    def submit(self, job: Job) -> None:
        """The job's last news is one Done or one Failed."""

    def hear(self, timeout: float) -> News | None: ...

    def stop(self) -> None:
        """Have every sitting end promptly, with the games that it has finished."""
