"""How tokens are drawn, read and compared."""

from __future__ import annotations

import hashlib
import re
import secrets

from doubloon_common.errors import BadInput

# gRPC metadata holds only printable ASCII.
_FIT_TOKEN = re.compile(r"[!-~]{16,256}")


def new_token() -> str:
    return secrets.token_hex(16)


def checked_token(text: str, source: str) -> str:
    """The message never quotes the text, which may be a real secret with one slip in it."""
    token = text.strip()
    if not _FIT_TOKEN.fullmatch(token):
        raise BadInput(
            f"The token in {source} must be one word of 16 to 256 ASCII letters, digits or punctuation. "
            "Give none, and the referee draws one."
        )
    return token


def hash_token(token: str) -> bytes:
    """Only these are looked up and compared, so the time that it takes says nothing about a token."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class OrganizerToken:
    def __init__(self, token: str) -> None:
        self._fingerprint = hash_token(token)

    def holds(self, token: str) -> bool:
        return secrets.compare_digest(hash_token(token), self._fingerprint)
