"""Evens out how often pairs of bots meet, by swapping bots between tables. No bot gains or loses a game."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.schedule.design import SAME_OWNER_PENALTY, Design

_Ints = NDArray[np.int64]
_Mask = NDArray[np.bool_]
_STEPS = 2500
_FORBIDDEN = 2**60


def improve(design: Design) -> None:
    """Improves the design in place, with a tabu search that minimizes the sum of squared meeting counts.

    The search is seeded and has a fixed limit on its steps, so it always gives the same result.
    """
    random = Random(0)
    tables, meetings = np.array(design.tables), design.meetings.copy()
    opponents = (meetings < SAME_OWNER_PENALTY) & ~np.eye(design.bots, dtype=bool)
    tabu_until = np.zeros((len(tables), design.bots), dtype=np.int64)
    best = _cost(meetings, opponents)

    for step in range(1, _STEPS * 300 // max(300, len(tables) * design.seats)):
        same_owner_meetings, _, spread, _ = best
        if not same_owner_meetings and spread <= 1:
            return
        table, seat = _seat_to_swap(tables, meetings, opponents, random)
        bot = tables[table, seat]
        change = _change_by_swap(tables, meetings, table, seat)
        change[(tabu_until[table][tables] > step) | (tabu_until[:, bot, None] > step)] = _FORBIDDEN
        if change.min() == _FORBIDDEN:
            continue
        other_table, other_seat = divmod(_random_index(change == change.min(), random), design.seats)
        # Accepting a worse design lets the search leave a local minimum, but doing so too often would undo
        # its progress.
        if change.min() > 0 and random.random() > 0.05 ** int(change.min()):
            continue
        other = tables[other_table, other_seat]
        _reseat(tables[table], seat, other, meetings)
        _reseat(tables[other_table], other_seat, bot, meetings)
        tabu_until[table, bot] = tabu_until[other_table, other] = step + 5
        if (cost := _cost(meetings, opponents)) < best:
            best = cost
            design.tables = [tuple(row) for row in tables.tolist()]
            design.meetings = meetings.copy()


def _cost(meetings: _Ints, opponents: _Mask) -> tuple[int, int, int, int]:
    """Returns a cost that compares designs, with its most important part first.

    The parts are the meetings between bots of one owner, the pairs of opponents that never meet, the range of
    the meeting counts, and the sum of their squares.
    """
    met = meetings[opponents]
    same_owner_meetings = int((meetings[~opponents] % SAME_OWNER_PENALTY).sum())
    return same_owner_meetings, int((met == 0).sum()), int(met.max() - met.min()), int(met @ met)


def _seat_to_swap(tables: _Ints, meetings: _Ints, opponents: _Mask, random: Random) -> tuple[int, int]:
    """Returns the table and seat of a random bot that sits with one that it meets more than average."""
    max_meetings = meetings[tables[:, :, None], tables[:, None, :]].max(axis=2)
    candidates = max_meetings >= min(max_meetings.max(), int(meetings[opponents].mean()) + 1)
    return divmod(_random_index(candidates, random), len(tables[0]))


def _change_by_swap(tables: _Ints, meetings: _Ints, table: int, seat: int) -> _Ints:
    """Returns, for each seat, half the change in the sum of squares if it swapped bots with this seat."""
    bot = tables[table, seat]
    staying = np.zeros(len(meetings), dtype=bool)
    staying[tables[table]] = True
    staying[bot] = False
    with_staying = meetings[staying].sum(axis=0)
    with_bot = meetings[bot][tables]
    with_own_table = meetings[tables[:, :, None], tables[:, None, :]].sum(axis=2)
    # A bot that sits at both tables still meets both swapped bots as often as before.
    affected = tables.shape[1] - 1 - staying[tables].sum(axis=1, keepdims=True)
    change: _Ints = (
        (with_staying[tables] - with_staying[bot])
        + (with_bot.sum(axis=1, keepdims=True) - with_bot - with_own_table)
        + 2 * affected
    )
    change[staying[tables] | (tables == bot).any(axis=1, keepdims=True) | (affected == 0)] = _FORBIDDEN
    return change


def _reseat(table: _Ints, seat: int, bot: int, meetings: _Ints) -> None:
    """Puts `bot` in the seat in place of the bot that was there, and updates `meetings`."""
    others = table[table != table[seat]]
    for mover, change in (table[seat], -1), (bot, 1):
        meetings[mover, others] += change
        meetings[others, mover] += change
    table[seat] = bot


def _random_index(mask: _Mask, random: Random) -> int:
    """Returns the flat index of a random true element."""
    indexes = np.flatnonzero(mask)
    return int(indexes[int(random.random() * len(indexes))])
