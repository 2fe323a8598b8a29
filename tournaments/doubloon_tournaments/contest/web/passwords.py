"""Hashes and verifies passwords with Argon2id, a few at a time."""

from __future__ import annotations

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.errors import TooManyRequests

MIN_LENGTH, MAX_LENGTH = 8, 200
MAX_AT_ONCE = 2
"""Each hash takes a core from the bots, and 19 MiB."""
MAX_PENDING = 500

T = TypeVar("T")


class Passwords:
    """Hashes in threads of its own, so that waiting requests hold none of the threads that serve pages."""

    def __init__(self) -> None:
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
        self._threads = ThreadPoolExecutor(MAX_AT_ONCE, "password")
        self._pending = 0

    async def hash(self, password: str) -> str:
        """Returns the hash of a new password. Raises BadInput if it is too short or too long."""
        if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
            raise BadInput(f"Choose a password of {MIN_LENGTH} to {MAX_LENGTH} characters.")
        return await self._run(lambda: self._hasher.hash(_normalized(password)))

    async def matches(self, password: str, password_hash: str | None) -> bool:
        """Returns whether the password is right. It takes as long without a hash, which hides who has one."""
        if password_hash is None:
            await self._run(lambda: self._hasher.hash(password))
            return False
        try:
            return await self._run(lambda: self._hasher.verify(password_hash, _normalized(password)))
        except VerifyMismatchError:
            return False

    async def _run(self, work: Callable[[], T]) -> T:
        if self._pending >= MAX_PENDING:
            raise TooManyRequests("Many people are signing in right now. Try again in a minute.")
        self._pending += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(work))
        finally:
            self._pending -= 1


def _normalized(password: str) -> str:
    """Returns one form for a password that keyboards encode differently, such as one with an accent."""
    return unicodedata.normalize("NFKC", password)
