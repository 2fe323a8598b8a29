"""Replays games, and counts how often each two bots choose differently in the same situation."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_tournaments.audit.games import Games, damaged_error
from doubloon_tournaments.ratings.pairings import Ints

_MOVE_CODES = 256
# Bots that mix their moves differ if the share of a move differs by this many standard errors.
_MIN_ERRORS_APART = 2.5
_MAX_GAMES_FOR_CHANGE = 300


class Agreement(NamedTuple):
    """Two symmetric matrices, with a row and a column for each bot."""

    shared: Ints
    """The number of distinct situations that both bots met."""
    different: Ints
    """The number of those in which they chose differently."""


class Decisions:
    """The decisions of the games that have been replayed so far. Forced moves are left out."""

    def __init__(self, games: Games) -> None:
        self._games = games
        # Each decision takes three numbers: the hash of its situation, its bot, and its move's code.
        self._numbers = array("q")

    def replay(self, rows: Iterable[int]) -> None:
        """Adds the decisions of these games. Raises BadInput if one is damaged."""
        games, situation = self._games, self._games.traits.situation
        for row, record in games.records(rows):
            bots = games.bot[row].tolist()
            try:
                playback = Playback(record)
                game = playback.table.game
                for step, code in zip(playback, record.moves, strict=True):
                    bot = bots[step.seat]
                    if len(game.legal_moves) > 1 and not step.by_stand_in and bot < len(games.field.bots):
                        self._numbers.extend((hash(situation(game.view(step.seat))), bot, code))
            except InvalidRecord:
                raise damaged_error(games.field.sources[games.source[row]].path, games.id[row]) from None

    def agreement(self) -> Agreement:
        """Compares each two bots in every situation that both met often enough."""
        size = len(self._games.field.bots)
        hashes, bots, moves = np.array(self._numbers, dtype=np.int64).reshape(-1, 3).T
        choices = _Choices(np.unique(hashes, return_inverse=True)[1] * size + bots, moves)
        situation, bot = np.divmod(choices.cells, size)
        shared, different = np.zeros((2, size, size), dtype=np.int64)
        known = np.flatnonzero(choices.totals >= self._games.traits.min_repeats)
        # The cells are sorted by situation, so a cell's partners are those that follow it directly.
        first = np.arange(len(known))
        for distance in range(1, size):
            first = first[first + distance < len(known)]
            first = first[situation[known[first]] == situation[known[first + distance]]]
            one, other = known[first], known[first + distance]
            differ = choices.differs(one, other) | choices.differs(other, one)
            np.add.at(shared, (bot[one], bot[other]), 1)
            np.add.at(different, (bot[one[differ]], bot[other[differ]]), 1)
        return Agreement(shared + shared.T, different + different.T)


def change_in_play(games: Games, bot: int, rival: int) -> tuple[int, int]:
    """Compares a bot's decisions with a rival at its table and without.

    Returns the number of situations that it met in both, and the number of those in which its choice changed.
    """
    present = games.with_bot(rival)
    # The bot's two roles are compared as bots 0 and 1, and every other seat is skipped, like a stand-in's.
    roles = np.where(games.bot == bot, present[:, None], len(games.field.bots))
    decisions = Decisions(replace(games, bot=roles))
    for side in present, ~present:
        rows = np.flatnonzero(games.with_bot(bot) & side)
        decisions.replay(rows[:: 1 + len(rows) // _MAX_GAMES_FOR_CHANGE].tolist())
    shared, different = decisions.agreement()
    return int(shared[0, 1]), int(different[0, 1])


class _Choices:
    """Counts the moves in each cell. A cell is one bot in one situation."""

    def __init__(self, cells: Ints, moves: Ints) -> None:
        self.cells, index, self.totals = np.unique(cells, return_inverse=True, return_counts=True)
        self._keys, self._counts = np.unique(index * _MOVE_CODES + moves, return_counts=True)
        by_count = self._keys[np.lexsort((-self._counts, self._keys // _MOVE_CODES))]
        self._usual = by_count[np.unique(by_count // _MOVE_CODES, return_index=True)[1]] % _MOVE_CODES

    def differs(self, one: Ints, other: Ints) -> NDArray[np.bool_]:
        """Returns whether each `other` cell never has the usual move of `one`, or has it at another rate."""
        mine, theirs = self._count(one, self._usual[one]), self._count(other, self._usual[one])
        my_total, their_total = self.totals[one], self.totals[other]
        pooled = (mine + theirs) / (my_total + their_total)
        error = np.sqrt(pooled * (1 - pooled) * (1 / my_total + 1 / their_total))
        gap = np.abs(mine / my_total - theirs / their_total)
        return np.asarray((theirs == 0) | (gap > np.maximum(_MIN_ERRORS_APART * error, 0.1)))

    def _count(self, cells: Ints, moves: Ints) -> Ints:
        keys = cells * _MOVE_CODES + moves
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[found] == keys, self._counts[found], 0)
