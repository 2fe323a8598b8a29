"""Plays two versions of a bot on the same cards, until a sequential test decides if the new one is better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from enum import StrEnum
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry, fill_seats, read_entries
from doubloon_tournaments.match.plan import MAX_MATCH_GAMES, Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.ratings.score_test import ScoreTest
from doubloon_tournaments.ratings.sequential import CompareVerdict, PlaceCounts, SequentialTest
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import compare_schedule
from doubloon_tournaments.store import Store, StoredGame
from doubloon_tournaments.store.rows import StoredSeat

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

NEW, OLD = 0, 1
# The test is evaluated between sittings. A sitting with this many moves per bot is long enough to outweigh
# the bots' start-up, and is still only a few times as long as the shortest test.
MOVES_PER_SITTING = 10_000
MIN_GAMES_PER_SITTING, MAX_GAMES_PER_SITTING = 32, 512


class Measure(StrEnum):
    """The result of each game that `compare` measures."""

    PLACE = "place"
    SCORE = "score"


class _Seat(NamedTuple):
    """What a comparison needs of one seat's result."""

    score: int
    place: int
    contested: bool
    forfeited: bool


def comparison_entries(
    setup: Setup, new: str, old: str, against: Sequence[str], params: Sequence[str]
) -> list[Entry]:
    """Returns the entries for NEW, OLD and a bot for each other seat, in that order."""
    if len(against) > setup.seats - 2:
        raise BadInput(f"NEW, OLD and the bots of --against need --seats {len(against) + 2} or more.")
    bots = fill_seats([new, old, *(against or ["heuristic"])][: setup.seats], setup.game, setup.seats)
    return read_entries(bots, setup.game, params)


class Comparison:
    """A match between NEW and OLD that stops as soon as its sequential test has a verdict.

    Games may finish in any order, but they are counted in the schedule's order. So the verdict and its
    figures do not depend on the number of jobs, on how the games were split into sittings, or on whether
    the comparison was stopped and resumed.
    """

    def __init__(
        self,
        setup: Setup,
        limits: Limits,
        entries: Sequence[Entry],
        *,
        min_gain: float,
        max_games: int,
        by: Measure = Measure.PLACE,
        seed: int | None = None,
        sandboxed: bool = False,
    ) -> None:
        if not 2 <= max_games <= MAX_MATCH_GAMES:
            raise BadInput(f"--max-games must be from 2 to {MAX_MATCH_GAMES:,}, not {max_games:,}.")
        for entry in entries:
            if entry.is_external:
                raise BadInput(
                    f"A {entry.source_text} seat would remember the cards, so `compare` cannot use one."
                )
        schedule = compare_schedule(setup.seats, max_games - max_games % 2)
        settings = {"by": by.value, "min_gain": min_gain, "sandbox": "required" if sandboxed else "auto"}
        self._match = Match(
            setup, limits, entries, schedule, "compare", seed=seed, sandboxed=sandboxed, settings=settings
        )
        self.test = _score_test(setup, min_gain) if by is Measure.SCORE else SequentialTest(min_gain)
        self._places = PlaceCounts()
        self.games = 0
        """The number of games counted so far. Games after the verdict are never counted."""
        self._forfeits: Counter[int] = Counter()
        self._pending: dict[int, list[_Seat]] = {}
        """The games that finished before earlier ones did, by their index in the schedule."""
        self.earlier_faults: set[tuple[str, str]] = set()
        """The pairs of bot name and fault kind in the games that were stored before a resume."""

    def play(
        self,
        out: Path | None,
        pool: Pool,
        observer: RunObserver,
        on_games: Callable[[], None],
        cluster: Cluster | None = None,
    ) -> Path:
        """Plays or resumes the match, and returns its folder. Calls `on_games` as games are counted."""

        def enough(games: Sequence[PlayedGame]) -> bool:
            before = self.games
            self.add_games(games)
            if self.games > before:
                on_games()
            return self.test.verdict is not None

        setup = self._match.setup
        ideal = MOVES_PER_SITTING * setup.seats // setup.ruleset.estimated_moves(setup.seats, setup.rules)
        size = min(max(ideal, MIN_GAMES_PER_SITTING), MAX_GAMES_PER_SITTING)
        options = RunOptions(max_offer_size=size, should_stop=enough)
        folder = play_match(
            self._match,
            out,
            pool,
            observer,
            options,
            cluster_pool=cluster.pool if cluster else None,
            on_resume=self._add_stored_games,
        )
        # This import is here because it loads NumPy, which would slow the start of a comparison.
        from doubloon_tournaments.results.standings import compute_standings

        with Store.open(folder) as store:
            for note in compute_standings(store).replays.notes:
                observer.warn(note)
        return folder

    def add_games(self, games: Sequence[PlayedGame]) -> None:
        """Accepts finished games, and adds each complete block to the test in the schedule's order."""
        for game in games:
            self._pending[game.game_id - 1] = [
                _Seat(result.score, result.place, result.contested, seat in game.record.faults)
                for seat, result in enumerate(game.record.results)
            ]
        self._count_blocks()

    def _add_stored_games(self, games: Iterable[StoredGame]) -> bool:
        """Counts the games of an earlier run as that run did, and returns whether they give a verdict."""
        for game in games:
            self.earlier_faults.update((seat.bot, seat.fault.kind) for seat in game.seats if seat.fault)
            if self.test.verdict is None:
                self._pending[game.id - 1] = [
                    _Seat(seat.score, seat.place, seat.contested, seat.fault is not None)
                    for seat in game.seats
                ]
                self._count_blocks()
        return self.test.verdict is not None

    def _count_blocks(self) -> None:
        while self.test.verdict is None and self.games in self._pending and self.games + 1 in self._pending:
            block = [self._take_game(self.games + swap) for swap in (0, 1)]
            self.games += 2
            if shares := pair_results((bots[NEW], bots[OLD]) for bots in block):
                self._places.add(fmean(shares))
            if isinstance(self.test, ScoreTest):
                self.test.add(fmean(_margin(bots, self.test.large_margin) for bots in block))
            elif shares:
                self.test.add(fmean(shares))

    def _take_game(self, index: int) -> list[_Seat]:
        """Counts a pending game's forfeits, and returns its results in the order of the bots."""
        by_bot = dict(zip(self._match.schedule.seating(index), self._pending.pop(index), strict=True))
        self._forfeits.update(bot for bot, seat in by_bot.items() if seat.forfeited)
        return [by_bot[bot] for bot in sorted(by_bot)]

    def as_json(self) -> dict[str, Any]:
        """Returns the output of `compare --json`."""
        lead = self._places.estimate()
        result = {
            "verdict": self.test.verdict or CompareVerdict.UNDECIDED,
            "games": self.games,
            "elo": _rounded(lead.elo),
            "elo_low": _rounded(lead.low),
            "elo_high": _rounded(lead.high),
            "new": self._name(NEW),
            "old": self._name(OLD),
            "min_gain": self.test.min_gain,
            "forfeits": {self._name(bot): count for bot, count in sorted(self._forfeits.items())},
        }
        if isinstance(self.test, ScoreTest):
            points, low, high = map(_rounded, astuple(self.test.estimate()))
            result |= {"by": Measure.SCORE, "points": points, "points_low": low, "points_high": high}
        return result

    @property
    def lead(self) -> float:
        """NEW's lead so far, in `unit`."""
        return self.test.estimate().points if isinstance(self.test, ScoreTest) else self.test.estimate().elo

    @property
    def unit(self) -> str:
        """The unit of the lead and of the minimum gain."""
        return "points a game" if isinstance(self.test, ScoreTest) else "Elo"

    def summary(self) -> str:
        """Returns the verdict, the lead and any forfeits as sentences."""
        new, old, test = self._name(NEW), self._name(OLD), self.test
        lead = test.estimate()
        if test.verdict is CompareVerdict.BETTER:
            verdict = f"{new} is better than {old}"
        elif test.verdict is None:
            verdict = f"It is still open whether {new} is better than {old}"
        elif lead.high is not None and lead.high < 0:
            verdict = f"{new} is worse than {old}"
        else:
            verdict = f"{new} is no better than {old}, or by less than {test.min_gain:g} {self.unit}"
        cost = "its losses"
        if isinstance(test, ScoreTest):
            cost = f"{test.large_margin:g} points below the table's lowest score"
        forfeits = [
            f"{self._name(bot)} forfeited {count:,} of those games, which count as {cost}."
            for bot, count in sorted(self._forfeits.items())
        ]
        lines = [f"{verdict}: after {self.games:,} games {self._describe_lead()}."]
        if test.verdict is None and ((lead.low or 0) > 0 or (lead.high or 0) < 0):
            lines.append("That points one way, but the test was stopped before it had enough evidence.")
        return "\n".join([*lines, *forfeits])

    def _describe_lead(self) -> str:
        if not self.test.samples:
            return "there is nothing to measure, since the two have not competed for a place"
        lead = self.test.estimate()
        digits = 1 if isinstance(self.test, ScoreTest) else None
        size = round(self.lead, digits)
        side = f"{abs(size)} {self.unit} {'ahead' if size > 0 else 'behind'}" if size else "level"
        if lead.low is not None and lead.high is not None:
            bounds = f"between {round(lead.low, digits):+} and {round(lead.high, digits):+}"
        elif lead.low is not None:
            bounds = f"above {round(lead.low, digits):+}"
        elif lead.high is not None:
            bounds = f"below {round(lead.high, digits):+}"
        else:
            return f"{self._name(NEW)} is {side}, but so few games give no confidence interval"
        return f"{self._name(NEW)} is {side}, and with 95% confidence its lead is {bounds}"

    def _name(self, bot: int) -> str:
        return self._match.entries[bot].name


def _score_test(setup: Setup, min_gain: float) -> ScoreTest:
    large_margin = setup.ruleset.large_margin(setup.seats, setup.rules)
    if large_margin is None:
        raise BadInput(f"{setup.ruleset.title} has no score margins to compare. Leave out --by score.")
    return ScoreTest(min_gain, large_margin)


def pair_results(pairs: Iterable[tuple[_Seat | StoredSeat, _Seat | StoredSeat]]) -> list[float]:
    """Returns the first seat's result against the second (0, 0.5 or 1), for each pair that competed."""
    return [
        0.5 if seat.place == other.place else float(seat.place < other.place)
        for seat, other in pairs
        if seat.contested or other.contested
    ]


def _margin(bots: Sequence[_Seat], penalty: float) -> float:
    """Returns NEW's score less OLD's. A forfeit scores `penalty` below the lowest, so that it never pays."""
    forfeit = min(bot.score for bot in bots) - penalty
    new, old = (forfeit if bots[side].forfeited else bots[side].score for side in (NEW, OLD))
    return new - old


def _rounded(lead: float | None) -> float | None:
    return None if lead is None else round(lead, 1)
