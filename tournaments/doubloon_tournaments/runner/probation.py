"""Benches a bot that crashes or hangs in each of its first ten games of the schedule.

Until that is decided, the bot is on probation and plays none of its other games. That way, no result depends
on the order in which sittings run.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from doubloon.internal.faults import FaultKind
from doubloon_rules.record import Fault
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store import Segment, Store

PROBATION_GAMES = 10


class Probation:
    """Tracks which bots are on probation and which are benched, starting from the games already stored."""

    def __init__(self, store: Store) -> None:
        self._remaining: dict[int, set[int]] = {}
        """For each bot on probation, the ids of the probation games that it has yet to play."""
        self.benched: dict[int, Fault] = {}
        """For each benched bot, the fault with which it forfeits its other games."""
        self._last_game: dict[int, int] = {}
        self._last_fault_kind: dict[int, FaultKind] = {}
        seen: set[int] = set()
        for segment in store.segments():
            games = _first_games(segment, seen)
            self._remaining |= {bot: set(ids) for bot, ids in games.items() if len(ids) == PROBATION_GAMES}
            self._last_game |= {bot: ids[-1] for bot, ids in games.items()}
            seen |= games.keys()
            for game in sorted({game for ids in games.values() for game in ids}):
                if store.games.count(range(game, game + 1)):
                    self.record_game(game, segment.seating(game), store.games.record(game).faults)

    def on_probation(self, bot: int) -> bool:
        """Returns whether it is still undecided if the bot will be benched."""
        return bot in self._remaining

    def may_play(self, game: int, seating: Sequence[int], after: Collection[int] = ()) -> bool:
        """Returns False if the game must wait until one of its bots is off probation.

        The bots in `after` play an earlier game in the same sitting, which ends if they crash or hang in it.
        """
        waiting = (bot for bot in seating if bot in self._remaining and bot not in after)
        return all(game in self._remaining[bot] for bot in waiting)

    def in_playing_order(self, offer: Sequence[int], schedule: Schedule) -> list[int]:
        """Returns the games of an offer, with the first of each bot on probation moved to the front.

        A wave has at most one game of such a bot, so spreading these games out would keep every wave small.
        """
        first: dict[int, int] = {}
        for index in offer:
            for bot in self._remaining.keys() & schedule.seating(index):
                first.setdefault(bot, index)
        return list(dict.fromkeys([*first.values(), *offer]))

    def record_game(self, game: int, seating: Sequence[int], faults: Mapping[int, Fault]) -> list[int]:
        """Takes a finished game into account, and returns the bots that are benched as a result."""
        benched = []
        for seat, bot in enumerate(seating):
            if game not in self._remaining.get(bot, ()):
                continue
            if seat not in faults or not faults[seat].fatal:
                del self._remaining[bot]
                continue
            if game == self._last_game[bot]:
                self._last_fault_kind[bot] = faults[seat].kind
            self._remaining[bot].remove(game)
            if not self._remaining[bot]:
                del self._remaining[bot]
                message = f"Benched: it crashed or hung in each of its first {PROBATION_GAMES} games."
                self.benched[bot] = Fault(self._last_fault_kind[bot], 0, message)
                benched.append(bot)
        return benched


def _first_games(segment: Segment, seen: set[int]) -> dict[int, list[int]]:
    """Returns the ids of the probation games of each bot in this segment that is not in `seen`."""
    if segment.schedule is None:
        return {}
    first: dict[int, list[int]] = {
        bot: [] for table in segment.schedule.tables for bot in table if bot not in seen
    }
    incomplete = set(first)
    for game in segment.games:
        if not incomplete:
            break
        for bot in incomplete.intersection(segment.seating(game)):
            first[bot].append(game)
            if len(first[bot]) == PROBATION_GAMES:
                incomplete.remove(bot)
    return {bot: games for bot, games in first.items() if games}
