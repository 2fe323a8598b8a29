"""How even a schedule is, worked out table by table and not game by game."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from doubloon_tournaments.schedule.plan import BotGroup, Schedule
from doubloon_tournaments.schedule.seatings import Seating


@dataclass(frozen=True)
class Balance:
    """Counts of games. Two bots of one owner that never meet are left out of the fewest and most."""

    games: dict[int, int]
    """For each bot in the schedule."""
    fewest_meetings: int
    most_meetings: int
    fewest_as_neighbours: int
    """Of one bot in the next seat after another."""
    most_as_neighbours: int
    same_owner_games: int


def balance(schedule: Schedule, owners: Sequence[str | None] | None = None) -> Balance:
    """Count the games of each bot and each pair. `owners` is indexed by bot."""
    games: Counter[int] = Counter()
    meetings: Counter[tuple[int, int]] = Counter()
    neighbours: Counter[tuple[int, int]] = Counter()
    same_owner_games = 0

    def related(a: int, b: int) -> bool:
        return owners is not None and owners[a] is not None and owners[a] == owners[b]

    @cache
    def neighbours_in(played: int) -> Counter[tuple[int, int]]:
        return left_hand_neighbours(schedule.cycle, played)

    for table, played in _games_by_table(schedule):
        pairs = list(combinations(sorted(table), 2))
        for bot in table:
            games[bot] += played
        for pair in pairs:
            meetings[pair] += played
        for (right, left), times in neighbours_in(played).items():
            neighbours[table[right], table[left]] += times
        if any(related(*pair) for pair in pairs):
            same_owner_games += played

    bots = sorted(games)
    rivals = [pair for pair in combinations(bots, 2) if meetings[pair] or not related(*pair)]
    met = [meetings[pair] for pair in rivals] or [0]
    beside = [neighbours[pair] for a, b in rivals for pair in ((a, b), (b, a))] or [0]
    by_bot = {bot: games[bot] for bot in bots}
    return Balance(by_bot, min(met), max(met), min(beside), max(beside), same_owner_games)


def left_hand_neighbours(cycle: Sequence[Seating], games: int) -> Counter[tuple[int, int]]:
    """For each (a, b), in how many of a table's first games position b sits next after position a."""
    whole_cycles, rest = divmod(games, len(cycle))
    counts: Counter[tuple[int, int]] = Counter()
    for number, seating in enumerate(cycle):
        for seat, position in enumerate(seating):
            counts[seating[seat - 1], position] += whole_cycles + (number < rest)
    return +counts


def _games_by_table(schedule: Schedule) -> Iterator[tuple[BotGroup, int]]:
    size = schedule.block_size
    visits, rest = divmod(schedule.games, len(schedule.tables) * size)
    for number, table in enumerate(schedule.tables):
        yield table, visits * size + min(size, max(0, rest - number * size))
