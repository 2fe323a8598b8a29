"""Benches a bot whose first ten games of the schedule all crash or hang.

Until that is known the bot plays none of its other games, so no result depends on the order of sittings.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from doubloon.internal.faults import FaultKind
from doubloon_rules.record import Fault
from doubloon_tournaments.store import Stage, Store

PROBATION_GAMES = 10


class Probation:
    def __init__(self, store: Store) -> None:
        self._undecided: dict[int, set[int]] = {}
        """For each bot on trial, its trial games that are still to be played."""
        self.benched: dict[int, Fault] = {}
        self._last_game: dict[int, int] = {}
        self._kinds: dict[int, FaultKind] = {}
        seen: set[int] = set()
        for stage in store.stages():
            games = _first_games(stage, seen)
            self._undecided |= {
                bot: set(first) for bot, first in games.items() if len(first) == PROBATION_GAMES
            }
            self._last_game |= {bot: first[-1] for bot, first in games.items()}
            seen |= games.keys()
            for game in sorted({game for first in games.values() for game in first}):
                if store.games.count(range(game, game + 1)):
                    self.note(game, stage.seating(game), store.games.record(game).faults)

    def on_probation(self, bot: int) -> bool:
        return bot in self._undecided

    def allow(self, game: int, seating: Sequence[int]) -> bool:
        return all(game in self._undecided[bot] for bot in seating if bot in self._undecided)

    def note(self, game: int, seating: Sequence[int], faults: Mapping[int, Fault]) -> list[int]:
        """Returns the bots that this game has benched."""
        benched = []
        for seat, bot in enumerate(seating):
            if game not in self._undecided.get(bot, ()):
                continue
            if seat not in faults or not faults[seat].fatal:
                del self._undecided[bot]
                continue
            if game == self._last_game[bot]:
                self._kinds[bot] = faults[seat].kind
            self._undecided[bot].remove(game)
            if not self._undecided[bot]:
                del self._undecided[bot]
                why = f"Benched: it crashed or hung in each of its first {PROBATION_GAMES} games."
                self.benched[bot] = Fault(self._kinds[bot], 0, why)
                benched.append(bot)
        return benched


def _first_games(stage: Stage, seen: set[int]) -> dict[int, list[int]]:
    """For each bot that is new in this stage."""
    if stage.schedule is None:
        return {}
    first: dict[int, list[int]] = {
        bot: [] for table in stage.schedule.tables for bot in table if bot not in seen
    }
    short = set(first)
    for game in stage.games:
        if not short:
            break
        for bot in short.intersection(stage.seating(game)):
            first[bot].append(game)
            if len(first[bot]) == PROBATION_GAMES:
                short.remove(bot)
    return {bot: games for bot, games in first.items() if games}
