"""Derives all of a game's randomness from one key. docs/reference/deals.md specifies the method."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import shake_256
from itertools import chain, count
from typing import Protocol

KEY_SIZE = 32
SEED_SIZE = 6
_CHUNK = 128
# When a number below `bound` is drawn, bytes at or above this limit are skipped, because they would favour
# the low numbers.
_BYTE_LIMIT = {bound: 256 - 256 % bound for bound in range(1, 257)}


class Shuffler(Protocol):
    """The source of a game's shuffles."""

    def shuffle(self, round_number: int, size: int) -> bytes:
        """Returns the numbers 0 to `size - 1` in the order of this round's shuffle."""


@dataclass(frozen=True)
class StoredShuffles:
    """The shuffles of a game file, by round. A game that departs from the file may need further ones."""

    orders: Mapping[str, Sequence[int]]

    def shuffle(self, round_number: int, size: int) -> bytes:
        """Returns the stored shuffle if there is one of this size, and otherwise a fixed one."""
        order = self.orders.get(str(round_number), ())
        return bytes(order) if sorted(order) == [*range(size)] else Deal(b"").shuffle(round_number, size)


def secret_from_seed(seed: int) -> bytes:
    """Returns the secret that a `--seed` stands for."""
    return shake_256(b"doubloon/seed/%d" % seed).digest(KEY_SIZE)


def deal_key(secret: bytes, deal: int) -> bytes:
    """Returns the key of the deal with this number, counted from 1."""
    return shake_256(secret + b"doubloon/deal/%d" % deal).digest(KEY_SIZE)


@dataclass(frozen=True)
class Deal:
    """The shuffles, stand-in moves and bot seeds that one key determines, whichever bots are seated."""

    key: bytes

    def shuffle(self, round_number: int, size: int) -> bytes:
        """Returns the numbers 0 to `size - 1`, shuffled by Fisher-Yates from the last position down."""
        order, remaining = list(range(size)), size
        for byte in self._stream(b"shuffle/%d" % round_number):
            if remaining <= 1:
                break
            if byte < _BYTE_LIMIT[remaining]:
                other = byte % remaining
                remaining -= 1
                order[remaining], order[other] = order[other], order[remaining]
        return bytes(order)

    def stand_in(self, move: int, choices: int) -> int:
        """Returns the index of the legal move that the referee makes for a seat that has forfeited."""
        stream = self._stream(b"stand-in/%d" % move)
        return next(byte % choices for byte in stream if byte < _BYTE_LIMIT[choices])

    def seat_seed(self, seat: int) -> int:
        """Returns the seed for the `self.random` of the bot in this seat."""
        return int.from_bytes(shake_256(self.key + b"seat/%d" % seat).digest(SEED_SIZE))

    def _stream(self, label: bytes) -> Iterator[int]:
        # hashlib's SHAKE cannot resume its output, so each read asks for a longer digest and drops the start.
        shake = shake_256(self.key + label)
        return chain.from_iterable(shake.digest(start + _CHUNK)[start:] for start in count(0, _CHUNK))
