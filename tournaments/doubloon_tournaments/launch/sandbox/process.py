"""One bot, or its build, running inside the walls."""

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
from doubloon_tournaments.launch.memory_limit import MemoryLimitedProcess, out_of_memory, process_tree
from doubloon_tournaments.launch.reaper import reaper
from doubloon_tournaments.launch.sandbox import identity, memory_file, mounts, seccomp
from doubloon_tournaments.launch.sandbox.cgroups import Groups
from doubloon_tournaments.launch.sandbox.protections import Sandbox

SCRATCH = 64 << 20
"""Bytes in each of /tmp and /dev/shm."""
BUILD_SCRATCH = 1 << 30
_APART = ("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try")
# bubblewrap stays outside, its child is the sandbox's process 1, and the bot is that one's first child.
_BOT_IN_FAMILY = _BOT_PID_INSIDE = 2
_SIGNALLED = 128


@dataclass(frozen=True)
class SandboxedCommand:
    """What runs in a sandbox, the folders that it may see, and its memory limit in bytes."""

    sandbox: Sandbox
    command: tuple[str, ...]
    folder: Path
    memory: int
    packages: Path | None = None


class SandboxedProcess(MemoryLimitedProcess):
    def __init__(
        self,
        program: SandboxedCommand,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
        start_info: StartInfo | None,
    ) -> None:
        """With no ticket it is a build, which has no referee and may write in its folder."""
        assert program.sandbox.bubblewrap
        sandbox, self._memory = program.sandbox, program.memory
        bubblewrap = program.sandbox.bubblewrap
        self._groups = Groups(sandbox.memory_home, sandbox.freezer_home)
        self._stopped_by_signal = "freezer" in sandbox.protections and sandbox.freezer_home is None
        self._frozen = False
        self._passed: list[int] = []
        user, sitting = identity.new_user(), start_info.thinking_file.parent if start_info else None
        with ExitStack() as self._cleanup:
            core = self._cleanup.enter_context(reserve_core(sitting or self))
            options = [*_APART, *identity.options(user), "--hostname", "doubloon", "--die-with-parent"]
            options += _mounts(program, building=start_info is None)
            options += _settings({**environment, **_environment(program)})
            if start_info is not None:
                options += self._connect(start_info)
            elif user is not None:
                identity.hand_over(program.folder, user, user)
                self._cleanup.callback(_take_back, program.folder)
            if "syscalls" in sandbox.protections:
                deny_list = seccomp.program(
                    building=start_info is None, stopped_by_signal=self._stopped_by_signal
                )
                options += ["--seccomp", str(self._pass_file(deny_list))]
            self._status = self._pass_file(b"")
            options += ["--json-status-fd", str(self._status), "--remount-ro", "/"]

            register_with_reaper = self._cleanup.enter_context(reaper(sitting, self._groups.folders))
            self._cleanup.callback(self._groups.remove)
            self._groups.make(self._memory)
            prefix = identity.prefix(user, limit_processes="process-limit" in sandbox.protections)
            # bubblewrap does nothing until its options have come, so it is confined before it can fork.
            # Through a pipe they also keep the token out of every list of processes.
            reading, writing = os.pipe()
            with open(reading, "rb"), open(writing, "wb") as pipe:  # noqa: PTH123
                command = [bubblewrap, "--args", str(reading), "--", *prefix, *program.command]
                super().__init__(command, Path("/"), {}, output, pass_fds=[reading, *self._passed])
                self._cleanup.callback(self._wait_until_empty)
                self._cleanup.callback(super().stop)
                register_with_reaper(self.pid)
                self._confine(core)
                pipe.write(b"".join(os.fsencode(word) + b"\0" for word in options))
            kept = self._cleanup.pop_all()
        self._cleanup = kept
        if sandbox.memory_home is None:
            self.watch_memory(self._memory)

    def _connect(self, start_info: StartInfo) -> list[str]:
        """A socket and a thinking file that are this process's alone, and go when it does."""
        socket = start_info.thinking_file.with_name(f"seat-{secrets.token_hex(4)}")
        self._cleanup.enter_context(start_info.private_socket(socket))
        socket.chmod(0o666)
        # A real file could be grown, locked away, or marked for the bot's next process to read.
        mark = self._pass_file(bytes(MARK_SIZE))
        memory_file.seal_size(mark)
        self._cleanup.callback(lambda: start_info.thinking_file.write_bytes(os.pread(mark, MARK_SIZE, 0)))
        places = {
            "DOUBLOON_REFEREE": f"unix:{mounts.SOCKET}",
            "DOUBLOON_THINKING": f"/proc/{_BOT_PID_INSIDE}/fd/{mark}",
        }
        return ["--ro-bind", str(socket), mounts.SOCKET, *_settings(places)]

    def _pass_file(self, data: bytes) -> int:
        descriptor = memory_file.create()
        self._cleanup.callback(os.close, descriptor)
        os.pwrite(descriptor, data, 0)
        self._passed.append(descriptor)
        return descriptor

    def _confine(self, core: int) -> None:
        os.sched_setaffinity(self.pid, {core})
        self._groups.admit(self.pid)
        # If the whole machine runs short, a bot goes before its referee.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/oom_score_adj").write_text("1000")
        # So that a bot that is another user can open /dev/stdout.
        with suppress(OSError):
            Path(f"/proc/{self.pid}/fd/1").chmod(0o622)

    def _wait_until_empty(self) -> None:
        """bubblewrap can be gone before what it held, which could then swap a folder for a link while we
        tidy it. The sandbox's process 1 ends only after all the others have."""
        first = re.search(rb'"child-pid": *(\d+)', os.pread(self._status, 4096, 0))
        with suppress(FileNotFoundError, ProcessLookupError):
            while first:
                status = Path(f"/proc/{int(first[1])}/stat").read_bytes()
                state, _, group = status.rpartition(b")")[2].split()[:3]
                if state == b"Z" or int(group) != self.pid:
                    return
                time.sleep(0.0005)

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        death = super().exit_status(wait)
        if self._groups.ran_out_of_memory():
            self._verdict = out_of_memory(self._memory)
        if self._verdict or death is None or death.exit_code is None:
            return self._verdict or death
        if death.exit_code == 1 and b"exit-code" not in os.pread(self._status, 4096, 0):
            raise OSError("The sandbox could not be set up. Run `doubloon doctor`.")
        code = death.exit_code
        if _SIGNALLED < code < _SIGNALLED + signal.NSIG:
            code = _SIGNALLED - code
        return ProcessExit(death.kind, system.describe_exit(code), code)

    def resume(self) -> None:
        self._freeze(frozen=False)

    def pause(self) -> None:
        self._freeze(frozen=True)

    def _freeze(self, *, frozen: bool) -> None:
        if frozen == self._frozen or self._exited.is_set():
            return
        self._frozen = frozen
        if self._stopped_by_signal:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGSTOP if frozen else signal.SIGCONT)
        else:
            self._groups.freeze(frozen=frozen)

    def abort(self) -> None:
        self.resume()
        for pid in process_tree(self.pid)[_BOT_IN_FAMILY:][:1]:
            system.abort(pid)

    def stop(self, grace: float = 0) -> None:
        with self._cleanup:
            if grace:
                self.resume()
                self._exited.wait(grace)


def _mounts(program: SandboxedCommand, *, building: bool) -> list[str]:
    size = ["--size", str(BUILD_SCRATCH if building else SCRATCH)]
    words = ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/dev/shm", "/tmp"):
        words += size if "scratch-limit" in program.sandbox.protections else []
        words += ["--tmpfs", scratch, "--chmod", "1777", scratch]
    # After the scratch folders, which would cover a Python that lives under /tmp.
    words += ["--remount-ro", "/dev", *mounts.runtime()]
    words += ["--bind" if building else "--ro-bind", str(program.folder), mounts.BOT]
    if program.packages is not None:
        words += ["--ro-bind", str(program.packages), mounts.PACKAGES]
    return [*words, "--chdir", mounts.BOT]


def _environment(program: SandboxedCommand) -> dict[str, str]:
    search = mounts.LIBRARIES if program.packages is None else f"{mounts.PACKAGES}:{mounts.LIBRARIES}"
    return {"PATH": mounts.PATH, "PYTHONPATH": search, "HOME": "/tmp", "USER": "bot", "LANG": "C.UTF-8"}


def _settings(environment: Mapping[str, str]) -> list[str]:
    return [word for name, value in environment.items() for word in ("--setenv", name, value)]


def _take_back(folder: Path) -> None:
    # A tree too deep to walk is refused, and discarded, by whoever ran the build.
    with suppress(OSError):
        identity.hand_over(folder, os.geteuid(), os.getegid())
