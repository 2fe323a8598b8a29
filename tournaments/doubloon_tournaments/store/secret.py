"""A secret that the deals come from, and the hash that binds the organizer to it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable

from doubloon_rules.deals import KEY_SIZE, secret_from_seed


def new_secret(seed: int | None) -> bytes:
    return os.urandom(KEY_SIZE) if seed is None else secret_from_seed(seed)


def commitment_to(secret: bytes) -> str:
    return hashlib.sha256(secret).hexdigest()


def mixed_secret(secret: bytes, bot_hashes: Iterable[str]) -> bytes:
    """Mixed with the entries, so that whoever drew the secret cannot have known the deals."""
    return hashlib.shake_256(secret + b"doubloon/bots/" + ",".join(sorted(bot_hashes)).encode()).digest(
        KEY_SIZE
    )
