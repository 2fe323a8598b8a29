"""Builds the schedules of a match, a comparison, a league and a late entry."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from doubloon_common.errors import BadInput
from doubloon_tournaments.schedule.plan import BotGroup, Owners, Schedule

MAX_BOTS = 500
MAX_SEATS = 8


def match_schedule(seats: int, games: int, duplicate: bool = True) -> Schedule:
    """Returns a schedule of exactly `games` games at one table, even if the last block is incomplete."""
    _check_sizes(seats, seats, games)
    return Schedule((tuple(range(seats)),), games, duplicate)


def compare_schedule(seats: int, games: int) -> Schedule:
    """Returns a schedule of two-game blocks, in which bots 0 and 1 swap seats and the others stay put."""
    _check_sizes(seats, seats, games)
    return Schedule((tuple(range(seats)),), games, seat_rule="swaps")


def league_schedule(owners: Owners, seats: int, games_per_bot: int, duplicate: bool = True) -> Schedule:
    """Returns a round-robin in which every bot plays the same number of games, at least `games_per_bot`.

    Raises BadInput if there are too few or too many bots.
    """
    _check_sizes(len(owners), seats, games_per_bot)
    if len(owners) > MAX_BOTS:
        raise BadInput(f"A league takes at most {MAX_BOTS} bots, not {len(owners)}. Split it into groups.")
    # This import is here because it loads NumPy, which would slow the start of a match.
    from doubloon_tournaments.schedule.round_robin import balance_neighbours, league_tables

    blocks_per_bot = -(-games_per_bot // seats)
    tables = league_tables(owners, seats, blocks_per_bot)
    tables_per_bot = len(tables) * seats // len(owners)
    visits = -(-blocks_per_bot // tables_per_bot)
    return Schedule(tuple(balance_neighbours(tables, visits)), visits * len(tables) * seats, duplicate)


def late_schedule(
    newcomer: int, bots: Sequence[int], owners: Owners, seats: int, games: int, duplicate: bool = True
) -> Schedule:
    """Returns a schedule for a bot that joins a league late, with its games spread evenly over `bots`.

    The schedule has the fewest whole blocks that give the newcomer `games` games.
    """
    opponents = [bot for bot in bots if bot != newcomer]
    _check_sizes(len(opponents) + 1, seats, games)
    unrelated = [bot for bot in opponents if owners[bot] is None or owners[bot] != owners[newcomer]]
    if len(unrelated) >= seats - 1:
        opponents = unrelated
    blocks = -(-games // seats)
    tables_for_equal_shares = len(opponents) // gcd(len(opponents), seats - 1)
    count = min(blocks, tables_for_equal_shares)
    return Schedule(_late_tables(newcomer, opponents, owners, seats, count), blocks * seats, duplicate)


def _late_tables(
    newcomer: int, opponents: list[int], owners: Owners, seats: int, count: int
) -> tuple[BotGroup, ...]:
    """Returns `count` tables that all include the newcomer.

    Opponents are taken from a queue that is refilled only when it is empty, so no opponent gets two tables
    more than another.
    """
    tables = []
    waiting: list[int] = []
    for _ in range(count):
        table = [newcomer]
        while len(table) < seats:
            waiting = waiting or list(opponents)
            present = {owners[bot] for bot in table} - {None}
            # Owners with the most bots still waiting go first. Otherwise their bots would be left to share
            # the last tables.
            queued = Counter(owners[bot] for bot in waiting if owners[bot] is not None)
            free = (bot for bot in waiting if bot not in table)
            table.append(min(free, key=lambda bot: (owners[bot] in present, -queued[owners[bot]])))
            waiting.remove(table[-1])
        tables.append(tuple(table))
    return tuple(tables)


def _check_sizes(bots: int, seats: int, games: int) -> None:
    if not 2 <= seats <= MAX_SEATS:
        raise BadInput(f"A table has 2 to {MAX_SEATS} seats, not {seats}.")
    if bots < seats:
        raise BadInput(f"{seats} seats need at least {seats} bots, not {bots}. Add bots, or use fewer seats.")
    if games < 1:
        raise BadInput(f"The number of games must be at least 1, not {games}.")
