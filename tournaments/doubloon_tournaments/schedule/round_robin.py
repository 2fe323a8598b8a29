"""The tables of a league: how many, in which order, and who sits beside whom."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, islice, permutations
from math import comb, gcd

import numpy as np

from doubloon_tournaments.schedule.design import Design
from doubloon_tournaments.schedule.evenness import left_hand_neighbours
from doubloon_tournaments.schedule.plan import BotGroup
from doubloon_tournaments.schedule.seatings import rotations
from doubloon_tournaments.schedule.swap_search import improve

DEALS_PER_TABLE = 16
"""Each table costs start-ups, so there are more than the fewest only if each still gets this many deals."""

_MOST_SPARE_TABLES = 20_000
_MOST_TABLES_TO_POLISH = 600
_SEARCHES = 4


def league_tables(owners: Sequence[str | None], seats: int, blocks_per_bot: int) -> list[BotGroup]:
    """Tables at which every bot sits equally often and meets every bot of another owner."""
    bots = len(owners)
    design = Design(owners, seats)
    affordable = blocks_per_bot // DEALS_PER_TABLE
    everyone_is_affordable = (
        comb(bots, seats) <= _MOST_SPARE_TABLES and comb(bots - 1, seats - 1) <= affordable
    )
    if bots == seats or (not design.shares_owners and (seats == 2 or everyone_is_affordable)):
        return _every_combination(bots, seats)

    wanted = _tables_per_bot(design, affordable)
    while design.tables_per_bot < wanted:
        design.add_layer()
    polish = len(design.tables) <= _MOST_TABLES_TO_POLISH
    for _ in range(_SEARCHES if polish else 0):
        improve(design)
        if not design.pairs_yet_to_meet():
            break
        design.add_layer()
    _let_all_meet(design)
    return _in_balanced_order(_without_copies(design.tables), bots) if polish else design.tables


def _without_copies(tables: list[BotGroup]) -> list[BotGroup]:
    """Several copies of one design are no more even than one, and cost more start-ups."""
    counts = Counter(tuple(sorted(table)) for table in tables)
    copies = gcd(*counts.values())
    return [table for table, count in counts.items() for _ in range(count // copies)]


def _let_all_meet(design: Design) -> None:
    """Add layers until every pair has met.

    An owner of very many bots, kept apart, fills so many seats that the others meet slowly or never.
    Then the meetings come first.
    """
    patience = design.tables_per_bot * (2 + design.seats) // 2 + 8
    while waiting := design.pairs_yet_to_meet():
        design.add_layer(plan_for_owners=design.tables_per_bot < patience)
        if design.pairs_yet_to_meet() == waiting:
            patience = 0


def _tables_per_bot(design: Design, affordable: int) -> int:
    """The fewest at which all pairs could meet equally often, or else as many as are affordable."""
    bots, seats, step = design.bots, design.seats, design.layer_depth
    needed = -(-design.most_rivals() // (seats - 1))
    most = min(affordable, _MOST_SPARE_TABLES * seats // bots)
    choices = range(-(-needed // step) * step, most + 1, step)
    for count in choices:
        # Equal meetings need a whole number of them, and no fewer tables than bots (Fisher's inequality).
        if not design.shares_owners and count * (seats - 1) % (bots - 1) == 0 and count >= seats:
            return count
    return choices[-1] if choices else needed


def _every_combination(bots: int, seats: int) -> list[BotGroup]:
    """Each table is followed by its shifts round the list of bots, which together seat all bots equally."""
    tables: dict[BotGroup, None] = {}
    for others in combinations(range(1, bots), seats - 1):
        if (0, *others) not in tables:
            for shift in range(bots):
                tables[tuple(sorted((bot + shift) % bots for bot in (0, *others)))] = None
    return _in_balanced_order(list(tables), bots) if len(tables) <= _MOST_TABLES_TO_POLISH else list(tables)


def _in_balanced_order(tables: list[BotGroup], bots: int) -> list[BotGroup]:
    """Next is always the table whose bots have played least, so that a league cut short is still fair."""
    waiting = np.array(tables)
    played = np.zeros(bots, dtype=np.int64)
    ordered = []
    while len(waiting):
        chosen = played[waiting].sum(axis=1).argmin()
        played[waiting[chosen]] += 1
        ordered.append(tuple(waiting[chosen].tolist()))
        waiting = np.delete(waiting, chosen, axis=0)
    return ordered


def arranged(tables: list[BotGroup], visits: int) -> list[BotGroup]:
    """Each table's bots, reordered to even out left-hand neighbours over the whole league.

    Whole cycles of seatings are even by themselves; only the last, unfinished one needs this.
    """
    seats = len(tables[0])
    cycle = rotations(seats)
    unfinished = left_hand_neighbours(cycle, visits * seats % len(cycle))
    if not unfinished or len(tables) > _MOST_TABLES_TO_POLISH:
        return tables
    totals: Counter[tuple[int, int]] = Counter()

    def neighbours(table: BotGroup) -> dict[tuple[int, int], int]:
        return {(table[right], table[left]): times for (right, left), times in unfinished.items()}

    def crowding(table: BotGroup) -> int:
        return sum(totals[table[right], table[left]] * times for (right, left), times in unfinished.items())

    tables = list(tables)
    for table in tables:
        totals.update(neighbours(table))
    for _ in range(3):
        for number, table in enumerate(tables):
            totals.subtract(neighbours(table))
            tables[number] = min(islice(permutations(table[::-1]), 24), key=crowding)
            totals.update(neighbours(tables[number]))
    return tables
