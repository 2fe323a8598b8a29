"""What a runner and a worker tell each other. Nothing here holds a path of either, or the secret."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, TypedDict

from doubloon import __version__
from doubloon_rules.registry import Setup
from doubloon_server.launcher import Launcher
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.runner.jobs import Job

TOPIC = "doubloon"
"""The name of Dask's events that carry news, and of a worker's badge among the things Dask knows of it."""


def versions() -> str:
    """What must be alike on a runner and its workers. A bot's lock is resolved for one minor Python."""
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Doubloon {__version__}, Python {python} and Dask {version('distributed')}"


class WorkerInfo(TypedDict):
    """What a worker shows when it joins. It is plain data, so that any version can read it."""

    versions: str
    token: str
    """A Dask resource that only this worker has. A successor can have its name and address, but not this."""
    protections: list[str]
    warning: str | None


@dataclass(frozen=True)
class RunSettings:
    """Those of one run of a league."""

    run: str
    """A random word."""
    setup: Setup
    limits: Limits
    sandbox: str
    """`auto`, `required` or `off`."""


@dataclass(frozen=True)
class FrozenBot:
    """A bot named by hash, which a worker turns into a program on its own shelf."""

    hash: str
    lock_hash: str
    """Two leagues may have resolved one bot's requirements differently."""
    params: Mapping[str, Any]


def hash_lock(lock: bytes) -> str:
    return hashlib.sha256(lock).hexdigest()


@dataclass(frozen=True)
class SittingRequest:
    key: str
    """Its Dask task's."""
    settings: RunSettings
    job: Job
    """With no launchers."""
    bots: tuple[FrozenBot | None, ...]
    """By chair. None where nobody is started."""


def with_launchers(job: Job, launchers: Iterable[Launcher | None]) -> Job:
    """A launcher is of use only on the machine that made it."""
    specs = zip(job.sitting.specs, launchers, strict=True)
    sitting = replace(job.sitting, specs=tuple(replace(spec, launcher=new) for spec, new in specs))
    return replace(job, sitting=sitting)
