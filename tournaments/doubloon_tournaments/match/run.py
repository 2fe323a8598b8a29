"""Plays a match, and stores its games in a results folder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.launch.advice import MISSING_MODULE, advice_for
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.source import Source, code_stamp, content_hash, in_place_program
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.resume import check_same_bots, check_same_settings
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions, play_segment
from doubloon_tournaments.store import Competition, Store, StoredBot, StoredGame
from doubloon_tournaments.store.folder import BOT_STORE, claim_folder, has_results
from doubloon_tournaments.store.logs import sdk_warnings
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.launch.sandbox.protections import Sandbox


def play_match(
    match: Match,
    out: Path | None,
    pool: Pool,
    observer: RunObserver,
    options: RunOptions,
    *,
    cluster_pool: Callable[[Store, Pool, RunObserver], AbstractContextManager[Pool]] | None = None,
    on_resume: Callable[[Iterable[StoredGame]], bool] = lambda games: False,
) -> Path:
    """Plays the match, and returns its results folder: `out`, or a new folder if that is None.

    A comparison resumes if `out` already holds it. `on_resume` is then given the stored games of its
    schedule, and returns whether they are enough. `cluster_pool` is `Cluster.pool`, which needs `sandbox`
    among the match's settings.
    """
    with claim_folder(out, match.kind) as folder:
        name = f"{match.setup.ruleset.title} {match.kind}"
        competition = Competition(match.kind, name, match.setup, match.limits, dict(match.settings))
        if resumes := has_results(folder):
            with Store.open(folder) as store:
                check_same_settings(match, competition, store)
        match_bots = _MatchBots(match, folder, observer, frozen=match.sandboxed or cluster_pool is not None)
        if not resumes:
            Store.create(folder, competition, new_secret(match.seed), match.seed).close()
        with Store.open(folder) as store:
            _schedule_games(match, match_bots, store, observer)
            observer.notify(FolderOpened(folder))
            [stored] = store.segments()
            # An earlier run may have planned more games than this one does.
            segment = replace(stored, schedule=match.schedule)
            if count := store.games.count(segment.games):
                observer.info(f"Resuming with {format_count(count, 'stored game')}.")
            if not on_resume(store.games.read(segment.games)) and count < len(segment.games):
                store.restrict_protections(segment, match_bots.protections)
                # The runner cannot restart an external bot, so a match with one is a single sitting.
                one_sitting = options.one_sitting or any(entry.is_external for entry in match.entries)
                options = replace(options, before_store=match_bots.check_unchanged, one_sitting=one_sitting)
                with cluster_pool(store, pool, observer) if cluster_pool else nullcontext(pool) as chosen:
                    play_segment(store, segment, match_bots.specs.__getitem__, chosen, observer, options)
            store.finish_segment(segment.id, cut_short=store.games.count() < len(stored.games))
            for bot in match_bots.bots:
                for advice in _advice_for(bot, store, frozen=match_bots.frozen):
                    observer.warn(f"{bot.name}: {advice}")
    return folder


def _schedule_games(match: Match, match_bots: _MatchBots, store: Store, observer: RunObserver) -> None:
    """Stores the bots and the schedule. On a resume, it checks the bots, and lengthens a shorter schedule."""
    [segment] = store.segments()
    if segment.schedule is None:
        with store.writing():
            store.add_bots(match_bots.bots)
            store.schedule_segment(segment.id, match.schedule, match_bots.protections)
        return
    check_same_bots(match_bots.bots, store)
    with store.writing():
        if not store.competition.settings:
            observer.warn(
                f"{store.folder} does not record its --min-gain, and keeps this one from now on. "
                "The error rates hold only if you did not choose it from the games so far."
            )
            store.set_competition(replace(store.competition, settings=dict(match.settings)))
        store.reopen_segment(segment.id, max(segment.schedule, match.schedule, key=lambda one: one.games))


def _advice_for(bot: StoredBot, store: Store, *, frozen: bool) -> Iterator[str]:
    """Yields advice that no fault message has given, since those include advice only if the bot died."""
    yield from sdk_warnings(store.logs.read(bot.id))
    # An external bot has no hash, and may run on another Python.
    error = bot.hash and store.games.first_error(bot.id, MISSING_MODULE)
    if error and (advice := advice_for(FaultKind.EXCEPTION, error, frozen=frozen)):
        yield advice


class _MatchBots:
    """Prepares a match's bots to be started, and notices if the code of one that runs in place changes."""

    def __init__(self, match: Match, folder: Path, observer: RunObserver, *, frozen: bool) -> None:
        self._match, self._folder, self._observer = match, folder, observer
        self._bot_store = folder.absolute() / BOT_STORE
        self.frozen = frozen
        self._code_stamps: dict[str, tuple[Source, object]] = {}
        self._in_place: dict[Source, tuple[str, Program]] = {}
        self.bots: list[StoredBot] = []
        self.specs: dict[int, BotSpec] = {}
        self.protections: tuple[str, ...] = ()
        for number, entry in enumerate(match.entries):
            bot_hash, self.specs[number] = self._prepare_bot(entry)
            self.bots.append(
                StoredBot(number, entry.name, hash=bot_hash, params=entry.params, source=entry.source_text)
            )
        self._warn_of_duplicates()

    def _prepare_bot(self, entry: Entry) -> tuple[str | None, BotSpec]:
        """Returns the bot's hash, which is None for an external seat, and its spec."""
        match = self._match
        if entry.name in match.admitted:
            return match.admitted[entry.name]
        if entry.is_external:
            return None, BotSpec(entry.name, None, clocked=match.clocks_for_remote and entry.is_remote)
        source = entry.source(match.setup.game)
        if not self.frozen:
            # A bot that fills several seats is unpacked and built only once.
            if source not in self._in_place:
                build_time = match.limits.build_time
                program = in_place_program(source, {}, self._bot_store, self._observer, build_time)
                self._code_stamps[entry.name] = source, code_stamp(source)
                self._in_place[source] = content_hash(source, self._folder), program
            bot_hash, program = self._in_place[source]
            launcher = replace(program, params=dict(entry.params))
        else:
            from doubloon_tournaments.launch.frozen import discard_if_changed, freeze, prepare

            self.protections = self._sandbox.protections
            bot_hash = freeze(source, self._bot_store, match.limits.size)
            discard_if_changed(self._bot_store, bot_hash)
            launcher = prepare(self._bot_store, bot_hash, entry.params, match.limits, self._sandbox)
        return bot_hash, BotSpec(entry.name, launcher)

    @cached_property
    def _sandbox(self) -> Sandbox:
        from doubloon_tournaments.launch.sandbox.detection import choose_sandbox

        sandbox = choose_sandbox("required" if self._match.sandboxed else "auto")
        if sandbox.warning:
            self._observer.warn(sandbox.warning)
        return sandbox

    def _warn_of_duplicates(self) -> None:
        """Warns if two files have the same code, which often means that an edit was not saved.

        Naming one file twice is taken as deliberate, except as the two sides of a comparison.
        """
        for number, bot in enumerate(self.bots):
            is_compared = self._match.kind == "compare" and number == 1
            for other in self.bots[:number]:
                same_code = bot.hash and (bot.hash, bot.params) == (other.hash, other.params)
                if same_code and (is_compared or bot.source != other.source):
                    names = f"{other.name} and {bot.name}"
                    self._observer.warn(f"{names} are the same code, with the same parameters.")
                    break

    def check_unchanged(self) -> None:
        """Raises BadInput if the code of a bot that runs in place has changed since the match began."""
        for name, (source, before) in self._code_stamps.items():
            if code_stamp(source) != before:
                raise BadInput(
                    f"The code of {name} changed while it was playing, so the run was stopped. "
                    "Run it again, or use --sandbox to play a frozen copy."
                )
