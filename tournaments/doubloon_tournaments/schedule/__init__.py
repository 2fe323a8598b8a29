"""Who plays whom, in which seats and on which deal. Bots are numbered from 0."""

from doubloon_tournaments.schedule.evenness import Balance, balance
from doubloon_tournaments.schedule.formats import (
    MOST_BOTS,
    compare_schedule,
    late_schedule,
    league_schedule,
    match_schedule,
)
from doubloon_tournaments.schedule.plan import Schedule

__all__ = [
    "MOST_BOTS",
    "Balance",
    "Schedule",
    "balance",
    "compare_schedule",
    "late_schedule",
    "league_schedule",
    "match_schedule",
]
