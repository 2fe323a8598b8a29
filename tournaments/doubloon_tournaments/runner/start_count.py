"""Works out how many bot processes a schedule needs, without going through its games."""

from __future__ import annotations

import math
from collections.abc import Collection

from doubloon_tournaments.runner.queue import MAX_OFFER_SIZE
from doubloon_tournaments.runner.table_groups import process_count, table_groups
from doubloon_tournaments.schedule import Schedule


def planned_starts(
    schedule: Schedule, stateless: Collection[int], games_per_sitting: int | None, jobs: int
) -> int:
    """Returns about how many processes the offers of a `GameQueue` start, if each is played to its end."""
    rows = math.ceil(schedule.games / (len(schedule.tables) * schedule.block_size))
    max_size = min(games_per_sitting or MAX_OFFER_SIZE, MAX_OFFER_SIZE)
    share = math.ceil(schedule.games / jobs)
    starts = 0
    for group in table_groups(schedule, stateless):
        lanes = schedule.block_size if group.shares_rotations else 1
        offer_rows = min(rows, max(max_size // lanes, 1), share)
        offer_lanes = max(min(max_size, share) // offer_rows, 1)
        rotations, tables = min(lanes, offer_lanes), max(offer_lanes // lanes, 1)
        processes = sum(
            process_count(schedule, group.tables[first : first + tables], stateless, range(rotations))
            for first in range(0, len(group.tables), tables)
        )
        starts += processes * math.ceil(schedule.block_size / rotations) * math.ceil(rows / offer_rows)
    return starts
