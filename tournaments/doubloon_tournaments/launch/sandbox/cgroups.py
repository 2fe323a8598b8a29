"""Control groups: a memory limit (version 1 or 2) and the freezer (version 2), in child groups of our own."""

from __future__ import annotations

import errno
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from doubloon_tournaments.launch.memory_limit import process_tree

_RUNNER = "doubloon-runner"
_BOT = re.compile(r"doubloon-(\d+)-[0-9a-f]+")
_LONGEST_DEATH = 10.0


def find_homes() -> tuple[Path | None, Path | None]:
    """Where groups can be made for the memory limit, and for the freezer."""
    memory, unified = _own_group("memory"), _own_group("")
    if unified is not None and unified.name == _RUNNER:
        unified = unified.parent
    if memory is None and unified is not None and _hands_down_memory(unified):
        memory = unified
    return _if_usable(memory, "memory.stat"), _if_usable(unified, "cgroup.freeze")


def _own_group(controller: str) -> Path | None:
    """In the version 1 hierarchy of this controller, or for "" in that of version 2."""
    with suppress(OSError, StopIteration):
        groups = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        own = next(Path(path) for _, names, path in groups if controller in names.split(","))
        for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
            fields = line.split(" ")
            root, place, kind, options = fields[3], fields[4], fields[-3], fields[-1].split(",")
            wanted = kind == "cgroup" and controller in options if controller else kind == "cgroup2"
            if wanted and own.is_relative_to(root):
                return place / own.relative_to(root)
    return None


def _hands_down_memory(group: Path) -> bool:
    """Version 2 limits only the children of a group that holds no process itself. So where the group is
    ours alone, as a delegated scope is, we step down into a child, which goes when the scope does."""
    try:
        if "memory" in (group / "cgroup.subtree_control").read_text().split():
            return True
        members = set(map(int, (group / "cgroup.procs").read_text().split()))
        offered = "memory" in (group / "cgroup.controllers").read_text().split()
        if not offered or not members <= set(process_tree(os.getpid())):
            return False
        (group / _RUNNER).mkdir(exist_ok=True)
        for pid in members:
            (group / _RUNNER / "cgroup.procs").write_text(str(pid))
        (group / "cgroup.subtree_control").write_text("+memory")
    except OSError:
        return False
    return True


def _if_usable(home: Path | None, needed_file: str) -> Path | None:
    if home is None or not os.access(home / "cgroup.procs", os.W_OK):
        return None
    _sweep(home)
    trial = home / _new_name()
    try:
        trial.mkdir()
        usable = (trial / needed_file).exists()
        trial.rmdir()
    except OSError:
        return None
    return home if usable else None


def _sweep(home: Path) -> None:
    """Removes the groups of a run that was killed together with its undertakers."""
    for group in home.glob("doubloon-*"):
        if (name := _BOT.fullmatch(group.name)) and not Path("/proc", name[1]).exists():
            with suppress(OSError):
                group.rmdir()


def _new_name() -> str:
    return f"doubloon-{os.getpid()}-{secrets.token_hex(4)}"


class Groups:
    """One bot's. Either home may be missing, and under version 2 alone they are the same."""

    def __init__(self, memory_home: Path | None, freezer_home: Path | None) -> None:
        name = _new_name()
        self._memory = memory_home / name if memory_home else None
        self._freezer = freezer_home / name if freezer_home else None
        self.folders = sorted({folder for folder in (self._memory, self._freezer) if folder})
        # These two are used on every turn, so they stay open.
        self._events: int | None = None
        self._switch: int | None = None

    def make(self, memory_limit: int) -> None:
        for folder in self.folders:
            folder.mkdir()
        if self._freezer is not None:
            self._switch = os.open(self._freezer / "cgroup.freeze", os.O_WRONLY)
        if self._memory is None:
            return
        if (self._memory / "memory.max").exists():
            limit, swap, no_swap, events = "max", "swap.max", 0, "events"
        else:
            limit, swap, no_swap, events = (
                "limit_in_bytes",
                "memsw.limit_in_bytes",
                memory_limit,
                "oom_control",
            )
        (self._memory / f"memory.{limit}").write_text(str(memory_limit))
        if (self._memory / f"memory.{swap}").exists():
            (self._memory / f"memory.{swap}").write_text(str(no_swap))
        self._events = os.open(self._memory / f"memory.{events}", os.O_RDONLY)

    def admit(self, pid: int) -> None:
        for folder in self.folders:
            (folder / "cgroup.procs").write_text(str(pid))

    def freeze(self, *, frozen: bool) -> None:
        if self._switch is not None:
            os.write(self._switch, b"1" if frozen else b"0")

    def ran_out_of_memory(self) -> bool:
        if self._events is None:
            return False
        return re.search(rb"\boom_kill [1-9]", os.pread(self._events, 512, 0)) is not None

    def remove(self) -> None:
        """Waits for the last process, which must have been killed, to be gone."""
        for descriptor in (self._events, self._switch):
            if descriptor is not None:
                os.close(descriptor)
        self._events = self._switch = None
        deadline = time.monotonic() + _LONGEST_DEATH
        for folder in self.folders:
            while folder.exists():
                try:
                    folder.rmdir()
                except OSError as error:
                    if error.errno != errno.EBUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.001)
