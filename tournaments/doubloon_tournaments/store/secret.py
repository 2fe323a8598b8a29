"""The secret that the deals are derived from, and the commitment that binds the organizer to it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable

from doubloon_rules.deals import KEY_SIZE, secret_from_seed


def new_secret(seed: int | None) -> bytes:
    """Returns a random secret, or the one that `seed` determines."""
    return os.urandom(KEY_SIZE) if seed is None else secret_from_seed(seed)


def commitment_to(secret: bytes) -> str:
    """Returns the hash of the secret, which is published before any game is played."""
    return hashlib.sha256(secret).hexdigest()


def mixed_secret(secret: bytes, bot_hashes: Iterable[str]) -> bytes:
    """Mixes the bots' hashes into the secret, so that whoever drew it cannot have known the deals."""
    hashes = ",".join(sorted(bot_hashes)).encode()
    return hashlib.shake_256(secret + b"doubloon/bots/" + hashes).digest(KEY_SIZE)
