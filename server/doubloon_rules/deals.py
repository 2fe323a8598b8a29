"""All chance in a game, derived from one key. docs/deals.md states the method for other languages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import shake_256
from typing import Protocol

KEY_SIZE = 32
SEED_SIZE = 6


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
        order = list(range(size))
        stream = self._stream(b"shuffle/%d" % round_number)
        for last in range(size - 1, 0, -1):
            other = _below(last + 1, stream)
            order[last], order[other] = order[other], order[last]
        return bytes(order)

    def stand_in(self, move: int, choices: int) -> int:
        """Which of the legal moves the referee makes for a seat that has forfeited."""
        return _below(choices, self._stream(b"stand-in/%d" % move))

    def seat_seed(self, seat: int) -> int:
        return int.from_bytes(shake_256(self.key + b"seat/%d" % seat).digest(SEED_SIZE))

    def _stream(self, label: bytes) -> Iterator[int]:
        # hashlib's SHAKE cannot be read on from where it stopped, only again and further.
        shake, read = shake_256(self.key + label), 0
        while True:
            yield from shake.digest(read + 128)[read:]
            read += 128


def _below(bound: int, stream: Iterator[int]) -> int:
    """A number below `bound`, at most 256. Bytes that would favour the low numbers are skipped."""
    fair = 256 - 256 % bound
    while (byte := next(stream)) >= fair:
        pass
    return byte % bound
