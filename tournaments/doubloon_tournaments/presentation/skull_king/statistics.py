"""Statistics of a bot's bids and points in Skull King."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from doubloon_rules.skull_king.scoring import SheetLine
from doubloon_tournaments.presentation.statistics import BarChart, Heatmap, Rate, Rounds, Statistics


def skull_king_statistics(rounds: Rounds) -> Statistics:
    """Returns how accurately a bot bid in these rounds, and the points and bonuses that it got."""
    lines = [(number, SheetLine(*row), times) for (number, row), times in rounds.items()]

    def total(amount: Callable[[SheetLine], int]) -> int:
        return sum(amount(line) * times for _, line, times in lines)

    played, zero_bids = sum(rounds.values()), total(lambda line: line.bid == 0)
    exact_bid_bonuses = total(lambda line: line.bonus * (line.bid == line.tricks))
    outcomes: Counter[tuple[int, int]] = Counter()
    for _, line, times in lines:
        outcomes[line.bid, line.tricks] += times
    rates = [
        Rate("Exact bids", total(lambda line: line.bid == line.tricks), played),
        Rate("Took too many", total(lambda line: line.tricks > line.bid), played),
        Rate("Took too few", total(lambda line: line.tricks < line.bid), played),
        Rate("Zero bids", zero_bids, played),
        Rate("Zero bids made", total(lambda line: line.bid == line.tricks == 0), zero_bids),
        Rate("Bonuses captured", total(lambda line: line.bonus), played, "a round"),
        Rate("Bonuses on exact bids", exact_bid_bonuses, played, "a round"),
        Rate("Points", total(lambda line: line.points), played, "a round"),
    ]
    by_round = BarChart.of(
        "Exact bids by round",
        "How often it took just what it bid.",
        ((number, line.bid == line.tricks, times) for number, line, times in lines),
    )
    note = "Rounds, shaded by their share of the row. The exact bids are outlined."
    heatmap = Heatmap("Bid against tricks taken", note, "Bid", "Tricks taken", outcomes)
    return Statistics(rates, [by_round], [heatmap])
