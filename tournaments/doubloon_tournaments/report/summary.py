"""One pass over the stored results, for all that a report says beyond the standings. Nothing is replayed.

Only the games that count for the ratings are looked at, so no deal that is still being played shows here.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings import Pairings, Ratings, fit
from doubloon_tournaments.results.standings import GameBatch, anchor_of, game_batches, rated_numbers
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.packing import unpack_tally

WORST_DEALS = 5
FAULTS_LISTED = 5
_CHECKPOINTS = 30
_LARGEST_SHEAF = 4200


class Shortfall(NamedTuple):
    """A game in which a bot scored less than others did from the same seat of the same deal."""

    points: float
    game: int
    seat: int
    score: float


class Forfeit(NamedTuple):
    game: int
    kind: str
    move: int


class SeatSums(NamedTuple):
    games: float
    wins: float
    score: float
    place: float


class Checkpoint(NamedTuple):
    games: int
    elos: list[float | None]
    """By bot."""


@dataclass
class BotSummary:
    """Of one bot."""

    rounds: Counter[tuple[int, tuple[int, ...]]] = field(default_factory=Counter)
    by_seat: list[SeatSums] = field(default_factory=list)
    slowest_seconds: float = 0.0
    worst: list[Shortfall] = field(default_factory=list)
    forfeits: list[Forfeit] = field(default_factory=list)


class ResultsSummary:
    def __init__(self, store: Store) -> None:
        self._store, self._seats = store, store.competition.setup.seats
        self.dossiers = [BotSummary() for _ in store.bots()]
        self.history: list[Checkpoint] = []
        self.games = 0
        self._sums = np.zeros((len(SeatSums._fields), len(self.dossiers) * self._seats))
        self._deals: list[NDArray[np.int64]] = []
        self._read()

    def deals(self) -> NDArray[np.int64]:
        """The first game of each deal."""
        return np.concatenate([np.zeros(0, np.int64), *self._deals])

    def _read(self) -> None:
        store = self._store
        pairings, numbers = Pairings(len(self.dossiers)), rated_numbers(store)
        stride = max(store.games.count() // _CHECKPOINTS, 1)
        anchor, noted, fits = anchor_of(store), 0, []
        for batch in game_batches(store, min(stride, _LARGEST_SHEAF)):
            batch.add_to(pairings, numbers)
            self._add(batch)
            if self.games >= noted + stride:
                noted = self.games
                fits.append((self.games, fit(pairings, anchor=anchor)))
        if self.games > noted:
            fits.append((self.games, fit(pairings, anchor=anchor)))
        self.history = _history(fits)
        by_bot = self._sums.T.reshape(len(self.dossiers), self._seats, len(SeatSums._fields)).tolist()
        for dossier, by_seat in zip(self.dossiers, by_bot, strict=True):
            dossier.by_seat = [SeatSums(*sums) for sums in by_seat]

    def _add(self, batch: GameBatch) -> None:
        kept = batch.counts
        if not kept.any():
            return
        self.games += int(kept.sum())
        self._deals.append(batch.game[kept][np.unique(batch.deal[kept], return_index=True)[1]])
        cell = (batch.bot[kept] * self._seats + np.arange(self._seats)).ravel()
        columns = (np.ones_like(batch.wins), batch.wins, batch.score, batch.place)
        self._sums += [np.bincount(cell, column[kept].ravel(), self._sums.shape[1]) for column in columns]
        self._find_worst(batch, self._add_seats(batch))

    def _add_seats(self, batch: GameBatch) -> NDArray[np.bool_]:
        """Returns which seats faulted."""
        names = ("game", "bot", "tally", "slowest_micros", "fault_kind", "fault_move")
        rows = self._store.games.columns(names, range(int(batch.game[0]), int(batch.game[-1]) + 1))
        counted = set(batch.game[batch.counts].tolist())
        width = len(self._store.competition.setup.ruleset.tally_columns)
        for game, bot, tally, slowest, fault, move in rows:
            if game not in counted:
                continue
            dossier = self.dossiers[bot]
            dossier.slowest_seconds = max(dossier.slowest_seconds, slowest / 1e6)
            # After a fault the play is the stand-in's, and says nothing of the bot.
            if fault is None:
                dossier.rounds.update(enumerate(unpack_tally(tally, width), 1))
            elif len(dossier.forfeits) < FAULTS_LISTED:
                dossier.forfeits.append(Forfeit(game, fault, move))
        return np.array([fault is not None for *_, fault, _ in rows]).reshape(batch.bot.shape)

    def _find_worst(self, batch: GameBatch, faulted: NDArray[np.bool_]) -> None:
        sizes = np.bincount(batch.deal - batch.deal[0])
        whole = batch.counts & (sizes[batch.deal - batch.deal[0]] == sizes.max())
        shape = (-1, int(sizes.max()), self._seats)
        bot, score, sound = (column[whole].reshape(shape) for column in (batch.bot, batch.score, ~faulted))
        # By deal, game, other game and seat: whether another bot played that seat there, to the end.
        peers = (bot[:, :, None] != bot[:, None]) & sound[:, :, None] & sound[:, None]
        gaps = (score[:, None] - score[:, :, None]) * peers
        shortfall = (gaps.sum(axis=2) / np.maximum(peers.sum(axis=2), 1)).ravel()
        games, bot, score = batch.game[whole], bot.ravel(), score.ravel()
        for number in np.unique(bot[shortfall > 0]):
            own = np.flatnonzero((bot == number) & (shortfall > 0))
            worst = self.dossiers[number].worst
            for index in own[np.argsort(-shortfall[own], kind="stable")[:WORST_DEALS]].tolist():
                row, seat = divmod(index, self._seats)
                worst.append(Shortfall(float(shortfall[index]), int(games[row]), seat, float(score[index])))
            worst.sort(key=lambda found: -found.points)
            del worst[WORST_DEALS:]


def _history(fits: list[tuple[int, Ratings]]) -> list[Checkpoint]:
    """Each fit is moved to the last one's scale. Else all lines would jump as one whenever a bot's interval
    closes, and it begins to count for the centre."""
    history = []
    for games, ratings in fits:
        last, bots = fits[-1][1], range(len(ratings))
        shifts = [
            final.elo - then.elo
            for bot in (bots if last.anchor is None else [last.anchor])
            if (final := last[bot]) and (then := ratings[bot]) and None not in (final.low, final.high)
        ]
        shift = fmean(shifts or [0])
        history.append(
            Checkpoint(games, [then.elo + shift if (then := ratings[bot]) else None for bot in bots])
        )
    return history
