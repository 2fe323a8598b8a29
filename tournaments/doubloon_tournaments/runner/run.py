"""Plays the games of a segment that are not yet stored."""

from __future__ import annotations

import heapq
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from doubloon_common.errors import BadInput, MachineFailure
from doubloon_common.stop import Stopped
from doubloon_rules.deals import deal_key
from doubloon_rules.record import Blame, Fault
from doubloon_server.progress import BotFaulted, DecisionsMade, GamesStored, RunObserver, RunStarted
from doubloon_server.sitting_spec import BotSpec, Pace, PlayedGame, ScheduledGame, Sitting
from doubloon_tournaments.launch.samples import sample_hashes
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, JobProgress, Pool, WorkerEvent
from doubloon_tournaments.runner.pool import STOP_TIMEOUT
from doubloon_tournaments.runner.probation import Probation
from doubloon_tournaments.runner.queue import MAX_OFFER_SIZE, GameQueue, Offer
from doubloon_tournaments.runner.replay_queue import ReplayQueue
from doubloon_tournaments.runner.table_groups import process_for
from doubloon_tournaments.store import Segment, Store
from doubloon_tournaments.store.replays import BY_HOST

MAX_ATTEMPTS = 3
"""How many times a job is attempted before its failure stops the run."""
POLL_SECONDS = 0.1
"""How often a run checks its stop token while it waits for its workers."""
REPLAY_DELAY = 30.0
"""After a timeout caused by the machine, other games go first for this many seconds, so the load can pass."""
job_ids = count(1)


@dataclass(frozen=True)
class RunOptions:
    """Options for playing a segment. None changes a result, unless a bot keeps state between games."""

    show_output: bool = False
    """Whether the observer is sent what the bots print."""
    listen: str | None = None
    """The HOST:PORT that remote bots connect to."""
    max_offer_size: int = MAX_OFFER_SIZE
    """The maximum number of games that one sitting is given."""
    first_wave: int = Sitting.first_wave
    """How many games a bot is given at once before it has shown its pace."""
    max_wave_size: int = Sitting.max_wave_size
    """The maximum number of games that a sitting has open at once."""
    before_store: Callable[[], None] = lambda: None
    """Called before a sitting's games are stored. It can raise an exception to prevent that."""
    should_stop: Callable[[Sequence[PlayedGame]], bool] = lambda games: False
    """Called with a sitting's games once they are stored. If it returns True, the segment ends early."""
    one_sitting: bool = False
    """Whether one sitting plays all the games, so that each bot starts only once. No deal may repeat."""
    merge_samples: bool = False
    """Whether one process plays all the copies of a sample bot. Its log is then filed under the first."""
    only_replays: bool = False
    """Whether only the games whose results were set aside are played."""


@dataclass
class _RunningJob:
    """What the runner remembers about a job until the pool reports its end."""

    offer: Offer
    bots: tuple[int, ...]
    """The id of the bot of each of the sitting's specs."""
    queue: GameQueue | ReplayQueue
    """The queue that the offer came from."""
    restartable: bool
    """Whether the runner can start all the bots again, which it cannot do for an external one."""
    decisions: int = 0
    """The progress reported so far, which is taken back if the job fails."""


def play_segment(
    store: Store,
    segment: Segment,
    spec_of: Callable[[int], BotSpec],
    pool: Pool,
    observer: RunObserver,
    options: RunOptions,
) -> bool:
    """Plays and stores the segment's missing games. Returns whether it ended before its schedule did.

    `spec_of` is called with each bot's id whenever a sitting begins. If the pool's stop token is set, this
    stores the finished games and raises Stopped. They are also stored on Ctrl-C. Raises MachineFailure if a
    sitting keeps failing for a reason that is no bot's fault.

    A game in which a timeout was the machine's fault is played again, once. Its first result is stored as
    replaced, and neither the observer's GamesStored nor `options.should_stop` is given it.
    """
    runner = _SegmentRunner(store, segment, spec_of, pool, observer, options)
    try:
        return runner.play()
    except (Stopped, KeyboardInterrupt):
        runner.stop()
        raise


def check_same_protections(segment: Segment, in_force: Collection[str], where: str) -> None:
    """Raises BadInput unless the segment's games can be played again under all the protections they had."""
    if lacking := [name for name in segment.protections if name not in in_force]:
        raise BadInput(
            f"{where} lacks {', '.join(lacking)}, which these games had the first time. "
            "Play them on a machine that has that: `doubloon doctor` says how to get it."
        )


class _SegmentRunner:
    """Keeps the pool supplied with sittings, and stores their results."""

    def __init__(
        self,
        store: Store,
        segment: Segment,
        spec_of: Callable[[int], BotSpec],
        pool: Pool,
        observer: RunObserver,
        options: RunOptions,
    ) -> None:
        self._store, self._segment, self._spec_of = store, segment, spec_of
        self._pool, self._observer, self._options = pool, observer, options
        self._secret = store.deal_secret(segment)
        self._probation = Probation(store)
        self._one_sitting = options.one_sitting
        self._running: dict[int, _RunningJob] = {}
        self._paces: dict[int, Pace | None] = {}
        bots = store.bots()
        self._peak_memory = {bot.id: bot.peak_memory for bot in bots}
        self._stateless = {bot.id for bot in bots if bot.hash in sample_hashes(store.competition.setup.game)}
        self._failures: Counter[int] = Counter()
        self._capacity = 0
        """The pool's capacity when it was last filled."""
        replaced = store.replays.by_game()
        self._replaced_by_host = {game for game, amendments in replaced.items() if BY_HOST in amendments}
        missing = [
            game
            for game in replaced
            if game in segment.games and not store.games.count(range(game, game + 1))
        ]
        self._queue, self._replay_queue = self._make_queues(missing)

    def _make_queues(self, to_replay: Sequence[int]) -> tuple[GameQueue, ReplayQueue]:
        schedule, games = self._segment.schedule, self._segment.games
        assert schedule is not None
        stored = self._store.games.count(games)
        setup = self._store.competition.setup
        max_moves = setup.ruleset.estimated_moves(setup.seats, setup.rules)
        self._observer.notify(RunStarted(stored, len(games), max_moves))
        per_sitting = self._store.competition.limits.games_per_sitting or MAX_OFFER_SIZE
        max_offer_size, jobs = min(self._options.max_offer_size, per_sitting), self._pool.capacity
        replay_queue = ReplayQueue(schedule, min(max_offer_size, math.ceil((len(games) - stored) / jobs)))
        replay_queue.add(game - games.start for game in to_replay)
        played = (game - games.start for game in heapq.merge(self._store.games.ids(games), to_replay))
        return GameQueue(schedule, played, max_offer_size, self._stateless, jobs), replay_queue

    def play(self) -> bool:
        """Plays until no job is left, and returns whether the segment ended before its schedule did."""
        self._pool.stop_token.check()
        if self._one_sitting:
            self._submit(range(len(self._segment.games)), self._queue)
        self._fill_pool()
        while self._running:
            event = self._pool.next_event(POLL_SECONDS)
            stored = [] if event is None else self._handle_event(event)
            self._pool.stop_token.check()
            if isinstance(event, JobDone) and self._options.should_stop(stored):
                self.stop(store_results=False)
                return True
            if isinstance(event, JobDone | JobFailed) or self._pool.capacity > self._capacity:
                self._fill_pool()
        return self._one_sitting and self._store.games.count(self._segment.games) < len(self._segment.games)

    def stop(self, *, store_results: bool = True) -> None:
        """Stops the running sittings and waits for them, storing their finished games unless told not to."""
        self._pool.stop()
        deadline = time.monotonic() + STOP_TIMEOUT
        while self._running and (event := self._pool.next_event(max(0, deadline - time.monotonic()))):
            if isinstance(event, JobDone) and store_results:
                self._handle_event(event)
            elif isinstance(event, JobDone | JobFailed):
                self._running.pop(event.job, None)

    def _fill_pool(self) -> None:
        def may_play(index: int, /, after: Collection[int] = ()) -> bool:
            game = self._segment.games[index]
            return self._one_sitting or self._probation.may_play(game, self._segment.seating(game), after)

        self._capacity = self._pool.capacity
        queues: list[GameQueue | ReplayQueue] = [self._queue]
        if self._one_sitting or self._options.only_replays:
            queues.clear()
        queues.insert(0 if self._replay_queue.seconds_waited > REPLAY_DELAY else 1, self._replay_queue)
        for queue in queues:
            while len(self._running) < self._capacity and (offer := queue.take(may_play, self._capacity)):
                self._submit(offer, queue)

    def _submit(self, offer: Offer, queue: GameQueue | ReplayQueue) -> None:
        segment, competition = self._segment, self._store.competition
        schedule = segment.schedule
        assert schedule is not None
        merged = self._merged_samples() if self._options.merge_samples else {}
        order = self._probation.in_playing_order(offer, schedule)
        seatings = [
            [
                process_for(schedule, index, merged.get(bot, bot), self._stateless)
                for bot in schedule.seating(index)
            ]
            for index in order
        ]
        processes = {process: number for number, process in enumerate(sorted(set(chain(*seatings))))}
        bots = tuple(bot for bot, _ in processes)
        specs = {bot: self._current_spec(bot) for bot in dict.fromkeys(bots)}

        def scheduled(index: int, seating: Sequence[tuple[int, int]]) -> ScheduledGame:
            game = segment.games[index]
            key = deal_key(self._secret, segment.deal(game))
            return ScheduledGame(game, key, tuple(processes[process] for process in seating))

        sitting = Sitting(
            setup=competition.setup,
            clocks=competition.limits.clocks,
            specs=tuple(specs[bot] for bot in bots),
            games=tuple(map(scheduled, order, seatings)),
            seconds=None if self._one_sitting else Sitting.seconds,
            first_wave=self._options.first_wave,
            max_wave_size=self._options.max_wave_size,
            show_output=self._options.show_output,
            # Sandboxed bots share one core, so if they started together, one could starve another.
            start_together=len(segment.games) == 1
            and competition.kind == "match"
            and not segment.protections,
        )
        job = Job(next(job_ids), sitting, self._options.listen)
        self._running[job.id] = _RunningJob(
            offer, bots, queue, all(spec.launcher or spec.benched for spec in sitting.specs)
        )
        self._pool.submit(job)

    def _merged_samples(self) -> dict[int, int]:
        """Maps each sample bot to the first one that is started in exactly the same way."""
        samples = sorted(self._stateless)
        launchers = [self._spec_of(bot).launcher for bot in samples]
        return {
            bot: samples[launchers.index(launcher)] for bot, launcher in zip(samples, launchers, strict=True)
        }

    def _current_spec(self, bot: int) -> BotSpec:
        spec = self._spec_of(bot)
        benched = spec.benched or self._probation.benched.get(bot)
        on_probation = spec.on_probation or (self._probation.on_probation(bot) and not self._one_sitting)
        return replace(
            spec,
            benched=benched,
            on_probation=on_probation,
            stateless=bot in self._stateless,
            pace=self._paces.get(bot),
            peak_memory=self._peak_memory[bot],
        )

    def _handle_event(self, event: WorkerEvent) -> list[PlayedGame]:
        """Acts on an event, and returns the games that count as a result of it."""
        job = self._running.get(event.job)
        if job is None:
            return []
        match event:
            case JobProgress(event=progress):
                if isinstance(progress, DecisionsMade):
                    job.decisions += progress.count
                if not (
                    isinstance(progress, BotFaulted)
                    and self._needs_replay(job, progress.game_id, progress.fault)
                ):
                    self._observer.notify(progress)
            case JobDone():
                return self._store_results(self._running.pop(event.job), event)
            case JobFailed():
                self._retry(self._running.pop(event.job), event)
        return []

    def _needs_replay(self, job: _RunningJob, game: int, fault: Fault) -> bool:
        """Returns whether the game must be played again because of this fault."""
        return fault.blame == Blame.MACHINE and job.restartable and game not in self._replaced_by_host

    def _store_results(self, job: _RunningJob, done: JobDone) -> list[PlayedGame]:
        """Stores a sitting's games, and returns those that are new and count."""
        self._options.before_store()
        report, segment = done.report, self._segment
        if segment.finished_at and done.protections is not None:
            check_same_protections(segment, done.protections, f"The cluster worker {done.worker}")
        with self._store.writing():
            new = self._store.games.add(segment, report.games, done.worker)
            to_replay = {
                game.game_id
                for game in new
                if any(self._needs_replay(job, game.game_id, fault) for fault in game.record.faults.values())
            }
            self._store.replays.set_aside(to_replay, BY_HOST)
            if new and done.protections is not None:
                self._store.restrict_protections(segment, done.protections)
            for bot, bot_report in zip(job.bots, report.bots, strict=True):
                self._store.add_bot_report(bot, bot_report)
                self._paces[bot] = bot_report.pace
                self._peak_memory[bot] = max(self._peak_memory[bot], bot_report.peak_memory)
        self._play_again([game for game in new if game.game_id in to_replay])
        new = [game for game in new if game.game_id not in to_replay]
        self._observer.notify(GamesStored(new))
        if not self._one_sitting:
            job.queue.finish(job.offer, [game.game_id - segment.first_game for game in report.games])
            self._record_probation(new)
        return new

    def _play_again(self, games: Sequence[PlayedGame]) -> None:
        if not games:
            return
        if not self._replaced_by_host:
            self._observer.warn(
                "Other work on this machine took a bot's core, and made it time out. "
                "Each such game is played again, once. Stop that work if you can."
            )
        self._replaced_by_host.update(game.game_id for game in games)
        self._replay_queue.add(game.game_id - self._segment.first_game for game in games)
        self._observer.notify(DecisionsMade(-sum(seat.decisions for game in games for seat in game.thinking)))

    def _record_probation(self, new: Sequence[PlayedGame]) -> None:
        segment = self._segment
        for game in new:
            seating = segment.seating(game.game_id)
            for bot in self._probation.record_game(game.game_id, seating, game.record.faults):
                self._observer.warn(f"{self._spec_of(bot).name}: {self._probation.benched[bot].message}")

    def _retry(self, job: _RunningJob, failed: JobFailed) -> None:
        if failed.bad_input:
            raise BadInput(failed.message)
        self._failures[job.offer[0]] += 1
        if self._one_sitting or self._failures[job.offer[0]] >= MAX_ATTEMPTS:
            raise MachineFailure(f"Could not run the games: {failed.message.rstrip()}\nNo bot is at fault.")
        self._observer.warn(f"A sitting failed and will be run again. No bot is at fault. {failed.message}")
        self._observer.notify(DecisionsMade(-job.decisions))
        job.queue.finish(job.offer, [])
