"""Adds a stage to a finished league, as a published amendment."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.stages import MAX_GAMES_PER_BOT, MAX_KEEP, MIN_KEEP, Stage
from doubloon_tournaments.league.amend import checked_reason
from doubloon_tournaments.league.forecast import check_game_count, check_table_is_filled
from doubloon_tournaments.league.run import admitter_for, open_league, play_league
from doubloon_tournaments.league.stages import begin_stage
from doubloon_tournaments.results.standings import Standings
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import locked

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster


def extend_league(
    folder: Path,
    games_per_bot: int,
    top: int | None,
    reason: str,
    pool: Pool,
    observer: RunObserver,
    cluster: Cluster | None = None,
) -> Standings:
    """Adds a stage among the best `top` bots, or among all, plays it, and returns the new standings.

    Its deals come from a new secret. Repeating the call resumes the stage, and does not add another.
    """
    reason, stage = checked_reason(reason), Stage(top, games_per_bot)
    if not 1 <= games_per_bot <= MAX_GAMES_PER_BOT:
        raise BadInput(f"--extend must be from 1 to {MAX_GAMES_PER_BOT:,} games, not {games_per_bot:,}.")
    if top is not None and not MIN_KEEP <= top <= MAX_KEEP:
        raise BadInput(f"--top must be from {MIN_KEEP} to {MAX_KEEP} bots, not {top:,}.")
    with open_league(folder) as store, locked(store.folder):
        if _is_last_extension(store, stage, reason):
            observer.info("This stage has already been added. To add another like it, give another --reason.")
            return play_league(store, pool, observer, cluster)
        _check_can_be_added(store, stage, folder)
        sandbox = admitter_for(store).sandbox
        with store.writing():
            segment = begin_stage(store, stage, sandbox.protections, added=True)
            details = {"stage": segment.stage, "games_per_bot": games_per_bot, "top": top}
            store.add_amendment("extend", None, reason, details)
        return play_league(store, pool, observer, cluster, sandbox=sandbox)


def _is_last_extension(store: Store, stage: Stage, reason: str) -> bool:
    cut = store.segments()[-1].cut
    reasons = [amendment.reason for amendment in store.amendments() if amendment.action == "extend"]
    return cut is not None and cut.stage == stage and reasons[-1:] == [reason]


def _check_can_be_added(store: Store, stage: Stage, folder: Path) -> None:
    if not store.finished:
        raise BadInput(f"Only a finished league can be extended. Finish it with: doubloon league {folder}")
    bots, seats = store.active_bots(), store.competition.setup.seats
    if len(bots) < MIN_KEEP:
        raise BadInput("Fewer than two bots are left in this league, so more games would change nothing.")
    if stage.keep is not None:
        check_table_is_filled("--top", stage.keep, sum(bot.house for bot in bots), seats)
    check_game_count(min(stage.keep or len(bots), len(bots)) * stage.games_per_bot // seats, "--extend")
