"""All chance in a game, derived from one key. docs/deals.md states the method for other languages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import shake_256
from itertools import chain, count
from typing import Protocol

KEY_SIZE = 32
SEED_SIZE = 6
_BLOCK = 128
# In a draw below a bound, the bytes from here up are skipped: they would favour the low numbers.
_FAIR = {bound: 256 - 256 % bound for bound in range(1, 257)}


class Shuffler(Protocol):
    def shuffle(self, round_number: int, size: int) -> bytes:
        """The numbers 0 to size - 1 in the order of this round's shuffle."""


def secret_from_seed(seed: int) -> bytes:
    return shake_256(b"doubloon/seed/%d" % seed).digest(KEY_SIZE)


def deal_key(secret: bytes, deal: int) -> bytes:
    return shake_256(secret + b"doubloon/deal/%d" % deal).digest(KEY_SIZE)


@dataclass(frozen=True)
class Deal:
    """What one key decides. Nothing here depends on who sits where."""

    key: bytes

    def shuffle(self, round_number: int, size: int) -> bytes:
        """Fisher-Yates, from the last position down."""
        order, left = list(range(size)), size
        for byte in self._stream(b"shuffle/%d" % round_number):
            if left <= 1:
                break
            if byte < _FAIR[left]:
                other = byte % left
                left -= 1
                order[left], order[other] = order[other], order[left]
        return bytes(order)

    def stand_in(self, move: int, choices: int) -> int:
        """Which of the legal moves the referee makes for a seat that has forfeited."""
        return next(byte % choices for byte in self._stream(b"stand-in/%d" % move) if byte < _FAIR[choices])

    def seat_seed(self, seat: int) -> int:
        return int.from_bytes(shake_256(self.key + b"seat/%d" % seat).digest(SEED_SIZE))

    def _stream(self, label: bytes) -> Iterator[int]:
        # hashlib's SHAKE cannot be read on from where it stopped, only again and further.
        shake = shake_256(self.key + label)
        return chain.from_iterable(shake.digest(read + _BLOCK)[read:] for read in count(0, _BLOCK))
