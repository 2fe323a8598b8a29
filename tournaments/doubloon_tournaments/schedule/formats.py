"""The schedules of a match, a comparison, a league and a late entry."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from doubloon_common.errors import BadInput
from doubloon_tournaments.schedule.plan import BotGroup, Schedule

MOST_BOTS = 500
MOST_SEATS = 8


def match_schedule(seats: int, games: int, duplicate: bool = True) -> Schedule:
    """Exactly `games` games at one table, even if that cuts the last block short."""
    _check(seats, seats, games)
    return Schedule((tuple(range(seats)),), games, duplicate)


def compare_schedule(seats: int, games: int) -> Schedule:
    """Blocks of two games in which bots 0 and 1 change seats, and the others stay."""
    _check(seats, seats, games)
    return Schedule((tuple(range(seats)),), games, seat_rule="swaps")


def league_schedule(
    owners: Sequence[str | None], seats: int, games_per_bot: int, duplicate: bool = True
) -> Schedule:
    """A round-robin in which every bot plays the same number of games, `games_per_bot` or more.

    `owners` has an entry for each bot; None is a bot that shares its owner with no other.
    """
    _check(len(owners), seats, games_per_bot)
    if len(owners) > MOST_BOTS:
        raise BadInput(f"A league takes at most {MOST_BOTS} bots, not {len(owners)}. Split it into groups.")
    # These need numpy, which a match should not wait for.
    from doubloon_tournaments.schedule.round_robin import arranged, league_tables

    blocks_per_bot = -(-games_per_bot // seats)
    tables = league_tables(owners, seats, blocks_per_bot)
    tables_per_bot = len(tables) * seats // len(owners)
    visits = -(-blocks_per_bot // tables_per_bot)
    return Schedule(tuple(arranged(tables, visits)), visits * len(tables) * seats, duplicate)


def late_schedule(
    newcomer: int,
    field: Sequence[int],
    owners: Sequence[str | None],
    seats: int,
    games: int,
    duplicate: bool = True,
) -> Schedule:
    """The fewest whole blocks that give the newcomer `games` games, spread evenly over the field."""
    rivals = [bot for bot in field if bot != newcomer]
    _check(len(rivals) + 1, seats, games)
    strangers = [bot for bot in rivals if owners[bot] is None or owners[bot] != owners[newcomer]]
    if len(strangers) >= seats - 1:
        rivals = strangers
    blocks = -(-games // seats)
    tables_for_equal_shares = len(rivals) // gcd(len(rivals), seats - 1)
    count = min(blocks, tables_for_equal_shares)
    return Schedule(_late_tables(newcomer, rivals, owners, seats, count), blocks * seats, duplicate)


def _late_tables(
    newcomer: int, rivals: list[int], owners: Sequence[str | None], seats: int, count: int
) -> tuple[BotGroup, ...]:
    """Rivals leave a queue that is filled again only when empty, so none is two tables ahead of another."""
    tables = []
    waiting: list[int] = []
    for _ in range(count):
        table = [newcomer]
        while len(table) < seats:
            waiting = waiting or list(rivals)
            present = {owners[bot] for bot in table} - {None}
            # Owners with the most bots still waiting go first, or they would be left with each other.
            queued = Counter(owners[bot] for bot in waiting if owners[bot] is not None)
            free = (bot for bot in waiting if bot not in table)
            table.append(min(free, key=lambda bot: (owners[bot] in present, -queued[owners[bot]])))
            waiting.remove(table[-1])
        tables.append(tuple(table))
    return tuple(tables)


def _check(bots: int, seats: int, games: int) -> None:
    if not 2 <= seats <= MOST_SEATS:
        raise BadInput(f"A table has 2 to {MOST_SEATS} seats, not {seats}.")
    if bots < seats:
        raise BadInput(f"{seats} seats need at least {seats} bots, not {bots}. Add bots, or use fewer seats.")
    if games < 1:
        raise BadInput(f"The number of games must be at least 1, not {games}.")
