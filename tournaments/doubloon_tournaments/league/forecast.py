"""Works out from a league's plan whether it can be played, and how long and balanced its schedule is."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_tournaments.config.names import normalized_owners
from doubloon_tournaments.launch.forked_process import can_fork
from doubloon_tournaments.launch.samples import is_sample
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.runner.start_count import planned_starts
from doubloon_tournaments.schedule import Balance, Schedule, balance, league_schedule
from doubloon_tournaments.stages import format_of

MAX_GAMES = 1_000_000_000
# These costs are multiples of the time that a new Python takes to import the SDK, which shows how fast the
# machine is. They fit the leagues of benchmarks/everyday_speed.py.
START_COST, FORK_COST, DECISION_COST = 1.3, 0.3, 1 / 1500


@dataclass(frozen=True)
class StageForecast:
    """The size of one stage, if no tie keeps more bots. The field names are keys in the JSON output."""

    stage: int
    bots: int
    """How many bots play, including house bots that fill seats."""
    games: int
    games_per_bot: int
    settle: int | None


@dataclass(frozen=True)
class Forecast:
    """The size, balance and longest running time of a league, as `--dry-run` shows them."""

    bots: int
    seats: int
    games: int
    """The games of all stages, if none ends early."""
    balance: Balance
    """The balance of the first stage."""
    stages: list[StageForecast]
    worst_hours: float
    """How long the league would take on one core if every bot used all of its time."""
    starts: int
    """About how many bot processes are started, counting the one that admits each bot."""
    decisions: int
    quick_hours: float
    """About how long it would take on one core of this machine if every bot answered at once."""


def forecast(plan: LeaguePlan, jobs: int = 1) -> Forecast:
    """Returns the league's forecast, without starting any bot. Raises BadInput if it cannot be played."""
    check_playable(plan)
    owners = normalized_owners(entry.owner for entry in plan.entrants)
    setup, limits = plan.conditions.setup(len(owners)), plan.conditions.limits
    schedule = schedule_for(plan, owners, setup.seats)
    stages = [StageForecast(1, len(owners), schedule.games, schedule.games_per_bot, None)]
    contenders = sum(not entry.house for entry in plan.entrants)
    samples = {bot for bot, entry in enumerate(plan.entrants) if is_sample(entry, setup.game)}
    starts = len(owners) + planned_starts(schedule, samples, limits.games_per_sitting, jobs)
    for number, stage in enumerate(plan.stages, 2):
        bots = max(min(stage.keep or contenders, contenders), setup.seats)
        later = format_of(stage).schedule([None] * bots, setup.seats, plan.duplicate)
        stages.append(StageForecast(number, bots, later.games, later.games_per_bot, stage.settle))
        starts += planned_starts(later, (), limits.games_per_sitting, jobs)
    games = sum(stage.games for stage in stages)
    max_moves = setup.ruleset.estimated_moves(setup.seats, setup.rules)
    hours = games * (max_moves * limits.move_time + setup.seats * limits.time_bank) / 3600
    decisions = games * max_moves
    start_cost = FORK_COST if plan.sandbox == "off" and can_fork() else START_COST
    quick_hours = (starts * start_cost + decisions * DECISION_COST) * _seconds_to_import_sdk() / 3600
    evenness = balance(schedule, owners)
    return Forecast(len(owners), setup.seats, games, evenness, stages, hours, starts, decisions, quick_hours)


def _seconds_to_import_sdk() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-P", "-c", "import doubloon.internal.client"], check=False)
    return time.perf_counter() - started


def check_playable(plan: LeaguePlan) -> None:
    """Raises BadInput if a named bot cannot be found, or if there are too few bots or too many games."""
    for entry in plan.entries:
        try:
            entry.source(plan.conditions.game)
        except BadInput as error:
            raise BadInput(f"The bot {entry.name}: {error}") from None
    bots = len(plan.entrants)
    seats = plan.conditions.setup(bots).seats
    _check_size(plan, bots, seats)
    for stage in plan.stages:
        check_table_is_filled("keep", stage.keep or bots, sum(entry.house for entry in plan.entrants), seats)


def check_table_is_filled(setting: str, keep: int, house_bots: int, seats: int) -> None:
    """Raises BadInput if the bots that a cut keeps, and the house bots, are too few for a table."""
    if keep + house_bots < seats:
        raise BadInput(
            f"{setting} is {keep}, but a table has {seats} seats, and the league has "
            f"{format_count(house_bots, 'house bot')} to fill them. Raise it to {seats - house_bots} or more."
        )


def check_game_count(games: int, setting: str) -> None:
    """Raises BadInput, and advises lowering `setting`, if these are too many games for a league."""
    if games > MAX_GAMES:
        raise BadInput(f"A league has at most {MAX_GAMES:,} games. Lower {setting}.")


def schedule_for(plan: LeaguePlan, owners: Sequence[str | None], seats: int) -> Schedule:
    """Returns the league's schedule for bots that are numbered from 0 and have these owners."""
    _check_size(plan, len(owners), seats)
    return league_schedule(normalized_owners(owners), seats, plan.games_per_bot, plan.duplicate)


def _check_size(plan: LeaguePlan, bots: int, seats: int) -> None:
    if bots < seats:
        raise BadInput(f"{seats} seats need at least {seats} bots, not {bots}. Add bots, or set fewer seats.")
    later = sum(min(stage.keep or bots, bots) * stage.games_per_bot for stage in plan.stages)
    check_game_count((bots * plan.games_per_bot + later) // seats, "games_per_bot")
