"""A league: committed to its secret, then started, then played until no game is missing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.league.bot_specs import BotSpecs
from doubloon_tournaments.league.forecast import check_playable, schedule_for
from doubloon_tournaments.league.plan import LeaguePlan, read_league_file
from doubloon_tournaments.league.resume_checks import check_same
from doubloon_tournaments.results.standings import Standings, compute_standings, publish
from doubloon_tournaments.runner.admission import Admission, Admitter, store_admissions
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions, play_stage
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store import Competition, Stage, Store, StoredBot
from doubloon_tournaments.store.folder import BOT_STORE, RESULTS_HOME, claim_folder, has_results
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster


def locate_league(
    path: Path, out: Path | None, seed: int | None, *, needs_bots: bool = True
) -> tuple[LeaguePlan | None, Path]:
    """The plan in a league file and its results folder; or for a results folder, no plan and that folder."""
    if has_results(path):
        if out is not None or seed is not None:
            raise BadInput(f"{path} is resumed as it was started. Leave out --out and --seed.")
        return None, path
    plan = read_league_file(path, needs_bots=needs_bots)
    return plan if seed is None else replace(plan, seed=seed), out or RESULTS_HOME / path.stem


def commit_league(plan: LeaguePlan, folder: Path) -> Stage:
    """Draws the secret before the bots are in. Asked again, it gives the same commitment."""
    if plan.seed is not None:
        raise BadInput("A seed can be guessed, so it cannot be committed to. Remove the seed.")
    with claim_folder(folder, "league"):
        if not has_results(folder):
            Store.create(folder, _event(plan), new_secret(None), None, early=True).close()
        with open_league(folder) as store:
            return store.stages()[0]


def start_or_resume_league(
    plan: LeaguePlan | None, folder: Path, pool: Pool, observer: RunObserver, cluster: Cluster | None = None
) -> Standings:
    """Starts the league, or resumes it. Without a plan it must have been started.

    With a cluster, bots are still admitted here, so that no worker's trouble can list one as failed.
    """
    sandbox = None
    if plan is not None and not has_started(folder):
        check_playable(plan)
        sandbox = choose_sandbox(plan.sandbox)
    with claim_folder(folder, "league"):
        if has_started(folder):
            if plan is not None:
                with open_league(folder) as store:
                    check_same(plan, store, observer)
        elif plan is None or sandbox is None:
            raise BadInput(
                f"The league in {folder} has no bots yet. Start it with: doubloon league FILE --out {folder}"
            )
        else:
            _start(plan, folder, sandbox, pool, observer)
        with open_league(folder) as store:
            return play_league(store, pool, observer, cluster, sandbox=sandbox)


def open_league(folder: Path) -> Store:
    store = Store.open(folder)
    if store.competition.kind != "league":
        store.close()
        raise BadInput(
            f"{folder} holds a {store.competition.kind}, not a league. Results are never overwritten."
        )
    return store


def admitter_for(store: Store, sandbox: Sandbox | None = None) -> Admitter:
    """`sandbox` is the one that the league's setting gives, if the machine has already been probed."""
    event = store.competition
    return Admitter(
        event.setup, event.limits, store.bot_store, sandbox or choose_sandbox(event.settings["sandbox"])
    )


def play_league(
    store: Store,
    pool: Pool,
    observer: RunObserver,
    cluster: Cluster | None = None,
    *,
    sandbox: Sandbox | None = None,
) -> Standings:
    """Plays every stage that is unfinished. The caller holds the folder's lock."""
    observer.notify(FolderOpened(store.folder))
    if store.finished:
        return compute_standings(store)
    # This refuses a league that began under rules that this release does not have.
    _ = store.competition.setup.ruleset
    admitter = admitter_for(store, sandbox)
    if admitter.sandbox.warning:
        observer.warn(admitter.sandbox.warning)
    specs = BotSpecs(store, admitter, observer)
    for stage in store.stages():
        if stage.finished_at is None:
            observer.info(_announcement(store, stage))
            store.keep_protections(stage, admitter.sandbox.protections)
            with nullcontext(pool) if cluster is None else cluster.pool(store, pool, observer) as chosen:
                play_stage(store, stage, specs.fetch, chosen, observer, RunOptions())
            with store.writing():
                store.finish_stage(stage.id, cut_short=False)
                standings = publish(store)
    return standings


def _among(bots: Sequence[StoredBot], schedule: Schedule) -> Schedule:
    """A schedule for bots numbered from 0, turned into one for these."""
    return replace(
        schedule, tables=tuple(tuple(bots[number].id for number in table) for table in schedule.tables)
    )


def _announcement(store: Store, stage: Stage) -> str:
    assert stage.schedule is not None
    bots, stored = {bot for table in stage.schedule.tables for bot in table}, store.games.count(stage.games)
    games, seats = len(stage.games), stage.schedule.seats
    each = f", {stage.schedule.games_per_bot:,} for each" if stage.id == 1 else " for a late entry"
    resumed = f" Resuming with {stored:,} stored." if stored else ""
    deals = (
        f"Commitment to the deals: {stage.commitment}"
        if stage.seed is None
        else f"Practice deals, seed {stage.seed}."
    )
    size = f"{games:,} games among {len(bots)} bots at {seats} seats{each}"
    return f"{store.competition.name}: {size}.{resumed}\n{deals}"


def has_started(folder: Path) -> bool:
    if not has_results(folder):
        return False
    with open_league(folder) as store:
        return store.stages()[0].schedule is not None


def _event(plan: LeaguePlan, bots: int | None = None) -> Competition:
    setup = plan.conditions.setup(bots)
    return Competition(
        "league",
        plan.name,
        setup,
        plan.conditions.limits,
        plan.settings() | {"named_bots": [entry.name for entry in plan.entries]},
    )


def _start(plan: LeaguePlan, folder: Path, sandbox: Sandbox, pool: Pool, observer: RunObserver) -> None:
    entries = plan.entrants
    if has_results(folder):
        with open_league(folder) as store:
            if store.stages()[0].seed != plan.seed:
                raise BadInput(
                    f"{folder} is committed to other deals. Undo the change of seed, or choose another --out."
                )
    admitter = Admitter(
        plan.conditions.setup(len(entries)), plan.conditions.limits, folder.absolute() / BOT_STORE, sandbox
    )
    observer.info(f"Freezing, building and starting {len(entries)} bots.")
    admissions = admitter.admit(entries, pool)
    sound = _sound(admissions, observer)
    event = _event(plan, len(sound))
    if len(sound) < event.setup.seats:
        raise BadInput(
            f"Only {len(sound)} of the {len(entries)} bots can play, and a table needs {event.setup.seats}. "
            "Mend the others, or add sample bots under [bots]."
        )
    schedule = _among(sound, schedule_for(plan, [bot.owner for bot in sound], event.setup.seats))
    if not has_results(folder):
        Store.create(folder, event, new_secret(plan.seed), plan.seed).close()
    with open_league(folder) as store, store.writing():
        store.set_competition(event)
        store_admissions(store, admissions)
        store.schedule_stage(1, schedule, sandbox.protections)


def _sound(admissions: Sequence[Admission], observer: RunObserver) -> list[StoredBot]:
    for admission in admissions:
        if admission.bot.failure:
            observer.warn(
                f"{admission.bot.name} is listed as failed, and does not play. "
                f"{admission.failure_details.strip()}"
            )
    return [admission.bot for admission in admissions if not admission.bot.failure]
