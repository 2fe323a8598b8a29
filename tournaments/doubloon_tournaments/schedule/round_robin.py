"""Chooses the tables of a league, the order in which they play, and the order of the bots at each."""

from collections import Counter
from itertools import combinations, islice, permutations
from math import comb, gcd

import numpy as np

from doubloon_tournaments.schedule.design import Design
from doubloon_tournaments.schedule.evenness import left_hand_neighbours
from doubloon_tournaments.schedule.plan import BotGroup, Owners
from doubloon_tournaments.schedule.seatings import rotations
from doubloon_tournaments.schedule.swap_search import improve

MIN_DEALS_PER_TABLE = 16
"""Each table has to start its bots, so extra tables are added only if each still gets this many deals."""

_MAX_OPTIONAL_TABLES = 20_000
_MAX_TABLES_TO_OPTIMIZE = 600
_MAX_SEARCHES = 4


def league_tables(owners: Owners, seats: int, blocks_per_bot: int) -> list[BotGroup]:
    """Returns tables at which every bot sits equally often, and meets every bot of another owner."""
    bots = len(owners)
    design = Design(owners, seats)
    affordable = blocks_per_bot // MIN_DEALS_PER_TABLE
    can_afford_all = comb(bots, seats) <= _MAX_OPTIONAL_TABLES and comb(bots - 1, seats - 1) <= affordable
    if bots == seats or (not design.shares_owners and (seats == 2 or can_afford_all)):
        return _every_combination(bots, seats)

    wanted = _tables_per_bot(design, affordable)
    while design.tables_per_bot < wanted:
        design.add_layer()
    optimize = len(design.tables) <= _MAX_TABLES_TO_OPTIMIZE
    for _ in range(_MAX_SEARCHES if optimize else 0):
        improve(design)
        if not design.pairs_yet_to_meet():
            break
        design.add_layer()
    _add_layers_until_all_meet(design)
    return _in_balanced_order(_without_repeats(design.tables), bots) if optimize else design.tables


def _without_repeats(tables: list[BotGroup]) -> list[BotGroup]:
    """Reduces several copies of one design to a single copy, which is as even and starts fewer bots."""
    counts = Counter(tuple(sorted(table)) for table in tables)
    copies = gcd(*counts.values())
    return [table for table, count in counts.items() for _ in range(count // copies)]


def _add_layers_until_all_meet(design: Design) -> None:
    """Adds layers until every pair of bots has met.

    If one owner has very many bots, keeping them apart takes so many seats that the other bots meet slowly or
    never. In that case the meetings take priority.
    """
    owner_planning_limit = design.tables_per_bot * (2 + design.seats) // 2 + 8
    while unmet := design.pairs_yet_to_meet():
        design.add_layer(plan_for_owners=design.tables_per_bot < owner_planning_limit)
        if design.pairs_yet_to_meet() == unmet:
            owner_planning_limit = 0


def _tables_per_bot(design: Design, affordable: int) -> int:
    """Returns the fewest tables per bot at which all pairs could meet equally often.

    If that is more than `affordable`, returns as many as are affordable, but enough for all pairs to meet.
    """
    bots, seats, step = design.bots, design.seats, design.appearances_per_layer
    needed = -(-design.max_opponents() // (seats - 1))
    limit = min(affordable, _MAX_OPTIONAL_TABLES * seats // bots)
    choices = range(-(-needed // step) * step, limit + 1, step)
    for count in choices:
        # For all pairs to meet equally often, the number of meetings must be an integer, and there must be at
        # least as many tables as bots (Fisher's inequality).
        if not design.shares_owners and count * (seats - 1) % (bots - 1) == 0 and count >= seats:
            return count
    return choices[-1] if choices else needed


def _every_combination(bots: int, seats: int) -> list[BotGroup]:
    """Returns one table for every combination of bots.

    Each table is followed by its cyclic shifts, which together seat all the bots equally often.
    """
    tables: dict[BotGroup, None] = {}
    for others in combinations(range(1, bots), seats - 1):
        if (0, *others) not in tables:
            for shift in range(bots):
                tables[tuple(sorted((bot + shift) % bots for bot in (0, *others)))] = None
    return _in_balanced_order(list(tables), bots) if len(tables) <= _MAX_TABLES_TO_OPTIMIZE else list(tables)


def _in_balanced_order(tables: list[BotGroup], bots: int) -> list[BotGroup]:
    """Orders the tables so that the one whose bots have played least is always next.

    This keeps a league fair if it is stopped early.
    """
    waiting = np.array(tables)
    played = np.zeros(bots, dtype=np.int64)
    ordered = []
    while len(waiting):
        chosen = played[waiting].sum(axis=1).argmin()
        played[waiting[chosen]] += 1
        ordered.append(tuple(waiting[chosen].tolist()))
        waiting = np.delete(waiting, chosen, axis=0)
    return ordered


def balance_neighbours(tables: list[BotGroup], visits: int) -> list[BotGroup]:
    """Reorders the bots at each table, to even out who sits left of whom over the whole league.

    `visits` is the number of blocks that each table plays. A complete cycle of seatings is already even, so
    only the last, incomplete cycle is considered.
    """
    seats = len(tables[0])
    cycle = rotations(seats)
    unfinished = left_hand_neighbours(cycle, visits * seats % len(cycle))
    if not unfinished or len(tables) > _MAX_TABLES_TO_OPTIMIZE:
        return tables
    totals: Counter[tuple[int, int]] = Counter()

    def neighbours(table: BotGroup) -> dict[tuple[int, int], int]:
        return {(table[right], table[left]): times for (right, left), times in unfinished.items()}

    def repeat_cost(table: BotGroup) -> int:
        return sum(totals[table[right], table[left]] * times for (right, left), times in unfinished.items())

    tables = list(tables)
    for table in tables:
        totals.update(neighbours(table))
    for _ in range(3):
        for number, table in enumerate(tables):
            totals.subtract(neighbours(table))
            tables[number] = min(islice(permutations(table[::-1]), 24), key=repeat_cost)
            totals.update(neighbours(tables[number]))
    return tables
