"""Generates, validates and compares tokens."""

import hashlib
import re
import secrets

from doubloon_common.errors import BadInput

# gRPC metadata holds only printable ASCII.
_VALID_TOKEN = re.compile(r"[!-~]{16,256}")


def new_token() -> str:
    """Returns a new random token."""
    return secrets.token_hex(16)


def read_token(text: str, source: str) -> str:
    """Returns the token in `text`, which came from `source`. Raises BadInput if it is not a valid token.

    The message never quotes the text, which may be a real secret with one typo in it.
    """
    token = text.strip()
    if not _VALID_TOKEN.fullmatch(token):
        raise BadInput(
            f"The token in {source} must be one word of 16 to 256 ASCII letters, digits or punctuation. "
            "If you give no token, the referee generates one."
        )
    return token


def hash_token(token: str) -> bytes:
    """Returns a token's hash. Only hashes are looked up and compared, so timing cannot reveal a token."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class OrganizerToken:
    """Recognizes the organizer's token, and keeps only its hash."""

    def __init__(self, token: str) -> None:
        self._hash = hash_token(token)

    def matches(self, token: str) -> bool:
        """Returns whether `token` is the organizer's."""
        return secrets.compare_digest(hash_token(token), self._hash)
