"""Anonymous in-memory files (memfd), which are passed to a sandbox by file descriptor.

This module calls libc itself, because Pythons that are built for an old libc, such as conda's, lack
`os.memfd_create` and these constants.
"""

from __future__ import annotations

import ctypes
import fcntl
import os

_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS = 1033
_F_SEAL_SEAL, _F_SEAL_SHRINK, _F_SEAL_GROW = 1, 2, 4


def create() -> int:
    """Creates an empty in-memory file that can be sealed, and returns its descriptor."""
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor: int = libc.memfd_create(b"doubloon", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if descriptor < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return descriptor


def seal_size(descriptor: int) -> None:
    """Fixes the file's size. It can still be written, but can never grow, shrink or get another seal."""
    fcntl.fcntl(descriptor, _F_ADD_SEALS, _F_SEAL_GROW | _F_SEAL_SHRINK | _F_SEAL_SEAL)
