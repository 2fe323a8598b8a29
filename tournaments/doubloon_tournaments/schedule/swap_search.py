"""Evens out a design's meetings by exchanging bots between tables, which keeps each bot's number of games."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.schedule.design import SAME_OWNER, Design

_Ints = NDArray[np.int64]
_STEPS = 2500
_FORBIDDEN = 2**60


def improve(design: Design) -> None:
    """A tabu search for the least sum of squared meetings: its work is fixed, so it always ends alike."""
    random = Random(0)
    tables, meetings = np.array(design.tables), design.meetings.copy()
    rivals = (meetings < SAME_OWNER) & ~np.eye(design.bots, dtype=bool)
    barred_until = np.zeros((len(tables), design.bots), dtype=np.int64)
    best = _flaws(meetings, rivals)

    for step in range(1, _STEPS * 300 // max(300, len(tables) * design.seats)):
        shared_tables, _, spread, _ = best
        if not shared_tables and spread <= 1:
            return
        table, seat = _crowded_seat(tables, meetings, rivals, random)
        bot = tables[table, seat]
        change = _change_by_swap(tables, meetings, table, seat)
        change[(barred_until[table][tables] > step) | (barred_until[:, bot, None] > step)] = _FORBIDDEN
        if change.min() == _FORBIDDEN:
            continue
        other_table, other_seat = divmod(_any_of(change == change.min(), random), design.seats)
        # A step uphill is how the search leaves a dead end, but too many would undo its work.
        if change.min() > 0 and random.random() > 0.05 ** int(change.min()):
            continue
        other = tables[other_table, other_seat]
        _reseat(tables[table], seat, other, meetings)
        _reseat(tables[other_table], other_seat, bot, meetings)
        barred_until[table, bot] = barred_until[other_table, other] = step + 5
        if (flaws := _flaws(meetings, rivals)) < best:
            best = flaws
            design.tables = [tuple(row) for row in tables.tolist()]
            design.meetings = meetings.copy()


def _flaws(meetings: _Ints, rivals: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    """Worst first: meetings within an owner, rivals that never meet, the range of meetings, their squares."""
    met = meetings[rivals]
    return (
        int((meetings[~rivals] % SAME_OWNER).sum()),
        int((met == 0).sum()),
        int(met.max() - met.min()),
        int(met @ met),
    )


def _crowded_seat(
    tables: _Ints, meetings: _Ints, rivals: NDArray[np.bool_], random: Random
) -> tuple[int, int]:
    """The table and seat of a bot that sits with one that it meets more often than most."""
    most_met = meetings[tables[:, :, None], tables[:, None, :]].max(axis=2)
    crowded = most_met >= min(most_met.max(), int(meetings[rivals].mean()) + 1)
    return divmod(_any_of(crowded, random), len(tables[0]))


def _change_by_swap(tables: _Ints, meetings: _Ints, table: int, seat: int) -> _Ints:
    """For every seat, half the change in the squared meetings if its bot and the given one changed tables."""
    bot = tables[table, seat]
    staying = np.zeros(len(meetings), dtype=bool)
    staying[tables[table]] = True
    staying[bot] = False
    with_staying = meetings[staying].sum(axis=0)
    with_bot = meetings[bot][tables]
    with_own_table = meetings[tables[:, :, None], tables[:, None, :]].sum(axis=2)
    # Bots that sit at both tables keep their meetings with both movers.
    affected = tables.shape[1] - 1 - staying[tables].sum(axis=1, keepdims=True)
    change: _Ints = (
        (with_staying[tables] - with_staying[bot])
        + (with_bot.sum(axis=1, keepdims=True) - with_bot - with_own_table)
        + 2 * affected
    )
    change[staying[tables] | (tables == bot).any(axis=1, keepdims=True) | (affected == 0)] = _FORBIDDEN
    return change


def _reseat(table: _Ints, seat: int, bot: int, meetings: _Ints) -> None:
    others = table[table != table[seat]]
    for mover, change in (table[seat], -1), (bot, 1):
        meetings[mover, others] += change
        meetings[others, mover] += change
    table[seat] = bot


def _any_of(choices: NDArray[np.bool_], random: Random) -> int:
    places = np.flatnonzero(choices)
    return int(places[int(random.random() * len(places))])
