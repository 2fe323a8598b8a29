"""Groups the tables that have bots in common, so that one process of a bot can play at many of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from doubloon_tournaments.schedule import Schedule

MAX_LIVE_PROCESSES = 64
"""The most bot processes that a sitting is given."""
_COMPLETION_WEIGHT = 6
"""A table's weight is multiplied by this for each of its bots that is already in the group."""


class TableGroup(NamedTuple):
    """Tables that one sitting can play."""

    tables: list[int]
    """Their numbers in the schedule, ordered so that each needs few bots that the earlier ones do not."""
    shares_rotations: bool
    """Whether some process can play all the games of a block, so that one sitting should get them all."""


def process_for(schedule: Schedule, game: int, bot: int, stateless: Collection[int]) -> tuple[int, int]:
    """Returns a key for the process of a bot that plays the game with this index.

    The games of a block have the same deal, so each needs another process, unless the bot remembers nothing.
    """
    return bot, game % schedule.block_size if schedule.duplicate and bot not in stateless else 0


def table_groups(schedule: Schedule, stateless: Collection[int]) -> list[TableGroup]:
    """Divides the schedule's tables into groups. The `stateless` bots are those that remember nothing."""
    alone = ([table] for table in range(len(schedule.tables)))
    groups = []
    for tables in alone if schedule.shared_deals else _overlapping_tables(schedule.tables):
        apart = process_count(schedule, tables, stateless, [0]) * schedule.block_size
        together = process_count(schedule, tables, stateless, range(schedule.block_size))
        groups.append(TableGroup(tables, together < apart and together <= MAX_LIVE_PROCESSES))
    return groups


def process_count(
    schedule: Schedule, tables: Sequence[int], stateless: Collection[int], rotations: Sequence[int]
) -> int:
    """Returns how many processes it takes to play these rotations at these tables in one sitting."""
    bots = {bot for table in tables for bot in schedule.tables[table]}
    return len({process_for(schedule, rotation, bot, stateless) for bot in bots for rotation in rotations})


def _overlapping_tables(tables: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yields groups of table numbers, each with at most MAX_LIVE_PROCESSES bots.

    A group grows greedily from the first table that is left, by the bot that best completes other tables.
    """
    left = dict.fromkeys(range(len(tables)))
    tables_of: dict[int, dict[int, None]] = defaultdict(dict)
    for number, table in enumerate(tables):
        for bot in table:
            tables_of[bot][number] = None
    while left:
        group, members = [], set[int]()
        present, gain = Counter[int](), defaultdict[int, int](int)
        first = list(tables[next(iter(left))])
        while len(members) < MAX_LIVE_PROCESSES and (first or gain):
            bot = first.pop() if first else max(gain, key=gain.__getitem__)
            members.add(bot)
            gain.pop(bot, None)
            for number in list(tables_of[bot]):
                present[number] += 1
                missing = [other for other in tables[number] if other not in members]
                for other in missing:
                    gain[other] += _COMPLETION_WEIGHT ** present[number]
                if not missing:
                    group.append(number)
                    del left[number]
                    for other in tables[number]:
                        del tables_of[other][number]
        yield group
