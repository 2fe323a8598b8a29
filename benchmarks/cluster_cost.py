"""Measures what a sitting costs a cluster's runner and scheduler, and so how many cores they can keep busy.

python benchmarks/cluster_cost.py [PASSES]

A scheduler and two workers run on loopback, and this process is the runner. Every cost is processor time from
the start of play to the last stored game, so a busy machine does not count as a slow runner.
"""

import platform
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

from doubloon_common.system import core_count
from doubloon_server.progress import GamesStored, ProgressEvent, RunObserver, RunStarted
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.cluster.folder import create_cluster
from doubloon_tournaments.cluster.pool import Cluster
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.league.run import start_or_resume_league
from doubloon_tournaments.runner.pool import LocalPool

WORKERS, JOBS = 2, 4
SLOW_BOT = """
import time
from doubloon import run, skull_king

class Slow(skull_king.Bot):
    def bid(self, view):
        return 0

    def play(self, view):
        time.sleep(0.05)
        return view.legal_cards[0]

run(Slow)
"""


@dataclass(frozen=True)
class Workload:
    """A league to measure, in which four copies of one bot play."""

    name: str
    bot: str
    games: int
    limits: str = ""
    sleep_per_game: float = 0
    """The seconds that the bots sleep in a game. They count as play, since real bots would use the core."""


WORKLOADS = (
    Workload("50 ms for each card", "slow.py", 24, sleep_per_game=4 * 55 * 0.05),
    Workload("Instant", "random", 2048),
    Workload("Instant, with `games_per_sitting = 1`", "random", 16, "games_per_sitting = 1"),
)
COLUMNS = {
    "games": ("Games", ""),
    "play": ("Play", " s"),
    "runner": ("Runner", " ms"),
    "scheduler": ("Scheduler", " ms"),
    "worker": ("Worker's own process", " ms"),
    "cores fed": ("Cores fed", ""),
}


def _cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def _descendant_cpu_seconds(process: psutil.Process) -> float:
    seconds = sum(process.cpu_times()[2:4])
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:4])
    return float(seconds)


class Meter(RunObserver):
    """Measures each process's processor time during a run, and leaves the averages in `per_sitting`."""

    def __init__(
        self, workload: Workload, scheduler: psutil.Process, workers: Sequence[psutil.Process]
    ) -> None:
        self._workload, self._scheduler, self._workers = workload, scheduler, workers
        self._sittings = self._games = self._planned = 0
        self._before: dict[str, float] = {}
        self.per_sitting: dict[str, float] = {}

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, RunStarted):
            self._planned, self._before = event.planned, self._read()
        elif isinstance(event, GamesStored):
            self._count(event.games)

    def _count(self, games: Sequence[PlayedGame]) -> None:
        self._sittings += 1
        self._games += len(games)
        if any(game.record.faults for game in games):
            sys.exit("A bot faulted, so the figures would mean nothing.")
        if self._games == self._planned:
            spent = {name: now - self._before[name] for name, now in self._read().items()}
            spent["play"] += self._games * self._workload.sleep_per_game
            totals = {"games": self._games, **spent}
            self.per_sitting = {name: total / self._sittings for name, total in totals.items()}
            self.per_sitting["cores fed"] = spent["play"] / max(spent["runner"], spent["scheduler"])

    def _read(self) -> dict[str, float]:
        return {
            "runner": time.process_time(),
            "scheduler": _cpu_seconds(self._scheduler),
            "worker": sum(map(_cpu_seconds, self._workers)),
            "play": sum(map(_descendant_cpu_seconds, self._workers)),
        }


@contextmanager
def _cluster_process(ready_text: str, *arguments: object) -> Iterator[psutil.Process]:
    """Runs a `doubloon cluster` command, and yields its process once it has printed `ready_text`."""
    command = [sys.executable, "-m", "doubloon_tournaments", "cluster", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any(ready_text in line for line in process.stderr or ()):
                sys.exit(f"{arguments} did not start.")
            yield psutil.Process(process.pid)
        finally:
            process.terminate()


def _play(workload: Workload, scratch: Path, cluster: Cluster, meter: Meter) -> dict[str, float]:
    bots = "".join(f'{name} = "{workload.bot}"\n' for name in "abcd")
    file = scratch / "league.toml"
    file.write_text(
        f'game = "skull-king"\ngames_per_bot = {workload.games}\nseed = 1\nsandbox = "off"\n'
        f'[limits]\ntime_bank = "5m"\nstartup_time = "5m"\n{workload.limits}\n[bots]\n{bots}'
    )
    with LocalPool(1, meter) as pool:
        start_or_resume_league(
            read_league_file(file), Path(tempfile.mkdtemp(dir=scratch)), pool, meter, cluster
        )
    return meter.per_sitting


def _report(figures: dict[Workload, list[dict[str, float]]], passes: int) -> None:
    print(f"For each sitting of four-seat Skull King: the median of {passes} passes, and their range.")
    print(f"{WORKERS} workers of {JOBS} jobs on loopback, with no sandbox, on {core_count()} cores.")
    software = f"Python {platform.python_version()}, Dask {version('distributed')}"
    print(f"{software}. The load average is now {psutil.getloadavg()[0]:.1f}.\n")
    print(f"| Bots | {' | '.join(heading for heading, _ in COLUMNS.values())} |")
    print("|---|" + "--:|" * len(COLUMNS))
    for workload, runs in figures.items():
        cells = [workload.name]
        for name, (_, unit) in COLUMNS.items():
            values = [run[name] * (1000 if unit == " ms" else 1) for run in runs]
            digits = int(unit == " s")
            low, middle, high = (f"{pick(values):,.{digits}f}" for pick in (min, statistics.median, max))
            cells.append(f"{middle}{unit}" + (f" ({low} to {high})" if low != high else ""))
        print(f"| {' | '.join(cells)} |")


def main(passes: int = 2) -> None:
    """Takes the measurements and prints them."""
    figures: dict[Workload, list[dict[str, float]]] = {workload: [] for workload in WORKLOADS}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (scratch / "slow.py").write_text(SLOW_BOT)
        with socket.create_server(("127.0.0.1", 0)) as free_port:
            folder = create_cluster(scratch / "cluster", f"127.0.0.1:{free_port.getsockname()[1]}")
        scheduler = stack.enter_context(_cluster_process("listens", "scheduler", folder.path))
        workers = [
            stack.enter_context(_cluster_process("has joined", "worker", folder.path, "--jobs", JOBS))
            for _ in range(WORKERS)
        ]
        for _ in range(passes):
            for workload in WORKLOADS:
                figures[workload].append(
                    _play(workload, scratch, Cluster(folder, 60), Meter(workload, scheduler, workers))
                )
    _report(figures, passes)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
