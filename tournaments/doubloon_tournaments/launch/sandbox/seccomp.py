"""A deny-list of system calls, as a classic BPF program. See seccomp(2)."""

from __future__ import annotations

import errno
import platform
import struct
import sys
from functools import cache

# Each machine's audit code, and its column in the table below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_NUMBERS = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "cachestat": (451, 451),
    "clone": (56, 220),
    "clone3": (435, 435),
    "fallocate": (285, 47),
    "fanotify_init": (300, 262),
    "fcntl": (72, 25),
    "flock": (73, 32),
    "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "mincore": (27, 232),
    "perf_event_open": (298, 241),
    "pidfd_send_signal": (424, 424),
    "prctl": (157, 167),
    "process_vm_writev": (311, 271),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "setns": (308, 268),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "socket": (41, 198),
    "sync": (162, 81),
    "syncfs": (306, 267),
    "syslog": (103, 116),
    "tgkill": (234, 131),
    "timer_create": (222, 107),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
    "utimensat": (280, 88),
}
# utime, utimes and futimesat, which only x86-64 still has.
_OLD_STAMPS = {"x86_64": (132, 235, 261), "aarch64": ()}
_PRETEND = 0
"""The call does nothing and reports success, so that a library which expects it to work goes on."""
_ANSWERS = {
    # Ways to leave a sign for another process: locks and watches on shared files, keys, the page cache.
    "flock": _PRETEND,
    **dict.fromkeys(("inotify_add_watch", "fanotify_init", "mincore", "cachestat"), errno.EPERM),
    **dict.fromkeys(("add_key", "request_key", "keyctl"), errno.EPERM),
    # Ways to take more of the machine.
    **dict.fromkeys(("sched_setaffinity", "sync", "syncfs"), _PRETEND),
    "fallocate": errno.EOPNOTSUPP,
    # Parts of the kernel that no bot needs.
    **dict.fromkeys(("unshare", "setns", "ptrace", "process_vm_writev", "bpf"), errno.EPERM),
    **dict.fromkeys(("perf_event_open", "userfaultfd", "io_uring_setup", "syslog"), errno.EPERM),
    # A filter cannot read this one's flags. The C library falls back on clone.
    "clone3": errno.ENOSYS,
}
# Without a freezer cgroup a bot is held still by SIGSTOP to its process group. It must then have no way
# out of the group, and no way to have SIGCONT sent.
_ANSWERS_WHEN_STOPPED = {"setsid": _PRETEND, "setpgid": _PRETEND, "timer_create": errno.ENOSYS}
_SIGNAL_ARGUMENT = {
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), 1),
    **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), 2),
}
_SIGCONT = 18
_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW = 6, 7, 37, 38
_F_SETSIG, _F_SETLEASE, _F_NOTIFY, _F_SET_RW_HINT = 10, 1024, 1026, 1036
_PR_SET_PDEATHSIG = 1
_CLONE_NEWUSER, _CLONE_EXIT_SIGNAL = 0x10000000, 0xFF
# The others, such as vsock, are not all confined by a network namespace.
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK = 1, 2, 10, 16
_X32_CALLS = 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000


def is_supported() -> bool:
    return platform.machine() in _MACHINES and sys.maxsize > 1 << 32


@cache
def program(*, building: bool, stopped_by_signal: bool) -> bytes:
    """A build knows no deal and is never frozen, and `make` needs to set the times of files."""
    stopped_by_signal = stopped_by_signal and not building
    machine, column = _MACHINES[platform.machine()]
    locks = (_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW)
    answers = _ANSWERS | _ANSWERS_WHEN_STOPPED if stopped_by_signal else _ANSWERS
    rules = {name: [_answer(code)] for name, code in answers.items()}
    if stopped_by_signal:
        for name, position in _SIGNAL_ARGUMENT.items():
            rules[name] = [_argument(position), *_if_among((_SIGCONT,), _answer(_PRETEND)), _allow()]
    rules["fcntl"] = [
        _argument(1),
        *_if_among(locks, _answer(_PRETEND)),
        *_if_among((_F_SETSIG, _F_SETLEASE, _F_NOTIFY, _F_SET_RW_HINT), _answer(errno.EINVAL)),
        _allow(),
    ]
    # The sandbox's first process must not be talked out of dying with its parent.
    rules["prctl"] = [_argument(0), *_if_among((_PR_SET_PDEATHSIG,), _answer(_PRETEND)), _allow()]
    rules["clone"] = [
        _argument(0),
        *(_step(_IF_ANY_BIT, _CLONE_NEWUSER, 0, 1), _answer(errno.EPERM)),
        *(_step(_AND, _CLONE_EXIT_SIGNAL), *_if_among((_SIGCONT,), _answer(errno.EPERM))),
        _allow(),
    ]
    families = (_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK)
    rules["socket"] = [_argument(0), *_if_among(families, _allow()), _answer(errno.EAFNOSUPPORT)]
    if not building:
        # /dev/null and its like are the machine's own, and anyone may set their times for others to read.
        # Touching by name is refused, since Path.touch would take success to mean that the file exists.
        no_name = [_argument(1), *_if_among((0,), _answer(_PRETEND))]
        no_times = [_argument(2), *_if_among((0,), _answer(errno.EPERM))]
        rules["utimensat"] = [*no_name, *no_times, _answer(_PRETEND)]

    # The 32-bit interfaces number their calls differently, and would be a way round the list.
    steps = [_step(_LOAD, _MACHINE_AT), _step(_IF_EQUAL, machine, 1, 0), _answer(errno.ENOSYS)]
    steps += [_step(_LOAD, _NUMBER_AT), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), _answer(errno.ENOSYS)]
    if not building:
        steps += _if_among(_OLD_STAMPS[platform.machine()], _answer(errno.EPERM))
    for name, rule in rules.items():
        steps += [_step(_IF_EQUAL, _NUMBERS[name][column], 0, len(rule)), *rule]
    return b"".join([*steps, _allow()])


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _argument(position: int) -> bytes:
    """Loads its low half, which is all that the kernel reads of these."""
    return _step(_LOAD, _ARGUMENTS_AT + 8 * position)


def _if_among(values: tuple[int, ...], then: bytes) -> list[bytes]:
    return [step for value in values for step in (_step(_IF_EQUAL, value, 0, 1), then)]


def _answer(code: int) -> bytes:
    return _step(_RETURN, _ERRNO | code)


def _allow() -> bytes:
    return _step(_RETURN, _ALLOW)
