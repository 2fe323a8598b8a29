"""Files with no path, which live in memory and are handed to a sandbox by descriptor.

Pythons that are built to run on an old libc, as conda's are, lack `os.memfd_create` and these constants.
"""

from __future__ import annotations

import ctypes
import fcntl
import os

_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS = 1033
_F_SEAL_SEAL, _F_SEAL_SHRINK, _F_SEAL_GROW = 1, 2, 4


def create() -> int:
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor: int = libc.memfd_create(b"doubloon", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if descriptor < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return descriptor


def seal_size(descriptor: int) -> None:
    """The file can still be written, but it can never grow, shrink or take another seal."""
    fcntl.fcntl(descriptor, _F_ADD_SEALS, _F_SEAL_GROW | _F_SEAL_SHRINK | _F_SEAL_SEAL)
