"""The parts of a record as the bytes that the store keeps."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from itertools import chain

from doubloon_rules.deals import SEED_SIZE


def pack_seeds(seeds: Iterable[int]) -> bytes:
    return b"".join([seed.to_bytes(SEED_SIZE) for seed in seeds])


def unpack_seeds(data: bytes) -> tuple[int, ...]:
    return tuple(int.from_bytes(data[at : at + SEED_SIZE]) for at in range(0, len(data), SEED_SIZE))


def pack_shuffles(shuffles: Mapping[int, bytes]) -> bytes:
    return b"".join([bytes((number, len(order))) + order for number, order in shuffles.items()])


def unpack_shuffles(data: bytes) -> dict[int, bytes]:
    shuffles, at = {}, 0
    while at + 1 < len(data):
        end = at + 2 + data[at + 1]
        shuffles[data[at]], at = data[at + 2 : end], end
    return shuffles


def pack_tally(tally: Iterable[tuple[int, ...]]) -> bytes:
    numbers = list(chain.from_iterable(tally))
    return struct.pack(f"<{len(numbers)}h", *numbers)


def unpack_tally(data: bytes, columns: int) -> tuple[tuple[int, ...], ...]:
    row = struct.Struct(f"<{columns}h")
    return tuple(row.iter_unpack(data[: len(data) - len(data) % row.size]))
