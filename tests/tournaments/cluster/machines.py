"""A real scheduler and real workers on loopback, each with a folder of its own, as if on separate disks."""

import shutil
import socket
import subprocess

from doubloon_tournaments.cluster.folder import create_cluster
from tests.commands import PATIENCE, start_doubloon, wait_until


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Command:
    """One that runs in the background, with all that it prints in a file."""

    def __init__(self, log, *words, cwd, env=None):
        self._log = log
        with log.open("w") as file:
            self.process = start_doubloon(*words, cwd=cwd, env=env, stdout=file, stderr=subprocess.STDOUT)

    @property
    def said(self):
        return self._log.read_text()

    def await_words(self, words, times=1):
        wait_until(lambda: self.said.count(words) >= times or self.process.poll() is not None)
        assert self.said.count(words) >= times, self.said

    def ends_with(self, status):
        assert self.process.wait(PATIENCE) == status, self.said
        assert not any(line.startswith("Traceback") for line in self.said.splitlines()), self.said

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
        self.scheduler.await_words("listens on")

    def start_worker(self, name, **env):
        """Unsandboxed bots can tell where they are by the variable WORKER."""
        copy = self.home / name
        if not copy.exists():
            shutil.copytree(self.cluster.path, copy)
        words = "cluster", "worker", copy, "--jobs", 1, "--name", name
        self.workers[name] = self.start(*words, env={"WORKER": name, **env})
        return self.workers[name]

    def have_just(self, *names):
        """A scheduler and these workers, whatever an earlier test left."""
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
        said = self.scheduler.said
        return {name for name in self.workers if said.count(f" {name} joined") > said.count(f" {name} left")}

    def league(self, file, *words, env=None):
        return self.start("league", file, "--cluster", self.cluster.path, *words, env=env)
