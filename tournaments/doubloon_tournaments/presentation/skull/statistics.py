"""Statistics of a bot's challenges and bluffs in Skull."""

from __future__ import annotations

from collections.abc import Callable

from doubloon_rules.skull.ruleset import Tally
from doubloon_tournaments.presentation.statistics import BarChart, Rate, Rounds, Statistics


def skull_statistics(rounds: Rounds) -> Statistics:
    """Returns how often a bot bid, bluffed and won its challenges in these rounds."""
    # A seat that is out places no card.
    tallies = [(tally, times) for (_, row), times in rounds.items() if (tally := Tally(*row)).placed]

    def total(amount: Callable[[Tally], int]) -> int:
        return sum(amount(tally) * times for tally, times in tallies)

    games = sum(times for (number, _), times in rounds.items() if number == 1)
    played, bids = total(lambda _: 1), total(lambda tally: tally.bid > 0)
    challenges, won = total(lambda tally: tally.challenged), total(lambda tally: tally.succeeded)
    bluffs = total(lambda tally: tally.bluffed)
    rates = [
        Rate("Rounds with a bid", bids, played),
        Rate("Rounds as challenger", challenges, played),
        Rate("Challenges won", won, challenges),
        Rate("Bids that were bluffs", bluffs, bids),
        Rate("Bluffs called", total(lambda tally: tally.bluffed and tally.challenged), bluffs),
        Rate("Cards lost", challenges - won, games, "a game"),
    ]
    by_bid = BarChart.of(
        "Challenges won by bid",
        "How often it turned that many cards without finding a skull.",
        ((tally.bid, bool(tally.succeeded), times) for tally, times in tallies if tally.challenged),
    )
    bluffs_by_bid = BarChart.of(
        "Bluffs by bid",
        "How often its highest bid of a round would have turned its own skull.",
        ((tally.bid, bool(tally.bluffed), times) for tally, times in tallies if tally.bid),
    )
    return Statistics(rates, [by_bid, bluffs_by_bid], [])
