"""The `doubloon cluster` commands, and the flags that run a league on a cluster."""

from __future__ import annotations

import signal
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.groups import new_app, register
from doubloon_tournaments.cli.terminal import print_json, print_text, shell_command
from doubloon_tournaments.cluster import DEFAULT_WAIT_SECONDS, find_cluster, require_extra

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.folder import ClusterFolder
    from doubloon_tournaments.cluster.pool import Cluster

Folder = Annotated[Path, Argument(metavar="DIR", help="The cluster's folder, or a copy of it.")]
OnCluster = Annotated[
    Path | None, Option("--cluster", metavar="DIR", help="Play on the workers of this cluster.")
]
Wait = Annotated[
    str | None,
    Option(
        "--cluster-wait",
        metavar="TIME",
        help=f"How long to wait for the scheduler, or for any worker. [default: {DEFAULT_WAIT_SECONDS:g}s]",
    ),
]


def chosen_cluster(folder: Path | None, wait: str | None) -> Cluster | None:
    """Returns the cluster that `--cluster` and `--cluster-wait` describe, or None to play on this machine."""
    from doubloon_tournaments.config.limits import read_duration

    if folder is None:
        if wait is not None:
            raise BadInput("--cluster-wait needs --cluster DIR.")
        return None
    return find_cluster(folder, None if wait is None else read_duration("--cluster-wait", wait, minimum=0))


def cluster_flags(folder: Path | None) -> tuple[object, ...]:
    """Returns the flags that a printed command needs in order to resume on the same cluster."""
    return () if folder is None else ("--cluster", folder)


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    listen: Annotated[
        str, Option(metavar="HOST:PORT", help="The scheduler's address, as the other machines reach it.")
    ],
    as_json: options.Json = False,
) -> None:
    """Create a cluster's folder, with its certificates."""
    require_extra()
    from doubloon_tournaments.cluster.folder import create_cluster

    address = create_cluster(folder, listen).scheduler
    if as_json:
        print_json({"folder": str(folder), "scheduler": str(address)})
        return
    print_text(f"Copy {folder} to each machine, privately: whoever has it can run code on them all.")
    print_text(f"On {address.host}:\n  {shell_command('doubloon', 'cluster', 'scheduler', folder)}")
    print_text(f"On each worker machine:\n  {shell_command('doubloon', 'cluster', 'worker', folder)}")
    print_text(f"To run a league:\n  {shell_command('doubloon', 'league', 'FILE', '--cluster', folder)}")


def scheduler(folder: Folder) -> None:
    """Run the scheduler, which passes a league's games to the workers."""
    cluster = _read_cluster(folder)
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cluster.scheduler import run_scheduler

    _serve(run_scheduler(cluster, TerminalObserver()))


def worker(
    folder: Folder,
    jobs: options.Jobs = None,
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="A name to store with its games. [default: HOST-PID]"),
    ] = None,
    listen: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="Its address. [default: a free port on the scheduler's network]"),
    ] = None,
    bot_store: Annotated[
        Path | None,
        Option("--shelf", metavar="FOLDER", help="Where bots are stored and built. [default: DIR/bots]"),
    ] = None,
) -> None:
    """Run a worker, which plays the cluster's games on this machine."""
    cluster = _read_cluster(folder)
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cluster.worker import ClusterWorker

    observer = TerminalObserver()
    _serve(ClusterWorker(cluster, observer, name=name, jobs=jobs, listen=listen, bot_store=bot_store).run())


def _read_cluster(folder: Path) -> ClusterFolder:
    require_extra()
    from doubloon_tournaments.cluster.folder import read_cluster

    return read_cluster(folder)


def _serve(service: Coroutine[None, None, None]) -> None:
    """Runs a service until SIGTERM. That is the normal way to stop one, so the exit status is 0."""
    import asyncio

    async def until_terminated() -> None:
        task, loop = asyncio.create_task(service), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        try:
            await task
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

    with suppress(asyncio.CancelledError):
        asyncio.run(until_terminated())


_INIT = "cluster init my-cluster --listen 10.0.0.5:8786"
app = new_app("Run leagues on many machines.", _INIT)
register(app, init, _INIT)
register(app, scheduler, "cluster scheduler my-cluster")
register(app, worker, "cluster worker my-cluster", "cluster worker my-cluster --jobs 30 --name attic")
