"""Runs one bot, or one build step, inside the sandbox. This module loads only on Linux."""

from __future__ import annotations

import os
import re
import secrets
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from doubloon.internal.game_marker import MARK_SIZE
from doubloon_common import system
from doubloon_server.launcher import ProcessExit, StartInfo
from doubloon_tournaments.launch.cores import reserve_core
from doubloon_tournaments.launch.memory_limit import MemoryLimitedProcess, out_of_memory
from doubloon_tournaments.launch.reaper import reaper
from doubloon_tournaments.launch.sandbox import identity, memory_file, mounts, seccomp, system_files
from doubloon_tournaments.launch.sandbox.cgroups import BotCgroups
from doubloon_tournaments.launch.sandbox.protections import Sandbox

SCRATCH_SIZE = 64 << 20
"""The size in bytes of each of a bot's /tmp and /dev/shm."""
BUILD_SCRATCH_SIZE = 1 << 30
_NAMESPACES = ("pid", "net", "ipc", "uts", "cgroup-try")
# bubblewrap stays outside the sandbox, its child is process 1 inside, and the bot is the first child of that.
_BOT_INDEX_IN_TREE = _BOT_PID_INSIDE = 2
_SIGNAL_EXIT_BASE = 128
# These let a bot that runs as another user open /dev/stdin, /dev/stdout and /dev/stderr.
_STREAM_MODES = (0o644, 0o622, 0o622)


@dataclass(frozen=True)
class SandboxedCommand:
    """What runs in a sandbox, the folders that it may see, and its memory limit in bytes."""

    sandbox: Sandbox
    command: tuple[str, ...]
    folder: Path
    memory: int
    packages: Path | None = None


class SandboxedProcess(MemoryLimitedProcess):
    """A process that runs under bubblewrap, with all the protections of its sandbox."""

    def __init__(
        self,
        spec: SandboxedCommand,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
        start_info: StartInfo | None,
    ) -> None:
        """Starts the process.

        Without `start_info` it is a build, which may write in its folder and has no referee.
        """
        sandbox, self._memory = spec.sandbox, spec.memory
        assert sandbox.bubblewrap
        building, streams = start_info is None, start_info.streams if start_info else None
        self._cgroups = BotCgroups(sandbox.memory_cgroup, sandbox.freezer_cgroup)
        self._stopped_by_signal = "freezer" in sandbox.protections and sandbox.freezer_cgroup is None
        self._paused = False
        self._passed_fds: list[int] = []
        user, socket_folder = identity.new_user(), start_info.game_marker_file.parent if start_info else None
        with ExitStack() as self._cleanup:
            core = self._cleanup.enter_context(reserve_core(socket_folder or self))
            options = [f"--unshare-{namespace}" for namespace in _NAMESPACES]
            options += [*identity.bubblewrap_options(user), "--die-with-parent"]
            options += system_files.bubblewrap_options(user, self._pass_file)
            options += _mount_options(spec, building=building)
            options += _setenv_options({**environment, **_environment(spec)})
            if start_info is not None and streams is None:
                options += self._connection_options(start_info)
            if building and user is not None:
                identity.chown_tree(spec.folder, user, user)
                self._cleanup.callback(_restore_owner, spec.folder)
            if "syscalls" in sandbox.protections:
                deny_list = seccomp.build_filter(building=building, stopped_by_signal=self._stopped_by_signal)
                options += ["--seccomp", str(self._pass_file(deny_list))]
            self._status_fd = self._pass_file(b"")
            options += ["--json-status-fd", str(self._status_fd), "--remount-ro", "/"]

            register_with_reaper = self._cleanup.enter_context(reaper(socket_folder, self._cgroups.folders))
            self._cleanup.callback(self._cgroups.remove)
            self._cgroups.create(self._memory)
            prefix = identity.command_prefix(user, limit_processes="process-limit" in sandbox.protections)
            # bubblewrap waits until it has read its options, so it can be confined before it forks. Sending
            # them through a pipe also keeps the token out of process listings.
            read_fd, write_fd = os.pipe()
            with open(read_fd, "rb"), open(write_fd, "wb") as pipe:  # noqa: PTH123
                command = [sandbox.bubblewrap, "--args", str(read_fd), "--", *prefix, *spec.command]
                passed = [read_fd, *self._passed_fds]
                super().__init__(command, Path("/"), {}, output, streams, pass_fds=passed)
                self._cleanup.callback(self._wait_until_empty)
                self._cleanup.callback(super().stop)
                register_with_reaper(self.pid)
                self._confine(core)
                for descriptor, mode in zip(streams or (), _STREAM_MODES, strict=False):
                    os.fchmod(descriptor, mode)
                pipe.write(b"".join(os.fsencode(option) + b"\0" for option in options))
            kept = self._cleanup.pop_all()
        self._cleanup = kept
        if sandbox.memory_cgroup is None:
            self.watch_memory(self._memory)

    def _connection_options(self, start_info: StartInfo) -> list[str]:
        """Creates a private socket and thinking file, and returns the options that pass them in.

        Both belong to this process alone, and are removed when it stops.
        """
        socket = start_info.game_marker_file.with_name(f"seat-{secrets.token_hex(4)}")
        self._cleanup.enter_context(start_info.private_socket(socket))
        socket.chmod(0o666)
        # With a file on disk, the bot could grow it, remove our access to it, or leave a message on it for
        # its next process.
        marker = self._pass_file(bytes(MARK_SIZE))
        memory_file.seal_size(marker)
        self._cleanup.callback(
            lambda: start_info.game_marker_file.write_bytes(os.pread(marker, MARK_SIZE, 0))
        )
        variables = {
            "DOUBLOON_REFEREE": f"unix:{mounts.SOCKET}",
            "DOUBLOON_THINKING": f"/proc/{_BOT_PID_INSIDE}/fd/{marker}",
        }
        return ["--ro-bind", str(socket), mounts.SOCKET, *_setenv_options(variables)]

    def _pass_file(self, data: bytes) -> int:
        """Returns the descriptor of a new in-memory file that contains `data`, which bubblewrap inherits."""
        descriptor = memory_file.create()
        self._cleanup.callback(os.close, descriptor)
        os.pwrite(descriptor, data, 0)
        self._passed_fds.append(descriptor)
        return descriptor

    def _confine(self, core: int) -> None:
        os.sched_setaffinity(self.pid, {core})
        self._cgroups.add_process(self.pid)
        # If the whole machine runs out of memory, the kernel should kill a bot before the referee.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")
        # This lets a bot that runs as another user open /dev/stdout.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/fd/1").chmod(0o622)

    def _wait_until_empty(self) -> None:
        """Waits for the sandbox's process 1, which exits only after all the others have.

        bubblewrap can exit before the processes inside it. One of those could otherwise replace a folder with
        a link while we clean the folder up.
        """
        init_pid = re.search(rb'"child-pid": *(\d+)', os.pread(self._status_fd, 4096, 0))
        with suppress(FileNotFoundError, ProcessLookupError):
            while init_pid:
                status = Path(f"/proc/{int(init_pid[1])}/stat").read_bytes()
                state, _, group = status.rpartition(b")")[2].split()[:3]
                if state == b"Z" or int(group) != self.pid:
                    return
                time.sleep(0.0005)

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        process_exit = super().exit_status(wait)
        if self._cgroups.ran_out_of_memory():
            self._memory_exit = out_of_memory(self._memory)
        if self._memory_exit or process_exit is None or process_exit.exit_code is None:
            return self._memory_exit or process_exit
        if process_exit.exit_code == 1 and b"exit-code" not in os.pread(self._status_fd, 4096, 0):
            raise OSError("The sandbox could not be set up. Run `doubloon doctor`.")
        code = process_exit.exit_code
        # bubblewrap reports a death by signal N as the exit code 128 + N, where Popen uses -N.
        if _SIGNAL_EXIT_BASE < code < _SIGNAL_EXIT_BASE + signal.NSIG:
            code = _SIGNAL_EXIT_BASE - code
        return ProcessExit(process_exit.kind, system.describe_exit(code), code)

    def cpu_seconds(self) -> float:
        # Unlike the processes' own counts, the cgroup's includes children that were never waited for.
        return self._cgroups.cpu_seconds() or super().cpu_seconds()

    def resume(self) -> None:
        self._set_paused(paused=False)

    def pause(self) -> None:
        self._set_paused(paused=True)

    def _set_paused(self, *, paused: bool) -> None:
        if paused == self._paused or self._exited.is_set():
            return
        self._paused = paused
        if self._stopped_by_signal:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGSTOP if paused else signal.SIGCONT)
        else:
            self._cgroups.set_paused(paused=paused)

    def abort(self) -> None:
        self.resume()
        for pid in system.process_tree(self.pid)[_BOT_INDEX_IN_TREE:][:1]:
            system.abort(pid)

    def stop(self, grace: float = 0) -> None:
        with self._cleanup:
            if grace:
                self.resume()
                self._exited.wait(grace)


def _mount_options(spec: SandboxedCommand, *, building: bool) -> list[str]:
    size = ["--size", str(BUILD_SCRATCH_SIZE if building else SCRATCH_SIZE)]
    options = ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/dev/shm", "/tmp"):
        options += size if "scratch-limit" in spec.sandbox.protections else []
        options += ["--tmpfs", scratch, "--chmod", "1777", scratch]
    # These mounts come after the scratch folders, which would otherwise hide a Python under /tmp.
    options += ["--remount-ro", "/dev", *mounts.runtime_options()]
    options += ["--bind" if building else "--ro-bind", str(spec.folder), mounts.BOT]
    if spec.packages is not None:
        options += ["--ro-bind", str(spec.packages), mounts.PACKAGES]
    return [*options, "--chdir", mounts.BOT]


def _environment(spec: SandboxedCommand) -> dict[str, str]:
    search = mounts.LIBRARIES if spec.packages is None else f"{mounts.PACKAGES}:{mounts.LIBRARIES}"
    return {"PATH": mounts.PATH, "PYTHONPATH": search, **system_files.ENVIRONMENT}


def _setenv_options(environment: Mapping[str, str]) -> list[str]:
    return [option for name, value in environment.items() for option in ("--setenv", name, value)]


def _restore_owner(folder: Path) -> None:
    # If the tree is too deep to walk, the code that ran the build refuses the bot and deletes the tree.
    with suppress(OSError):
        identity.chown_tree(folder, os.geteuid(), os.getegid())
