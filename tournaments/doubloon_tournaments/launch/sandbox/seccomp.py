"""Builds the filter that denies system calls to a bot, as a classic BPF program. See seccomp(2)."""

from __future__ import annotations

import errno
import platform
import struct
import sys
from functools import cache

# Each architecture has an audit code, and a column in the table of system call numbers below.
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
# These are utime, utimes and futimesat, which only x86-64 still has.
_LEGACY_UTIME_CALLS = {"x86_64": (132, 235, 261), "aarch64": ()}
_FAKE_SUCCESS = 0
"""In place of an errno, this makes a call do nothing and report success, so that libraries carry on."""
# The calls that are always denied, and the errno that each returns.
_DENIED = {
    # These could signal to another process, through locks and watches on shared files, the page cache or
    # kernel keys.
    "flock": _FAKE_SUCCESS,
    **dict.fromkeys(("inotify_add_watch", "fanotify_init", "mincore", "cachestat"), errno.EPERM),
    **dict.fromkeys(("add_key", "request_key", "keyctl"), errno.EPERM),
    # These could take more than the bot's share of the machine.
    **dict.fromkeys(("sched_setaffinity", "sync", "syncfs"), _FAKE_SUCCESS),
    "fallocate": errno.EOPNOTSUPP,
    # These reach parts of the kernel that no bot needs.
    **dict.fromkeys(("unshare", "setns", "ptrace", "process_vm_writev", "bpf"), errno.EPERM),
    **dict.fromkeys(("perf_event_open", "userfaultfd", "io_uring_setup", "syslog"), errno.EPERM),
    # A filter cannot read the flags of clone3. The C library falls back on clone.
    "clone3": errno.ENOSYS,
}
# Without a freezer cgroup, a bot is frozen by sending SIGSTOP to its process group. It must then have no way
# to leave the group, or to have SIGCONT sent.
_DENIED_WITH_SIGSTOP = {"setsid": _FAKE_SUCCESS, "setpgid": _FAKE_SUCCESS, "timer_create": errno.ENOSYS}
_SIGNAL_ARGUMENT = {
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), 1),
    **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), 2),
}
_SIGCONT = 18
_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW = 6, 7, 37, 38
_F_SETSIG, _F_SETLEASE, _F_NOTIFY, _F_SET_RW_HINT = 10, 1024, 1026, 1036
_PR_SET_PDEATHSIG = 1
_CLONE_NEWUSER, _CLONE_EXIT_SIGNAL = 0x10000000, 0xFF
# Only these address families are allowed. A network namespace does not confine all others, such as vsock.
_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK = 1, 2, 10, 16
_X32_CALLS = 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER_OFFSET, _MACHINE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000


def is_supported() -> bool:
    """Returns whether the filter is written for this machine's architecture."""
    return platform.machine() in _MACHINES and sys.maxsize > 1 << 32


@cache
def build_filter(*, building: bool, stopped_by_signal: bool) -> bytes:
    """Returns the filter, in the form that bubblewrap's --seccomp option reads.

    `stopped_by_signal` adds the rules for a bot that is frozen by SIGSTOP. `building` relaxes the filter: a
    build knows no deal and is never frozen, and `make` needs to set the times of files.
    """
    stopped_by_signal = stopped_by_signal and not building
    machine, column = _MACHINES[platform.machine()]
    locks = (_F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW)
    denied = _DENIED | _DENIED_WITH_SIGSTOP if stopped_by_signal else _DENIED
    rules = {name: [_deny(code)] for name, code in denied.items()}
    if stopped_by_signal:
        for name, position in _SIGNAL_ARGUMENT.items():
            rules[name] = [_load_argument(position), *_if_among((_SIGCONT,), _deny(_FAKE_SUCCESS)), _allow()]
    rules["fcntl"] = [
        _load_argument(1),
        *_if_among(locks, _deny(_FAKE_SUCCESS)),
        *_if_among((_F_SETSIG, _F_SETLEASE, _F_NOTIFY, _F_SET_RW_HINT), _deny(errno.EINVAL)),
        _allow(),
    ]
    # The sandbox's first process must not be able to cancel the signal that kills it when its parent dies.
    rules["prctl"] = [_load_argument(0), *_if_among((_PR_SET_PDEATHSIG,), _deny(_FAKE_SUCCESS)), _allow()]
    rules["clone"] = [
        _load_argument(0),
        *(_bpf(_IF_ANY_BIT, _CLONE_NEWUSER, 0, 1), _deny(errno.EPERM)),
        *(_bpf(_AND, _CLONE_EXIT_SIGNAL), *_if_among((_SIGCONT,), _deny(errno.EPERM))),
        _allow(),
    ]
    families = (_AF_UNIX, _AF_INET, _AF_INET6, _AF_NETLINK)
    rules["socket"] = [_load_argument(0), *_if_among(families, _allow()), _deny(errno.EAFNOSUPPORT)]
    if not building:
        # Devices such as /dev/null are shared with the host, and anyone may set their times for others to
        # read. Touching a file by name fails, because Path.touch would take success to mean that the file
        # exists.
        no_name = [_load_argument(1), *_if_among((0,), _deny(_FAKE_SUCCESS))]
        no_times = [_load_argument(2), *_if_among((0,), _deny(errno.EPERM))]
        rules["utimensat"] = [*no_name, *no_times, _deny(_FAKE_SUCCESS)]

    # The 32-bit interfaces number their calls differently, so they could be used to bypass the list.
    program = [_bpf(_LOAD, _MACHINE_OFFSET), _bpf(_IF_EQUAL, machine, 1, 0), _deny(errno.ENOSYS)]
    program += [_bpf(_LOAD, _NUMBER_OFFSET), _bpf(_IF_AT_LEAST, _X32_CALLS, 0, 1), _deny(errno.ENOSYS)]
    if not building:
        program += _if_among(_LEGACY_UTIME_CALLS[platform.machine()], _deny(errno.EPERM))
    for name, rule in rules.items():
        program += [_bpf(_IF_EQUAL, _NUMBERS[name][column], 0, len(rule)), *rule]
    return b"".join([*program, _allow()])


def _bpf(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    """Encodes one BPF instruction."""
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _load_argument(position: int) -> bytes:
    """Loads the low 32 bits of an argument, which is all that the kernel reads of those checked here."""
    return _bpf(_LOAD, _ARGUMENTS_OFFSET + 8 * position)


def _if_among(values: tuple[int, ...], then: bytes) -> list[bytes]:
    """Returns instructions that run `then` if the loaded value is one of `values`."""
    return [instruction for value in values for instruction in (_bpf(_IF_EQUAL, value, 0, 1), then)]


def _deny(code: int) -> bytes:
    """Returns an instruction that skips the call and gives the caller the errno `code`."""
    return _bpf(_RETURN, _ERRNO | code)


def _allow() -> bytes:
    return _bpf(_RETURN, _ALLOW)
