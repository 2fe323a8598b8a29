"""What a runner and a worker send each other. Nothing here holds a local path or the league's secret."""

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
"""The Dask topic that carries progress, and the key of `WorkerInfo` in Dask's description of a worker."""


def versions() -> str:
    """Returns the versions that must be equal on a runner and its workers.

    Python's minor version is among them because a bot's requirements are resolved for just one.
    """
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"Doubloon {__version__}, Python {python} and Dask {version('distributed')}"


class WorkerInfo(TypedDict):
    """What a worker announces when it joins. It is plain data, so that any version can read it."""

    versions: str
    token: str
    """A Dask resource that only this worker has. A later worker may reuse its name and address."""
    protections: list[str]
    warning: str | None


@dataclass(frozen=True)
class RunSettings:
    """The settings of one run of a league."""

    run: str
    """A random id that tells this run from others."""
    setup: Setup
    limits: Limits
    sandbox: str
    """`auto`, `required` or `off`."""


@dataclass(frozen=True)
class FrozenBot:
    """Identifies a bot by its hash. A worker makes a program of it in its own bot store."""

    hash: str
    pins_hash: str
    """Two leagues may have resolved one bot's requirements differently."""
    params: Mapping[str, Any]


def hash_pins(lock: bytes) -> str:
    """Returns the hash of a bot's resolved requirements."""
    return hashlib.sha256(lock).hexdigest()


@dataclass(frozen=True)
class SittingRequest:
    """Asks a worker to run one sitting."""

    key: str
    """The key of its Dask task."""
    settings: RunSettings
    job: Job
    """The job, with its launchers removed."""
    bots: tuple[FrozenBot | None, ...]
    """One for each of the sitting's bots, or None for a bot that is not started."""


def with_launchers(job: Job, launchers: Iterable[Launcher | None]) -> Job:
    """Returns the job with other launchers, since a launcher works only on the machine that made it."""
    specs = zip(job.sitting.specs, launchers, strict=True)
    sitting = replace(job.sitting, specs=tuple(replace(spec, launcher=new) for spec, new in specs))
    return replace(job, sitting=sitting)
