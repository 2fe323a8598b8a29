"""Runs a league: commits to its secret, admits its bots, and plays until no game is missing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_tournaments.audit.same_code import find_same_code
from doubloon_tournaments.config.platform_names import warn_of_platform_names
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.league.bot_specs import BotSpecs
from doubloon_tournaments.league.forecast import check_playable, schedule_for
from doubloon_tournaments.league.plan import LeaguePlan, read_league_file
from doubloon_tournaments.league.resume_checks import check_plan_unchanged
from doubloon_tournaments.league.stages import begin_next_stage, play_until_settled
from doubloon_tournaments.results.standings import Standings, compute_standings, record_published_ratings
from doubloon_tournaments.runner.admission import Admission, Admitter, store_admissions
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions, check_same_protections, play_segment
from doubloon_tournaments.store import Competition, Segment, Store, StoredBot
from doubloon_tournaments.store.folder import BOT_STORE, RESULTS_HOME, claim_folder, has_results
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster


def locate_league(
    path: Path, out: Path | None, seed: int | None, *, needs_bots: bool = True
) -> tuple[LeaguePlan | None, Path]:
    """Returns the plan in the league file at `path`, and the league's results folder.

    If `path` is itself a results folder, this returns None and that folder.
    """
    if has_results(path):
        if out is not None or seed is not None:
            raise BadInput(f"{path} is resumed as it was started. Leave out --out and --seed.")
        return None, path
    plan = read_league_file(path, needs_bots=needs_bots)
    return plan if seed is None else replace(plan, seed=seed), out or RESULTS_HOME / path.stem


def commit_league(plan: LeaguePlan, folder: Path) -> Segment:
    """Draws the secret before the bots are entered, and returns the segment that holds its commitment.

    Calling this again returns the same commitment.
    """
    if plan.seed is not None:
        raise BadInput("A seed can be guessed, so it cannot be committed to. Remove the seed.")
    with claim_folder(folder, "league"):
        if not has_results(folder):
            Store.create(folder, _competition_for(plan), new_secret(None), None, early=True).close()
        with open_league(folder) as store:
            return store.segments()[0]


def start_or_resume_league(
    plan: LeaguePlan | None, folder: Path, pool: Pool, observer: RunObserver, cluster: Cluster | None = None
) -> Standings:
    """Plays the league to its end, and returns the standings. `plan` may be None if it has already started.

    Even with a cluster, the bots are admitted on this machine, so that a problem on a worker cannot get a bot
    listed as failed.
    """
    sandbox = None
    if plan is not None and not has_started(folder):
        check_playable(plan)
        warn_of_platform_names((entry.name for entry in plan.entrants), observer)
        sandbox = choose_sandbox(plan.sandbox)
    with claim_folder(folder, "league"):
        if has_started(folder):
            if plan is not None:
                with open_league(folder) as store:
                    check_plan_unchanged(plan, store, observer)
        elif plan is None or sandbox is None:
            raise BadInput(
                f"The league in {folder} has no bots yet. Start it with: doubloon league FILE --out {folder}"
            )
        else:
            _start(plan, folder, sandbox, pool, observer)
        with open_league(folder) as store:
            return play_league(store, pool, observer, cluster, sandbox=sandbox)


def open_league(folder: Path) -> Store:
    """Opens a results folder. Raises BadInput unless it holds a league."""
    store = Store.open(folder, for_writing=True)
    if (kind := store.competition.kind) != "league":
        store.close()
        raise BadInput(f"{folder} holds a {kind}, not a league. Results are never overwritten.")
    return store


def admitter_for(store: Store, sandbox: Sandbox | None = None) -> Admitter:
    """Returns an Admitter with the league's settings. Pass `sandbox` to avoid probing the machine again."""
    sandbox = sandbox or choose_sandbox(store.competition.settings["sandbox"])
    return Admitter(store.competition.setup, store.competition.limits, store.bot_store, sandbox)


def play_league(
    store: Store,
    pool: Pool,
    observer: RunObserver,
    cluster: Cluster | None = None,
    *,
    sandbox: Sandbox | None = None,
) -> Standings:
    """Plays the games that were set aside, and then every unfinished segment, and returns the standings.

    The caller must hold the folder's lock.
    """
    observer.notify(FolderOpened(store.folder))
    if store.finished:
        # A run can be killed between storing the last game that it plays again and publishing the ratings.
        return record_published_ratings(store) if store.replays.by_game() else compute_standings(store)
    # This lookup raises an error if the league began under a rules version that this release lacks.
    _ = store.competition.setup.ruleset
    admitter = admitter_for(store, sandbox)
    if admitter.sandbox.warning:
        observer.warn(admitter.sandbox.warning)
    specs, pending, standings = BotSpecs(store, admitter, observer), store.replays.pending(), None
    for replayed in store.segments():
        if count := sum(game in replayed.games for game in pending):
            check_same_protections(replayed, admitter.sandbox.protections, "This machine")
            observer.info(f"Playing {format_count(count, 'game')} again, on the same deals and seats.")
            with _pool_for(store, pool, observer, cluster) as chosen:
                options = RunOptions(only_replays=True)
                play_segment(
                    store, replayed, spec_of=specs.fetch, pool=chosen, observer=observer, options=options
                )
    while segment := next((one for one in store.segments() if one.finished_at is None), None):
        observer.info(_announcement(store, segment))
        store.restrict_protections(segment, admitter.sandbox.protections)
        with _pool_for(store, pool, observer, cluster) as chosen:
            play = partial(
                play_segment, store, spec_of=specs.fetch, pool=chosen, observer=observer, options=RunOptions()
            )
            play_until_settled(store, segment, play)
        with store.writing():
            store.finish_segment(segment.id, cut_short=False)
            begin_next_stage(store, admitter.sandbox.protections)
            standings = record_published_ratings(store)
    return standings or record_published_ratings(store)


def _pool_for(
    store: Store, pool: Pool, observer: RunObserver, cluster: Cluster | None
) -> AbstractContextManager[Pool]:
    return nullcontext(pool) if cluster is None else cluster.pool(store, pool, observer)


def _announcement(store: Store, segment: Segment) -> str:
    assert segment.schedule is not None
    bots, stored = segment.schedule.bots, store.games.count(segment.games)
    games, seats = len(segment.games), segment.schedule.seats
    is_late_entry = segment.id != 1 and segment.cut is None
    each = " for a late entry" if is_late_entry else f", {segment.schedule.games_per_bot:,} for each"
    resumed = f" Resuming with {stored:,} stored." if stored else ""
    commitment = f"Commitment to the deals: {segment.commitment}"
    deals = commitment if segment.seed is None else f"Practice deals, seed {segment.seed}."
    size = f"{games:,} games among {len(bots)} bots at {seats} seats{each}"
    if segment.cut is None:
        return f"{store.competition.name}: {size}.{resumed}\n{deals}"
    names = [bot.name for bot in store.bots() if bot.id in segment.cut.advanced]
    limit = "at most " if segment.cut.stage.settle else ""
    text = f"Stage {segment.stage}: {limit}{size}.{resumed}\nGoing on: {', '.join(names)}."
    return f"{text}\n{deals}" if segment.cut.added else text


def has_started(folder: Path) -> bool:
    """Returns whether the folder holds a league whose bots have been admitted and scheduled."""
    if not has_results(folder):
        return False
    with open_league(folder) as store:
        return store.segments()[0].schedule is not None


def _competition_for(plan: LeaguePlan, bots: int | None = None) -> Competition:
    settings = plan.settings() | {"named_bots": [entry.name for entry in plan.entries]}
    return Competition("league", plan.name, plan.conditions.setup(bots), plan.conditions.limits, settings)


def _start(plan: LeaguePlan, folder: Path, sandbox: Sandbox, pool: Pool, observer: RunObserver) -> None:
    entries = plan.entrants
    if has_results(folder):
        with open_league(folder) as store:
            if store.segments()[0].seed != plan.seed:
                raise BadInput(
                    f"{folder} is committed to other deals. Undo the change of seed, or choose another --out."
                )
    setup = plan.conditions.setup(len(entries))
    admitter = Admitter(setup, plan.conditions.limits, folder.absolute() / BOT_STORE, sandbox)
    observer.info(f"Freezing, building and starting {len(entries)} bots.")
    admissions = admitter.admit(entries, pool)
    playable = _playable_bots(admissions, observer)
    for finding in find_same_code(playable, admitter.bot_store):
        observer.warn(finding.evidence)
    competition = _competition_for(plan, len(playable))
    seats = competition.setup.seats
    if len(playable) < seats:
        raise BadInput(
            f"Only {len(playable)} of the {len(entries)} bots can play, and a table needs {seats}. "
            "Fix the others, or add sample bots under [bots]."
        )
    schedule = schedule_for(plan, [bot.owner for bot in playable], seats).among([bot.id for bot in playable])
    if not has_results(folder):
        Store.create(folder, competition, new_secret(plan.seed), plan.seed).close()
    with open_league(folder) as store, store.writing():
        store.set_competition(competition)
        store_admissions(store, admissions)
        store.schedule_segment(1, schedule, sandbox.protections)


def _playable_bots(admissions: Sequence[Admission], observer: RunObserver) -> list[StoredBot]:
    """Returns the bots that were admitted, and warns about each of the others."""
    for admission in admissions:
        if admission.bot.failure:
            details = admission.failure_details.strip()
            observer.warn(f"{admission.bot.name} is listed as failed, and does not play. {details}")
    return [admission.bot for admission in admissions if not admission.bot.failure]
