"""What a league's file alone tells: whether it can be played, and how long and even its schedule is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_owners
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.schedule import Balance, Schedule, balance, league_schedule

MOST_GAMES = 1_000_000_000


@dataclass(frozen=True)
class Forecast:
    bots: int
    seats: int
    games: int
    balance: Balance
    worst_hours: float
    """On one core, if every bot used all its time."""


def forecast(plan: LeaguePlan) -> Forecast:
    check_playable(plan)
    owners = normalized_owners(entry.owner for entry in plan.entrants)
    setup, limits = plan.conditions.setup(len(owners)), plan.conditions.limits
    schedule = schedule_for(plan, owners, setup.seats)
    seconds = (
        setup.ruleset.most_moves(setup.seats, setup.rules) * limits.move_time + setup.seats * limits.time_bank
    )
    return Forecast(
        len(owners), setup.seats, schedule.games, balance(schedule, owners), schedule.games * seconds / 3600
    )


def check_playable(plan: LeaguePlan) -> None:
    for entry in plan.entries:
        try:
            entry.source(plan.conditions.game)
        except BadInput as error:
            raise BadInput(f"The bot {entry.name}: {error}") from None
    bots = len(plan.entrants)
    _check_size(plan, bots, plan.conditions.setup(bots).seats)


def schedule_for(plan: LeaguePlan, owners: Sequence[str | None], seats: int) -> Schedule:
    _check_size(plan, len(owners), seats)
    return league_schedule(normalized_owners(owners), seats, plan.games_per_bot, plan.duplicate)


def _check_size(plan: LeaguePlan, bots: int, seats: int) -> None:
    if bots < seats:
        raise BadInput(f"{seats} seats need at least {seats} bots, not {bots}. Add bots, or set fewer seats.")
    if bots * plan.games_per_bot // seats > MOST_GAMES:
        raise BadInput(f"A league has at most {MOST_GAMES:,} games. Lower games_per_bot.")
