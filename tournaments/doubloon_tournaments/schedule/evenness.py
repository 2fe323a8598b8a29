"""Measures how evenly a schedule treats its bots. It counts by table, so it need not visit every game."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from doubloon_tournaments.schedule.plan import BotGroup, Owners, Schedule
from doubloon_tournaments.schedule.seatings import Seating


@dataclass(frozen=True)
class Balance:
    """Counts of games that show how even a schedule is.

    The `fewest_` and `most_` fields leave out pairs of bots that have the same owner and never meet.
    """

    games: dict[int, int]
    """The number of games that each bot in the schedule plays."""
    fewest_meetings: int
    """The fewest games that any two bots play together."""
    most_meetings: int
    fewest_as_neighbours: int
    """The fewest games in which any one bot sits directly to the left of any other."""
    most_as_neighbours: int
    same_owner_games: int
    """The number of games that include two bots with the same owner."""


def balance(schedule: Schedule, owners: Owners | None = None) -> Balance:
    """Counts the games of each bot and of each pair of bots in the schedule."""
    games: Counter[int] = Counter()
    meetings: Counter[tuple[int, int]] = Counter()
    neighbours: Counter[tuple[int, int]] = Counter()
    same_owner_games = 0

    def same_owner(a: int, b: int) -> bool:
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
        if any(same_owner(*pair) for pair in pairs):
            same_owner_games += played

    bots = sorted(games)
    counted_pairs = [pair for pair in combinations(bots, 2) if meetings[pair] or not same_owner(*pair)]
    meeting_counts = [meetings[pair] for pair in counted_pairs] or [0]
    neighbour_counts = [neighbours[pair] for a, b in counted_pairs for pair in ((a, b), (b, a))] or [0]
    extremes = min(meeting_counts), max(meeting_counts), min(neighbour_counts), max(neighbour_counts)
    return Balance({bot: games[bot] for bot in bots}, *extremes, same_owner_games)


def left_hand_neighbours(cycle: Sequence[Seating], games: int) -> Counter[tuple[int, int]]:
    """Counts, for each (a, b), how many of a table's first `games` games have position b left of a."""
    whole_cycles, rest = divmod(games, len(cycle))
    counts: Counter[tuple[int, int]] = Counter()
    for number, seating in enumerate(cycle):
        for seat, position in enumerate(seating):
            counts[seating[seat - 1], position] += whole_cycles + (number < rest)
    return +counts


def _games_by_table(schedule: Schedule) -> Iterator[tuple[BotGroup, int]]:
    """Yields each table with the number of games that it plays."""
    size = schedule.block_size
    visits, rest = divmod(schedule.games, len(schedule.tables) * size)
    for number, table in enumerate(schedule.tables):
        yield table, visits * size + min(size, max(0, rest - number * size))
