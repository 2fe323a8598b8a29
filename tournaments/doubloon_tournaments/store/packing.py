"""Converts the parts of a game's record to and from the bytes that the database stores."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from itertools import chain

from doubloon_rules.deals import SEED_SIZE


def pack_seeds(seeds: Iterable[int]) -> bytes:
    """Packs each seat's seed into SEED_SIZE bytes."""
    return b"".join([seed.to_bytes(SEED_SIZE) for seed in seeds])


def unpack_seeds(data: bytes) -> tuple[int, ...]:
    """Reverses `pack_seeds`."""
    return tuple(int.from_bytes(data[i : i + SEED_SIZE]) for i in range(0, len(data), SEED_SIZE))


def pack_shuffles(shuffles: Mapping[int, bytes]) -> bytes:
    """Packs each shuffle as its round number, its length and its order, with a byte for each number."""
    return b"".join([bytes((round_number, len(order))) + order for round_number, order in shuffles.items()])


def unpack_shuffles(data: bytes) -> dict[int, bytes]:
    """Reverses `pack_shuffles`."""
    shuffles, offset = {}, 0
    while offset + 1 < len(data):
        end = offset + 2 + data[offset + 1]
        shuffles[data[offset]], offset = data[offset + 2 : end], end
    return shuffles


def pack_tally(tally: Iterable[tuple[int, ...]]) -> bytes:
    """Packs a seat's tally, round by round, as little-endian 16-bit integers."""
    numbers = list(chain.from_iterable(tally))
    return struct.pack(f"<{len(numbers)}h", *numbers)


def unpack_tally(data: bytes, columns: int) -> tuple[tuple[int, ...], ...]:
    """Reverses `pack_tally`, for rows of `columns` numbers. An incomplete last row is ignored."""
    row = struct.Struct(f"<{columns}h")
    return tuple(row.iter_unpack(data[: len(data) - len(data) % row.size]))
