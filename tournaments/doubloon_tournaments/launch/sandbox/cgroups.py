"""Limits a bot's memory (cgroups version 1 or 2) and freezes it (version 2), in child groups of our own."""

from __future__ import annotations

import errno
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from doubloon_common.system import process_tree
from doubloon_tournaments.launch.sandbox import systemd

_RUNNER_GROUP = "doubloon-runner"
_BOT_GROUP = re.compile(r"doubloon-(\d+)-[0-9a-f]+")
_REMOVE_TIMEOUT = 10.0
_MAX_MOVE_PASSES = 5


def find_parent_cgroups() -> tuple[Path | None, Path | None]:
    """Returns the cgroups in which we can create groups for the memory limit and for the freezer.

    Either is None if this machine or this user has no such cgroup.
    """
    memory, unified = _own_group("memory"), _unified_group()
    if memory is None and unified is not None and _enable_memory_controller(unified):
        memory = unified
    return _if_usable(memory, "memory.stat"), _if_usable(unified, "cgroup.freeze")


def is_in_delegated_unit() -> bool:
    """Returns whether this process runs in a systemd unit that has Delegate=yes."""
    group = _unified_group()
    return group is not None and systemd.is_delegated(group)


def _unified_group() -> Path | None:
    """Returns the version 2 cgroup that this command was started in."""
    group = _own_group("")
    return group.parent if group is not None and group.name == _RUNNER_GROUP else group


def _own_group(controller: str) -> Path | None:
    """Returns this process's cgroup in a controller's version 1 hierarchy, or in version 2's for ""."""
    with suppress(OSError, StopIteration):
        groups = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        own = next(Path(path) for _, names, path in groups if controller in names.split(","))
        for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
            fields = line.split(" ")
            root, mount_point, kind, options = fields[3], fields[4], fields[-3], fields[-1].split(",")
            wanted = kind == "cgroup" and controller in options if controller else kind == "cgroup2"
            if wanted and own.is_relative_to(root):
                return mount_point / own.relative_to(root)
    return None


def _enable_memory_controller(group: Path) -> bool:
    """Tries to enable memory limits for the children of a version 2 group, and returns whether they work.

    Version 2 allows this only in a group that has no processes itself, so they are moved into a child group,
    which is removed with the unit. In a delegated unit that includes whatever started us, such as `uv run`,
    `make` or a script. Any other group is left alone unless all its processes are ours.
    """
    try:
        available = "memory" in (group / "cgroup.controllers").read_text().split()
        if not available or not os.access(group, os.W_OK) or systemd.stops_after_memory_kill(group):
            return False
        if "memory" in (group / "cgroup.subtree_control").read_text().split():
            return True
        if not _members(group) <= set(process_tree(os.getpid())) and not systemd.is_delegated(group):
            return False
        (group / _RUNNER_GROUP).mkdir(exist_ok=True)
        # A process can start another, or exit, before it is moved.
        for _ in range(_MAX_MOVE_PASSES):
            for pid in _members(group):
                with suppress(ProcessLookupError):
                    (group / _RUNNER_GROUP / "cgroup.procs").write_text(str(pid))
        (group / "cgroup.subtree_control").write_text("+memory")
    except OSError:
        return False
    return True


def _members(group: Path) -> set[int]:
    return set(map(int, (group / "cgroup.procs").read_text().split()))


def _if_usable(parent_group: Path | None, needed_file: str) -> Path | None:
    if parent_group is None or not os.access(parent_group / "cgroup.procs", os.W_OK):
        return None
    _remove_stale_groups(parent_group)
    test_group = parent_group / _new_name()
    try:
        test_group.mkdir()
        usable = (test_group / needed_file).exists()
        test_group.rmdir()
    except OSError:
        return None
    return parent_group if usable else None


def _remove_stale_groups(parent_group: Path) -> None:
    """Removes the groups left by a run that was killed together with its reapers."""
    for group in parent_group.glob("doubloon-*"):
        if (name := _BOT_GROUP.fullmatch(group.name)) and not Path("/proc", name[1]).exists():
            with suppress(OSError):
                group.rmdir()


def _new_name() -> str:
    return f"doubloon-{os.getpid()}-{secrets.token_hex(4)}"


class BotCgroups:
    """The cgroups of one sandboxed process.

    The arguments are the parent cgroups. Either may be None, and they are the same on a machine that has only
    version 2.
    """

    def __init__(self, memory_cgroup: Path | None, freezer_cgroup: Path | None) -> None:
        name = _new_name()
        self._memory = memory_cgroup / name if memory_cgroup else None
        self._freezer = freezer_cgroup / name if freezer_cgroup else None
        self.folders = sorted({folder for folder in (self._memory, self._freezer) if folder})
        # These two files are used on every turn, so they are kept open.
        self._events_fd: int | None = None
        self._freeze_fd: int | None = None

    def create(self, memory_limit: int) -> None:
        """Creates the groups, with a memory limit of `memory_limit` bytes and no swap."""
        for folder in self.folders:
            folder.mkdir()
        if self._freezer is not None:
            self._freeze_fd = os.open(self._freezer / "cgroup.freeze", os.O_WRONLY)
        if self._memory is None:
            return
        if (self._memory / "memory.max").exists():
            limit, swap, events = "max", "swap.max", "events"
        else:
            limit, swap, events = "limit_in_bytes", "memsw.limit_in_bytes", "oom_control"
        (self._memory / f"memory.{limit}").write_text(str(memory_limit))
        if (self._memory / f"memory.{swap}").exists():
            # Version 2 limits swap alone, and version 1 limits memory and swap together.
            (self._memory / f"memory.{swap}").write_text(str(0 if limit == "max" else memory_limit))
        self._events_fd = os.open(self._memory / f"memory.{events}", os.O_RDONLY)

    def add_process(self, pid: int) -> None:
        """Moves a process into the groups. Its future children belong to them too."""
        for folder in self.folders:
            (folder / "cgroup.procs").write_text(str(pid))

    def set_paused(self, *, paused: bool) -> None:
        """Freezes or thaws every process in the freezer group, if there is one."""
        if self._freeze_fd is not None:
            os.write(self._freeze_fd, b"1" if paused else b"0")

    def cpu_seconds(self) -> float | None:
        """Returns the processor time of every process that has been in the groups, if version 2 counts it."""
        if self._freezer is not None:
            with suppress(OSError):
                if used := re.search(rb"usage_usec (\d+)", (self._freezer / "cpu.stat").read_bytes()):
                    return int(used[1]) / 1e6
        return None

    def ran_out_of_memory(self) -> bool:
        """Returns whether the kernel has killed a process for exceeding the memory limit."""
        if self._events_fd is None:
            return False
        return re.search(rb"\boom_kill [1-9]", os.pread(self._events_fd, 512, 0)) is not None

    def remove(self) -> None:
        """Removes the groups, waiting for their last process to exit. The caller must have killed it."""
        for descriptor in (self._events_fd, self._freeze_fd):
            if descriptor is not None:
                os.close(descriptor)
        self._events_fd = self._freeze_fd = None
        deadline = time.monotonic() + _REMOVE_TIMEOUT
        for folder in self.folders:
            while folder.exists():
                try:
                    folder.rmdir()
                except OSError as error:
                    if error.errno != errno.EBUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.001)
