"""Plays the games of a stage that are not yet stored."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from doubloon_common.errors import BadInput, MachineFailure
from doubloon_common.stop import Stopped
from doubloon_rules.deals import deal_key
from doubloon_rules.record import Fault
from doubloon_server.progress import DecisionsMade, GamesStored, RunObserver, RunStarted
from doubloon_server.sitting_spec import BotSpec, PlayedGame, ScheduledGame, Sitting
from doubloon_tournaments.runner.jobs import Job, JobDone, JobFailed, JobProgress, Pool, WorkerEvent
from doubloon_tournaments.runner.pool import TIME_TO_STOP
from doubloon_tournaments.runner.probation import Probation
from doubloon_tournaments.runner.queue import LARGEST_OFFER, GameQueue, Offer
from doubloon_tournaments.store import Stage, Store

TRIES = 3
POLL_SECONDS = 0.1
"""How often a run that is waiting for its workers looks at its stop token."""
job_ids = count(1)


@dataclass(frozen=True)
class RunOptions:
    """How a stage is played. None of it changes a game between bots that keep nothing."""

    show_output: bool = False
    listen: str | None = None
    largest_offer: int = LARGEST_OFFER
    largest_wave: int = Sitting.largest_wave
    check: Callable[[], None] = lambda: None
    """Called before a sitting's games are stored. It raises if they must not be."""
    enough: Callable[[Sequence[PlayedGame]], bool] = lambda games: False
    """Called with a sitting's games once they are stored. True ends the stage before its schedule does."""
    one_sitting: bool = False
    """Whether every bot is started just once. Each game must then be on a deal of its own."""


@dataclass
class _Flight:
    offer: Offer
    bots: tuple[int, ...]
    """By chair."""
    decisions: int = 0


def play_stage(
    store: Store,
    stage: Stage,
    spec_of: Callable[[int], BotSpec],
    pool: Pool,
    observer: RunObserver,
    options: RunOptions,
) -> bool:
    """Plays the stage's missing games, and returns whether it was cut short.

    If the pool's stop token is set, this stores the games that are finished and raises Stopped. Ctrl-C has
    them stored too. `spec_of` is asked for each bot whenever a sitting begins.
    """
    run = _Run(store, stage, spec_of, pool, observer, options)
    try:
        return run.play()
    except (Stopped, KeyboardInterrupt):
        run.wind_up()
        raise


class _Run:
    def __init__(
        self,
        store: Store,
        stage: Stage,
        spec_of: Callable[[int], BotSpec],
        pool: Pool,
        observer: RunObserver,
        options: RunOptions,
    ) -> None:
        self._store, self._stage, self._spec_of = store, stage, spec_of
        self._pool, self._observer, self._options = pool, observer, options
        self._secret = store.deal_secret(stage)
        self._probation = Probation(store)
        self._one_sitting = options.one_sitting
        self._flights: dict[int, _Flight] = {}
        self._waves: dict[int, int] = {}
        """By bot: the largest first wave that it has shown itself quick enough for."""
        self._failures: Counter[int] = Counter()
        self._capacity = 0
        """The pool's, when it was last filled."""
        self._queue = self._make_queue()

    def _make_queue(self) -> GameQueue:
        schedule, games = self._stage.schedule, self._stage.games
        assert schedule is not None
        stored = self._store.games.count(games)
        setup = self._store.competition.setup
        self._observer.notify(
            RunStarted(stored, len(games), setup.ruleset.most_moves(setup.seats, setup.rules))
        )
        share = -(-(len(games) - stored) // self._pool.capacity)
        largest = min(
            share, self._options.largest_offer, self._store.competition.limits.games_per_sitting or share
        )
        played = (game - games.start for game in self._store.games.ids(games))
        return GameQueue(
            len(games), len(schedule.tables) * schedule.block_size, schedule.block_size, played, largest
        )

    def play(self) -> bool:
        self._pool.stop_token.check()
        if self._one_sitting:
            self._submit(Offer(0, range(len(self._stage.games))))
        self._fill()
        while self._flights:
            news = self._pool.next_event(POLL_SECONDS)
            if news is not None:
                self._hear(news)
            self._pool.stop_token.check()
            if isinstance(news, JobDone) and self._options.enough(news.report.games):
                self.wind_up(keep=False)
                return True
            if isinstance(news, JobDone | JobFailed) or self._pool.capacity > self._capacity:
                self._fill()
        return self._one_sitting and self._store.games.count(self._stage.games) < len(self._stage.games)

    def wind_up(self, *, keep: bool = True) -> None:
        self._pool.stop()
        deadline = time.monotonic() + TIME_TO_STOP
        while self._flights and (news := self._pool.next_event(max(0, deadline - time.monotonic()))):
            if isinstance(news, JobDone) and keep:
                self._hear(news)
            elif isinstance(news, JobDone | JobFailed):
                self._flights.pop(news.job, None)

    def _fill(self) -> None:
        def may_begin(index: int) -> bool:
            game = self._stage.games[index]
            return self._probation.allow(game, self._stage.seating(game))

        self._capacity = self._pool.capacity
        while not self._one_sitting and len(self._flights) < self._capacity:
            offer = self._queue.take(may_begin)
            if offer is None:
                return
            self._submit(offer)

    def _submit(self, offer: Offer) -> None:
        stage, event = self._stage, self._store.competition
        ids = [stage.games[index] for index in offer.games]
        bots = tuple(sorted(stage.seating(ids[0])))
        games = tuple(
            ScheduledGame(
                game, deal_key(self._secret, stage.deal(game)), tuple(map(bots.index, stage.seating(game)))
            )
            for game in ids
        )
        sitting = Sitting(
            setup=event.setup,
            clocks=event.limits.clocks,
            specs=tuple(map(self._spec, bots)),
            games=games,
            seconds=None if self._one_sitting else Sitting.seconds,
            first_wave=min(self._waves.get(bot, 1) for bot in bots),
            largest_wave=self._options.largest_wave,
            show_output=self._options.show_output,
            # In a sandbox they would share one core, where one could starve another's start.
            side_by_side=len(stage.games) == 1 and event.kind == "match" and not stage.protections,
        )
        job = Job(next(job_ids), sitting, self._options.listen)
        self._flights[job.id] = _Flight(offer, bots)
        self._pool.submit(job)

    def _spec(self, bot: int) -> BotSpec:
        spec = self._spec_of(bot)
        benched: Fault | None = spec.benched or self._probation.benched.get(bot)
        on_probation = spec.on_probation or (self._probation.on_probation(bot) and not self._one_sitting)
        return replace(spec, benched=benched, on_probation=on_probation)

    def _hear(self, news: WorkerEvent) -> None:
        flight = self._flights.get(news.job)
        if flight is None:
            return
        match news:
            case JobProgress(event=progress):
                if isinstance(progress, DecisionsMade):
                    flight.decisions += progress.count
                self._observer.notify(progress)
            case JobDone():
                self._keep(self._flights.pop(news.job), news)
            case JobFailed():
                self._try_again(self._flights.pop(news.job), news)

    def _keep(self, flight: _Flight, done: JobDone) -> None:
        self._options.check()
        report, stage = done.report, self._stage
        with self._store.writing():
            new = self._store.games.add(stage, report.games, done.worker)
            if new and done.protections is not None:
                self._store.keep_protections(stage, done.protections)
            for bot, chair in zip(flight.bots, report.bots, strict=True):
                self._store.add_bot_report(bot, chair)
                self._waves[bot] = max(self._waves.get(bot, 1), report.next_wave)
        self._observer.notify(GamesStored(new))
        if self._one_sitting:
            return
        self._queue.settle(flight.offer, [game.game_id - stage.first_game for game in report.games])
        for game in new:
            for bot in self._probation.note(game.game_id, stage.seating(game.game_id), game.record.faults):
                self._observer.warn(f"{self._spec_of(bot).name}: {self._probation.benched[bot].message}")

    def _try_again(self, flight: _Flight, failed: JobFailed) -> None:
        if failed.bad_input:
            raise BadInput(failed.message)
        self._failures[flight.offer.games[0]] += 1
        if self._one_sitting or self._failures[flight.offer.games[0]] >= TRIES:
            raise MachineFailure(f"A sitting could not be held, through no bot's fault. {failed.message}")
        self._observer.warn(f"A sitting failed through no bot's fault, and is held again. {failed.message}")
        self._observer.notify(DecisionsMade(-flight.decisions))
        self._queue.settle(flight.offer, [])
