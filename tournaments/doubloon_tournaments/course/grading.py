"""Plays each team's bot against the references, and stores the games.

A table has one team's bot, and a copy of one reference in each other seat. All tables of a segment play the
same deals. Work that is new or has changed gets a new segment, whose secret is drawn after it is frozen.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_rules.registry import Setup
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.course.people import SUBMISSIONS, Course
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.bot_specs import BotSpecs
from doubloon_tournaments.runner.admission import Admission, Admitter, store_admissions
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions, play_segment
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.folder import BOT_STORE, check_unused, has_results
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

KIND = "grade"
MAX_GAMES = 100_000


@dataclass(frozen=True)
class GradingPlan:
    """What every team's bot plays."""

    setup: Setup
    limits: Limits
    references: Sequence[Entry]
    games: int
    """The number of games against each reference, before it is rounded up to whole blocks."""

    def __post_init__(self) -> None:
        if not 1 <= self.games <= MAX_GAMES:
            raise BadInput(f"--games must be from 1 to {MAX_GAMES:,}, not {self.games:,}.")

    def competition(self) -> Competition:
        """Returns what is stored of the plan. It must be the same whenever its folder is used again."""
        references = [
            [entry.name, content_hash(entry.source(self.setup.game)), entry.params]
            for entry in self.references
        ]
        games = -(-self.games // self.setup.seats) * self.setup.seats
        settings = {"games": games, "references": references, "sandbox": "required"}
        return Competition(KIND, f"{self.setup.ruleset.title} grading", self.setup, self.limits, settings)


def current_bots(store: Store) -> dict[str, StoredBot]:
    """Returns the latest version of each team's bot, by alias."""
    return {bot.owner: bot for bot in store.bots() if bot.owner and not bot.house}


def check_can_grade(course: Course, plan: GradingPlan, folder: Path) -> Sandbox:
    """Returns the sandbox. Raises BadInput if there is none, or no work, or `folder` holds something else."""
    if not any(course.submission(team).exists() for team in course.teams):
        raise BadInput(f"{course.folder / SUBMISSIONS} has no team's bot. Import the students' work first.")
    if has_results(folder):
        with Store.open(folder) as store:
            _check_unchanged(store, plan.competition())
    else:
        check_unused(folder)
    sandbox = choose_sandbox("auto")
    if sandbox.bubblewrap is None:
        raise BadInput(f"Students' bots are graded only in the sandbox. {sandbox.warning}")
    return sandbox


def _check_unchanged(store: Store, planned: Competition) -> None:
    def described(competition: Competition) -> dict[str, Any]:
        return {**competition.setup.as_dict(), **asdict(competition.limits), **competition.settings}

    if store.competition.kind != KIND:
        raise BadInput(f"{store.folder} holds a {store.competition.kind}. Choose another --out.")
    stored = described(store.competition)
    if changed := [key for key, value in described(planned).items() if stored.get(key) != value]:
        raise BadInput(
            f"{store.folder} was graded with another setting of {', '.join(changed)}. All teams need the "
            "same settings, so repeat the first command, or choose another --out to grade everyone again."
        )


class Grader:
    """Plays the games that a course's submissions still need. The caller must hold the folder's lock."""

    def __init__(
        self,
        plan: GradingPlan,
        folder: Path,
        sandbox: Sandbox,
        pool: Pool,
        observer: RunObserver,
        cluster: Cluster | None = None,
    ) -> None:
        self._plan, self._folder = plan, folder
        self._pool, self._observer, self._cluster = pool, observer, cluster
        self._admitter = Admitter(plan.setup, plan.limits, folder.absolute() / BOT_STORE, sandbox)

    def play(self, course: Course) -> None:
        """Finishes any stopped run with the bots that it froze, and then plays the work that is new."""
        if warning := self._admitter.sandbox.warning:
            self._observer.warn(warning)
        if has_results(self._folder):
            with Store.open(self._folder) as store:
                self._play_unfinished(store)
                stored, current = store.bots(), current_bots(store)
        else:
            stored, current = [], {}
        references = [] if stored else self._admit_references()
        names = [bot.name for bot in (*stored, *(admission.bot for admission in references))]
        admissions = [*references, *self._admit_new_work(course, current, names)]
        if not admissions:
            return
        if not has_results(self._folder):
            Store.create(self._folder, self._plan.competition(), new_secret(None), None).close()
        with Store.open(self._folder) as store:
            with store.writing():
                self._schedule(store, admissions)
            self._play_unfinished(store)

    def _admit_references(self) -> list[Admission]:
        entries: list[Entry] = []
        taken = [reference.name for reference in self._plan.references]
        for reference in self._plan.references:
            for copy in range(self._plan.setup.seats - 1):
                taken.append(unique_name(reference.name, taken) if copy else reference.name)
                entries.append(replace(reference, name=taken[-1], owner=reference.name, house=True))
        admissions = self._admitter.admit(entries, self._pool)
        for admission in admissions:
            if admission.bot.failure:
                details = admission.failure_details.strip()
                raise BadInput(f"The reference {admission.bot.owner} cannot play. {details}")
        return admissions

    def _admit_new_work(
        self, course: Course, current: dict[str, StoredBot], names: list[str]
    ) -> list[Admission]:
        """Admits each bot that has not been graded as it is now. One that failed gets another try."""
        entries = []
        # The bots' ids are in the order of the aliases, since the roster's order would show whose they are.
        for team in sorted(course.teams, key=lambda team: team.alias):
            entry = Entry(
                unique_name(team.alias, names), team.alias, course.folder / SUBMISSIONS, owner=team.alias
            )
            if course.submission(team).exists() and not self._is_graded(entry, current.get(team.alias)):
                entries.append(entry)
        if entries:
            self._observer.info(f"Freezing, building and starting {format_count(len(entries), 'bot')}.")
        admissions = self._admitter.admit(entries, self._pool) if entries else []
        known = {(bot.owner, bot.hash, bot.failure) for bot in current.values() if bot.failure}
        return [new for new in admissions if (new.bot.owner, new.bot.hash, new.bot.failure) not in known]

    def _is_graded(self, entry: Entry, bot: StoredBot | None) -> bool:
        return (
            bot is not None
            and not bot.failure
            and bot.hash == content_hash(entry.source(self._plan.setup.game))
        )

    def _schedule(self, store: Store, admissions: Sequence[Admission]) -> None:
        segment = store.segments()[-1]
        any_plays = any(not (admission.bot.failure or admission.bot.house) for admission in admissions)
        if any_plays and segment.schedule is not None:
            segment = store.add_segment(new_secret(None), None)
        numbered = [
            replace(admission, bot=replace(admission.bot, id=number, segment=segment.id))
            for number, admission in enumerate(admissions, len(store.bots()))
        ]
        store_admissions(store, numbered)
        if not any_plays:
            return
        house = [bot for bot in store.bots() if bot.house]
        tables = tuple(
            (admission.bot.id, *(bot.id for bot in house if bot.owner == reference.name))
            for admission in numbered
            if not (admission.bot.failure or admission.bot.house)
            for reference in self._plan.references
        )
        schedule = Schedule(tables, len(tables) * store.competition.settings["games"], shared_deals=True)
        store.schedule_segment(segment.id, schedule, self._admitter.sandbox.protections)

    def _play_unfinished(self, store: Store) -> None:
        pool, observer = self._pool, self._observer
        for segment in store.segments():
            if segment.schedule is None or segment.finished_at:
                continue
            observer.notify(FolderOpened(store.folder))
            stored, each = store.games.count(segment.games), store.competition.settings["games"]
            resumed = f" Resuming with {stored:,} stored." if stored else ""
            observer.info(
                f"Playing {len(segment.games):,} games, {each:,} for each bot and reference.{resumed}"
            )
            specs = BotSpecs(store, self._admitter, observer)
            store.restrict_protections(segment, self._admitter.sandbox.protections)
            with self._cluster.pool(store, pool, observer) if self._cluster else nullcontext(pool) as chosen:
                play_segment(store, segment, specs.fetch, chosen, observer, RunOptions())
            store.finish_segment(segment.id, cut_short=False)
