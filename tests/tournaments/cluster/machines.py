"""A real scheduler and real workers on loopback, each with a folder of its own, as if on separate disks."""

import shutil
import socket
import subprocess

from doubloon_tournaments.cluster.folder import create_cluster
from tests.commands import TIMEOUT, start_doubloon, wait_until


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Command:
    """A command that runs in the background, with all that it prints in a file."""

    def __init__(self, log, *words, cwd, env=None):
        self._log = log
        with log.open("w") as file:
            self.process = start_doubloon(*words, cwd=cwd, env=env, stdout=file, stderr=subprocess.STDOUT)

    @property
    def output(self):
        return self._log.read_text()

    def wait_for_output(self, words, times=1):
        wait_until(lambda: self.output.count(words) >= times or self.process.poll() is not None)
        assert self.output.count(words) >= times, self.output

    def ends_with(self, status):
        assert self.process.wait(TIMEOUT) == status, self.output
        assert not any(connection.startswith("Traceback") for connection in self.output.splitlines()), (
            self.output
        )

    def kill(self):
        self.process.kill()
        self.process.wait()


class Machines:
    def __init__(self, home):
        self.home = home
        self.cluster = create_cluster(home / "cluster", free_address())
        self.scheduler = None
        self.workers = {}
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for command in self._started:
            command.kill()

    def start(self, *words, cwd=None, env=None):
        log = self.home / f"{len(self._started)}.log"
        self._started.append(Command(log, *words, cwd=cwd or self.home, env=env))
        return self._started[-1]

    def start_scheduler(self):
        self.scheduler = self.start("cluster", "scheduler", self.cluster.path)
        self.scheduler.wait_for_output("listens on")

    def start_worker(self, name, **env):
        """Unsandboxed bots can tell where they are by the variable WORKER."""
        copy = self.home / name
        if not copy.exists():
            shutil.copytree(self.cluster.path, copy)
        words = "cluster", "worker", copy, "--jobs", 1, "--name", name
        self.workers[name] = self.start(*words, env={"WORKER": name, **env})
        return self.workers[name]

    def run_only(self, *names):
        """Runs a scheduler and just these workers, whatever an earlier test left."""
        if self.scheduler is None or self.scheduler.process.poll() is not None:
            self.start_scheduler()
        for name, worker in self.workers.items():
            if name not in names:
                worker.kill()
        for name in names:
            if name not in self.workers or self.workers[name].process.poll() is not None:
                self.start_worker(name)
        wait_until(lambda: self._present() == set(names))

    def _present(self):
        output = self.scheduler.output
        return {
            name for name in self.workers if output.count(f" {name} joined") > output.count(f" {name} left")
        }

    def league(self, file, *words, env=None):
        return self.start("league", file, "--cluster", self.cluster.path, *words, env=env)
