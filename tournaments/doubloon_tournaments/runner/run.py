"""Plays the games of a stage that are not yet stored."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from doubloon_rules.deals import deal_key
from doubloon_rules.errors import BadInput
from doubloon_rules.record import Fault
from doubloon_server.plan import Fixture, Guest, PlayedGame, Sitting
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.runner.news import Awaits, Decided, Done, Failed, Faulted, Job, News, Pool, Printed
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import TIME_TO_STOP
from doubloon_tournaments.runner.queue import LARGEST_OFFER, GameQueue, Offer
from doubloon_tournaments.runner.trials import Trials
from doubloon_tournaments.store import Stage, Store

TRIES = 3
job_ids = count(1)


@dataclass(frozen=True)
class Manner:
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
    """For a few games that are each on a deal of their own: every bot is started just once."""


@dataclass
class _Flight:
    offer: Offer
    bots: tuple[int, ...]
    """By chair."""
    decisions: int = 0


def play_stage(
    store: Store, stage: Stage, guests: Mapping[int, Guest], pool: Pool, onlooker: Onlooker, manner: Manner
) -> bool:
    """Returns whether the stage was cut short. On Ctrl-C, the games that were finished are stored first."""
    run = _Run(store, stage, guests, pool, onlooker, manner)
    try:
        return run.play()
    except KeyboardInterrupt:
        run.wind_up()
        raise


class _Run:
    def __init__(
        self,
        store: Store,
        stage: Stage,
        guests: Mapping[int, Guest],
        pool: Pool,
        onlooker: Onlooker,
        manner: Manner,
    ) -> None:
        self._store, self._stage, self._guests = store, stage, guests
        self._pool, self._onlooker, self._manner = pool, onlooker, manner
        self._names = [bot.name for bot in store.bots()]
        self._secret = store.deal_secret(stage)
        self._trials = Trials(store)
        # A bot that we do not start is one process throughout, and so it gets one sitting.
        by_hand = any(guest.launcher is None and not guest.benched for guest in guests.values())
        self._one_sitting = by_hand or manner.one_sitting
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
        setup = self._store.event.setup
        self._onlooker.began(stored, len(games), setup.ruleset.most_moves(setup.seats, setup.rules))
        share = -(-(len(games) - stored) // self._pool.capacity)
        largest = min(share, self._manner.largest_offer, self._store.event.limits.games_per_sitting or share)
        played = (game - games.start for game in self._store.games.ids(games))
        return GameQueue(
            len(games), len(schedule.tables) * schedule.block_size, schedule.block_size, played, largest
        )

    def play(self) -> bool:
        if self._one_sitting:
            self._submit(Offer(0, range(len(self._stage.games))))
        self._fill()
        while self._flights:
            news = self._pool.hear(timeout=0.5)
            if news is not None:
                self._hear(news)
            if isinstance(news, Done) and self._manner.enough(news.report.games):
                self.wind_up(keep=False)
                return True
            if isinstance(news, Done | Failed) or self._pool.capacity > self._capacity:
                self._fill()
        return self._one_sitting and self._store.games.count(self._stage.games) < len(self._stage.games)

    def wind_up(self, *, keep: bool = True) -> None:
        self._pool.stop()
        deadline = time.monotonic() + TIME_TO_STOP
        while self._flights and (news := self._pool.hear(max(0, deadline - time.monotonic()))):
            if isinstance(news, Done) and keep:
                self._hear(news)
            elif isinstance(news, Done | Failed):
                self._flights.pop(news.job, None)

    def _fill(self) -> None:
        def may_begin(index: int) -> bool:
            game = self._stage.games[index]
            return self._trials.allow(game, self._stage.seating(game))

        self._capacity = self._pool.capacity
        while not self._one_sitting and len(self._flights) < self._capacity:
            offer = self._queue.take(may_begin)
            if offer is None:
                return
            self._submit(offer)

    def _submit(self, offer: Offer) -> None:
        stage, event = self._stage, self._store.event
        games = [stage.games[index] for index in offer.games]
        bots = tuple(sorted(stage.seating(games[0])))
        chair_of = {bot: chair for chair, bot in enumerate(bots)}
        fixtures = tuple(
            Fixture(
                game,
                deal_key(self._secret, stage.deal(game)),
                tuple(chair_of[bot] for bot in stage.seating(game)),
            )
            for game in games
        )
        sitting = Sitting(
            setup=event.setup,
            clocks=event.limits.clocks,
            guests=tuple(map(self._guest, bots)),
            fixtures=fixtures,
            seconds=None if self._one_sitting else Sitting.seconds,
            first_wave=min(self._waves.get(bot, 1) for bot in bots),
            largest_wave=self._manner.largest_wave,
            show_output=self._manner.show_output,
            # In a sandbox they would share one core, where one could starve another's start.
            side_by_side=len(stage.games) == 1 and event.kind == "match" and not stage.protections,
        )
        job = Job(next(job_ids), sitting, self._manner.listen)
        self._flights[job.id] = _Flight(offer, bots)
        self._pool.submit(job)

    def _guest(self, bot: int) -> Guest:
        guest = self._guests[bot]
        benched: Fault | None = guest.benched or self._trials.benched.get(bot)
        on_trial = guest.on_trial or (self._trials.on_trial(bot) and not self._one_sitting)
        return replace(guest, benched=benched, on_trial=on_trial)

    def _hear(self, news: News) -> None:
        flight = self._flights.get(news.job)
        if flight is None:
            return
        match news:
            case Decided():
                flight.decisions += news.decisions
                self._onlooker.decided(news.decisions)
            case Faulted():
                self._onlooker.faulted(self._names[flight.bots[news.notice.chair]], news.notice)
            case Printed():
                self._onlooker.printed(self._names[flight.bots[news.chair]], news.entry)
            case Awaits():
                self._onlooker.awaits(self._names[flight.bots[news.chair]], news.address, news.token)
            case Done():
                self._keep(self._flights.pop(news.job), news)
            case Failed():
                self._try_again(self._flights.pop(news.job), news)

    def _keep(self, flight: _Flight, done: Done) -> None:
        self._manner.check()
        report, stage = done.report, self._stage
        with self._store.writing():
            new = self._store.games.add(stage, report.games, done.worker)
            if new and done.protections is not None:
                self._store.keep_protections(stage, done.protections)
            for bot, chair in zip(flight.bots, report.chairs, strict=True):
                self._store.add_chair_report(bot, chair)
                self._waves[bot] = max(self._waves.get(bot, 1), report.next_wave)
        self._onlooker.stored(new)
        if self._one_sitting:
            return
        self._queue.settle(flight.offer, [game.fixture_id - stage.first_game for game in report.games])
        for game in new:
            for bot in self._trials.note(game.fixture_id, stage.seating(game.fixture_id), game.record.faults):
                self._onlooker.warned(f"{self._names[bot]}: {self._trials.benched[bot].message}")

    def _try_again(self, flight: _Flight, failed: Failed) -> None:
        if failed.bad_input:
            raise BadInput(failed.message)
        self._failures[flight.offer.games[0]] += 1
        if self._one_sitting or self._failures[flight.offer.games[0]] >= TRIES:
            raise MachineFailure(f"A sitting could not be held, through no bot's fault. {failed.message}")
        self._onlooker.warned(f"A sitting failed through no bot's fault, and is held again. {failed.message}")
        self._onlooker.decided(-flight.decisions)
        self._queue.settle(flight.offer, [])
