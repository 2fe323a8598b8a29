"""Plays two versions of a bot on the same cards, until a sequential test decides if the new one is better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry, fill_seats, read_entries
from doubloon_tournaments.match.plan import MAX_MATCH_GAMES, Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.ratings.sequential import CompareVerdict, SequentialTest
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import compare_schedule

NEW, OLD = 0, 1
# The test is evaluated between sittings. A sitting with this many moves per bot is long enough to outweigh
# the bots' start-up, and is still only a few times as long as the shortest test.
MOVES_PER_SITTING = 10_000
MIN_GAMES_PER_SITTING, MAX_GAMES_PER_SITTING = 32, 512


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
    figures do not depend on the number of jobs, or on how the games were split into sittings.
    """

    def __init__(
        self,
        setup: Setup,
        limits: Limits,
        entries: Sequence[Entry],
        *,
        min_gain: float,
        max_games: int,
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
        self._match = Match(setup, limits, entries, schedule, kind="compare", seed=seed, sandboxed=sandboxed)
        self.test = SequentialTest(min_gain)
        self.games = 0
        """The number of games counted so far. Games after the verdict are never counted."""
        self._forfeits: Counter[int] = Counter()
        self._pending: dict[int, PlayedGame] = {}
        """The games that finished before earlier ones did, by their index in the schedule."""

    def play(self, out: Path | None, pool: Pool, observer: RunObserver, on_games: Callable[[], None]) -> Path:
        """Plays the match and returns its results folder. Calls `on_games` when more games are counted."""

        def enough(games: Sequence[PlayedGame]) -> bool:
            before = self.games
            self.add_games(games)
            if self.games > before:
                on_games()
            return self.test.verdict is not None

        setup = self._match.setup
        ideal = MOVES_PER_SITTING * setup.seats // setup.ruleset.estimated_moves(setup.seats, setup.rules)
        size = min(max(ideal, MIN_GAMES_PER_SITTING), MAX_GAMES_PER_SITTING)
        return play_match(
            self._match, out, pool, observer, RunOptions(max_offer_size=size, should_stop=enough)
        )

    def add_games(self, games: Sequence[PlayedGame]) -> None:
        """Accepts finished games, and adds each complete block to the test in the schedule's order."""
        self._pending |= {game.game_id - 1: game for game in games}
        while self.test.verdict is None and {self.games, self.games + 1} <= self._pending.keys():
            block = [self._points(self.games + swap) for swap in (0, 1)]
            self.games += 2
            if pairs := [points for points in block if points is not None]:
                self.test.add(sum(pairs) / len(pairs))

    def _points(self, index: int) -> float | None:
        """Returns NEW's score against OLD in a game (0, 0.5 or 1), or None if they did not compete in it."""
        record, seating = self._pending.pop(index).record, self._match.schedule.seating(index)
        self._forfeits.update(seating[seat] for seat in record.faults)
        new, old = (record.results[seating.index(side)] for side in (NEW, OLD))
        if not (new.contested or old.contested):
            return None
        return 0.5 if new.place == old.place else float(new.place < old.place)

    def as_json(self) -> dict[str, Any]:
        """Returns the output of `compare --json`."""
        lead = self.test.estimate()
        return {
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

    def summary(self) -> str:
        """Returns the verdict, the Elo estimate and any forfeits as sentences."""
        new, old, test = self._name(NEW), self._name(OLD), self.test
        lead = test.estimate()
        if test.verdict is CompareVerdict.BETTER:
            verdict = f"{new} is better than {old}"
        elif test.verdict is None:
            verdict = f"It is still open whether {new} is better than {old}"
        elif lead.high is not None and lead.high < 0:
            verdict = f"{new} is worse than {old}"
        else:
            verdict = f"{new} is no better than {old}, or by less than {test.min_gain:g} Elo"
        forfeits = [
            f"{self._name(bot)} forfeited {count:,} of those games, which count as its losses."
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
        elo = round(lead.elo)
        side = f"{abs(elo)} Elo {'ahead' if elo > 0 else 'behind'}" if elo else "level"
        if lead.low is not None and lead.high is not None:
            bounds = f"between {round(lead.low):+} and {round(lead.high):+}"
        elif lead.low is not None:
            bounds = f"above {round(lead.low):+}"
        elif lead.high is not None:
            bounds = f"below {round(lead.high):+}"
        else:
            return f"{self._name(NEW)} is {side}, but so few games give no confidence interval"
        return f"{self._name(NEW)} is {side}, and with 95% confidence its lead is {bounds}"

    def _name(self, bot: int) -> str:
        return self._match.entries[bot].name


def _rounded(elo: float | None) -> float | None:
    return None if elo is None else round(elo, 1)
