"""Works out from a league's plan whether it can be played, and how long and balanced its schedule is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.names import normalized_owners
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.schedule import Balance, Schedule, balance, league_schedule

MAX_GAMES = 1_000_000_000


@dataclass(frozen=True)
class Forecast:
    """The size, balance and longest running time of a league, as `--dry-run` shows them."""

    bots: int
    seats: int
    games: int
    balance: Balance
    worst_hours: float
    """How long the league would take on one core if every bot used all of its time."""


def forecast(plan: LeaguePlan) -> Forecast:
    """Returns the league's forecast, without starting any bot. Raises BadInput if it cannot be played."""
    check_playable(plan)
    owners = normalized_owners(entry.owner for entry in plan.entrants)
    setup, limits = plan.conditions.setup(len(owners)), plan.conditions.limits
    schedule = schedule_for(plan, owners, setup.seats)
    max_moves = setup.ruleset.estimated_moves(setup.seats, setup.rules)
    hours = schedule.games * (max_moves * limits.move_time + setup.seats * limits.time_bank) / 3600
    return Forecast(len(owners), setup.seats, schedule.games, balance(schedule, owners), hours)


def check_playable(plan: LeaguePlan) -> None:
    """Raises BadInput if a named bot cannot be found, or if there are too few bots or too many games."""
    for entry in plan.entries:
        try:
            entry.source(plan.conditions.game)
        except BadInput as error:
            raise BadInput(f"The bot {entry.name}: {error}") from None
    bots = len(plan.entrants)
    _check_size(plan, bots, plan.conditions.setup(bots).seats)


def schedule_for(plan: LeaguePlan, owners: Sequence[str | None], seats: int) -> Schedule:
    """Returns the league's schedule for bots that are numbered from 0 and have these owners."""
    _check_size(plan, len(owners), seats)
    return league_schedule(normalized_owners(owners), seats, plan.games_per_bot, plan.duplicate)


def _check_size(plan: LeaguePlan, bots: int, seats: int) -> None:
    if bots < seats:
        raise BadInput(f"{seats} seats need at least {seats} bots, not {bots}. Add bots, or set fewer seats.")
    if bots * plan.games_per_bot // seats > MAX_GAMES:
        raise BadInput(f"A league has at most {MAX_GAMES:,} games. Lower games_per_bot.")
