"""Computes all that a report shows beyond the standings, in one pass that replays no game.

It reads only the games that count for the ratings, so it reveals no deal that is still being played.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings import Pairings, Ratings, fit
from doubloon_tournaments.results.standings import (
    BATCH_SIZE,
    GameBatch,
    anchor_of,
    game_batches,
    rating_indices,
)
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.packing import unpack_tally

MAX_WORST_DEALS = 5
MAX_LISTED_FAULTS = 5
_CHECKPOINTS = 30


class Shortfall(NamedTuple):
    """A game in which a bot scored less than others did from the same seat of the same deal."""

    points: float
    game: int
    seat: int
    score: float


class Forfeit(NamedTuple):
    """A game that a bot forfeited, with the kind of fault and the move at which it happened."""

    game: int
    kind: str
    move: int


class SeatSums(NamedTuple):
    """A bot's totals over the games that it played from one seat."""

    games: float
    wins: float
    score: float
    place: float


class Checkpoint(NamedTuple):
    """The ratings after a number of games: one point in the chart of ratings over time."""

    games: int
    elos: list[float | None]
    """Each bot's rating, indexed by its id."""


@dataclass
class BotSummary:
    """What one bot's page shows beyond its row in the standings."""

    rounds: Counter[tuple[int, tuple[int, ...]]] = field(default_factory=Counter)
    by_seat: list[SeatSums] = field(default_factory=list)
    slowest_seconds: float = 0.0
    worst: list[Shortfall] = field(default_factory=list)
    forfeits: list[Forfeit] = field(default_factory=list)


class ResultsSummary:
    """Summarizes a store. `bots` has a summary for each bot id, and `history` the ratings over time."""

    def __init__(self, store: Store) -> None:
        self._store, self._seats = store, store.competition.setup.seats
        self.bots = [BotSummary() for _ in store.bots()]
        self.history: list[Checkpoint] = []
        self.games = 0
        self._sums = np.zeros((len(SeatSums._fields), len(self.bots) * self._seats))
        self._deals: list[NDArray[np.int64]] = []
        self._read()

    def deals(self) -> NDArray[np.int64]:
        """Returns the id of the first game of each deal."""
        return np.concatenate([np.zeros(0, np.int64), *self._deals])

    def _read(self) -> None:
        store = self._store
        pairings, numbers = Pairings(len(self.bots)), rating_indices(store)
        stride = max(store.games.count() // _CHECKPOINTS, 1)
        anchor, games_at_last_fit = anchor_of(store), 0
        fits: list[tuple[int, Ratings]] = []
        restarts = {one.first_game for one in store.segments() if one.cut and not one.cut.stage.carry}
        for batch in game_batches(store, min(stride, BATCH_SIZE)):
            if batch.game[0] in restarts:
                # Earlier ratings are on another scale, so the chart begins again.
                pairings, fits = Pairings(len(self.bots)), []
            batch.add_to(pairings, numbers)
            self._add(batch)
            if self.games >= games_at_last_fit + stride:
                games_at_last_fit = self.games
                fits.append((self.games, fit(pairings, anchor=anchor)))
        if self.games > games_at_last_fit:
            fits.append((self.games, fit(pairings, anchor=anchor)))
        self.history = _history(fits)
        by_bot = self._sums.T.reshape(len(self.bots), self._seats, len(SeatSums._fields)).tolist()
        for bot_summary, by_seat in zip(self.bots, by_bot, strict=True):
            bot_summary.by_seat = [SeatSums(*sums) for sums in by_seat]

    def _add(self, batch: GameBatch) -> None:
        counted = batch.counts
        if not counted.any():
            return
        self.games += int(counted.sum())
        self._deals.append(batch.game[counted][np.unique(batch.deal[counted], return_index=True)[1]])
        cell = (batch.bot[counted] * self._seats + np.arange(self._seats)).ravel()
        columns = (np.ones_like(batch.wins), batch.wins, batch.score, batch.place)
        self._sums += [np.bincount(cell, column[counted].ravel(), self._sums.shape[1]) for column in columns]
        self._find_worst(batch, self._add_seats(batch))

    def _add_seats(self, batch: GameBatch) -> NDArray[np.bool_]:
        """Adds each seat's tally, time and fault to its bot's summary. Returns which seats faulted."""
        names = ("game", "bot", "tally", "slowest_micros", "fault_kind", "fault_move")
        rows = self._store.games.columns(names, range(int(batch.game[0]), int(batch.game[-1]) + 1))
        counted = set(batch.game[batch.counts].tolist())
        width = len(self._store.competition.setup.ruleset.tally_columns)
        for game, bot, tally, slowest, fault, move in rows:
            if game not in counted:
                continue
            bot_summary = self.bots[bot]
            bot_summary.slowest_seconds = max(bot_summary.slowest_seconds, slowest / 1e6)
            # After a fault the play is the stand-in's, and says nothing of the bot.
            if fault is None:
                bot_summary.rounds.update(enumerate(unpack_tally(tally, width), 1))
            elif len(bot_summary.forfeits) < MAX_LISTED_FAULTS:
                bot_summary.forfeits.append(Forfeit(game, fault, move))
        return np.array([fault is not None for *_, fault, _ in rows]).reshape(batch.bot.shape)

    def _find_worst(self, batch: GameBatch, faulted: NDArray[np.bool_]) -> None:
        sizes = np.bincount(batch.deal - batch.deal[0])
        complete = batch.counts & (sizes[batch.deal - batch.deal[0]] == sizes.max())
        shape = (-1, int(sizes.max()), self._seats)
        bot, score, clean = (column[complete].reshape(shape) for column in (batch.bot, batch.score, ~faulted))
        # Indexed by deal, game, other game and seat: whether a different bot had that seat in the other game,
        # and neither bot faulted.
        peers = (bot[:, :, None] != bot[:, None]) & clean[:, :, None] & clean[:, None]
        gaps = (score[:, None] - score[:, :, None]) * peers
        shortfall = (gaps.sum(axis=2) / np.maximum(peers.sum(axis=2), 1)).ravel()
        games, bot, score = batch.game[complete], bot.ravel(), score.ravel()
        for number in np.unique(bot[shortfall > 0]):
            own = np.flatnonzero((bot == number) & (shortfall > 0))
            worst = self.bots[number].worst
            for index in own[np.argsort(-shortfall[own], kind="stable")[:MAX_WORST_DEALS]].tolist():
                row, seat = divmod(index, self._seats)
                worst.append(Shortfall(float(shortfall[index]), int(games[row]), seat, float(score[index])))
            worst.sort(key=lambda found: -found.points)
            del worst[MAX_WORST_DEALS:]


def _history(fits: list[tuple[int, Ratings]]) -> list[Checkpoint]:
    """Returns the checkpoints, with each fit shifted to the scale of the last one.

    Otherwise all lines would jump together whenever a bot's interval closes and it starts to count toward the
    centre.
    """
    history = []
    for games, ratings in fits:
        last, bots = fits[-1][1], range(len(ratings))
        shifts = [
            final.elo - past.elo
            for bot in (bots if last.anchor is None else [last.anchor])
            if (final := last[bot]) and (past := ratings[bot]) and None not in (final.low, final.high)
        ]
        shift = fmean(shifts or [0])
        elos = [past.elo + shift if (past := ratings[bot]) else None for bot in bots]
        history.append(Checkpoint(games, elos))
    return history
