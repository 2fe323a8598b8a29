"""Internal. Decides which bots play each game, in which seats and on which deal. Bots are numbered from 0."""

from doubloon_tournaments.schedule.evenness import Balance as Balance, balance as balance
from doubloon_tournaments.schedule.formats import (
    MAX_BOTS as MAX_BOTS,
    compare_schedule as compare_schedule,
    late_schedule as late_schedule,
    league_schedule as league_schedule,
    match_schedule as match_schedule,
)
from doubloon_tournaments.schedule.plan import Schedule as Schedule
