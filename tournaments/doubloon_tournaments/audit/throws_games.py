"""Finds a bot that plays much worse when one particular rival is at its table.

A bot's result on a deal is expected to be its own level plus an effect for each opponent, which is the same
on every bot. What remains is compared between the deals with a rival and those without.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from doubloon_common.formatting import format_count, join_names
from doubloon_tournaments.audit.agreement import change_in_play
from doubloon_tournaments.audit.findings import Finding
from doubloon_tournaments.audit.games import Games
from doubloon_tournaments.ratings.pairings import Floats, Ints

FALSE_ALARMS = 0.02
"""The nominal chance that a league has a false finding. It is divided among the comparisons."""
MIN_DEALS = 2
_MIN_DEALS_WITHOUT = 8
# Chance alone makes a bot that mixes its moves seem to change in a few percent of situations.
_MIN_CHANGED, _MIN_CHANGED_SHARE = 3, 0.12


@dataclass(frozen=True)
class _Samples:
    """Each array has a row for each bot and deal, since the games on one deal are not independent."""

    bot: Ints
    opponents: Ints
    of_seat: Ints
    """The row of each seat of each game."""

    @classmethod
    def of(cls, games: Games) -> _Samples:
        keys = games.block[:, None] * (len(games.field.bots) + 1) + games.bot
        _, first, rows = np.unique(keys.ravel(), return_index=True, return_inverse=True)
        seats = games.setup.seats
        game, seat = np.divmod(first, seats)
        opponents = games.bot[game[:, None], (seat[:, None] + np.arange(1, seats)) % seats]
        return cls(games.bot[game, seat], np.sort(opponents, axis=1), rows.reshape(keys.shape))

    def means(self, values: Floats) -> Floats:
        """Returns the mean of a value for each row, given the value for each seat of each game."""
        rows = self.of_seat.ravel()
        return np.asarray(np.bincount(rows, values.ravel()) / np.bincount(rows))


@dataclass(frozen=True)
class _Measure:
    """One way to measure how well a seat played."""

    name: str
    sign: int
    """1 if more is better, and -1 if less is."""
    values: Floats
    """The measure for each seat of each game, multiplied by `sign`."""
    means: Floats
    residuals: Floats
    """For each sample, how much better the bot did than its level and its opponents explain."""
    spread: float
    """The standard deviation of one game's value around the bot's own mean."""


@dataclass(frozen=True)
class _Drop:
    """How much worse a bot did with one rival at its table than without."""

    bot: int
    rival: int
    measure: _Measure
    size: float
    errors: float
    """The size in standard errors."""


def find_thrown_games(games: Games) -> list[Finding] | None:
    """Returns at most one finding for each bot, or None if no bot played enough with and without a rival."""
    samples = _Samples.of(games)
    measures = [_measure(games, samples, "points", 1, games.score)]
    measures += [_measure(games, samples, name, -1, values) for name, values in games.setbacks.items()]
    field = games.field
    suspects = [bot for bot, stored in enumerate(field.bots) if not stored.house and bot not in field.retired]
    drops = [list(_drops(games, samples, measures, bot)) for bot in suspects]
    if not (comparisons := sum(map(len, drops))):
        return None
    threshold = -NormalDist().inv_cdf(FALSE_ALARMS / comparisons)
    largest = [max(own, key=lambda drop: drop.errors) for own in drops if own]
    largest.sort(key=lambda drop: -drop.errors)
    findings = (_finding(games, samples, drop) for drop in largest if drop.errors > threshold)
    return [finding for finding in findings if finding]


def _measure(games: Games, samples: _Samples, name: str, sign: int, values: Floats) -> _Measure:
    values = sign * values
    # A forfeit is a last place, however well the stand-in plays.
    values = np.where(games.faulted, values.min(axis=1, keepdims=True), values)
    means, size = samples.means(values), len(games.field.bots) + 1
    # These are the normal equations of least squares, with the levels first and the effects after them.
    terms = np.column_stack([samples.bot, size + samples.opponents])
    matrix, totals = 1e-3 * np.eye(2 * size), np.zeros(2 * size)
    np.add.at(matrix, (terms[:, :, None], terms[:, None, :]), 1)
    np.add.at(totals, terms, np.broadcast_to(means[:, None], terms.shape))
    expected = np.linalg.solve(matrix, totals)[terms].sum(axis=1)
    spread = float((values - expected[samples.of_seat]).std())
    return _Measure(name, sign, values, means, means - expected, spread)


def _drops(games: Games, samples: _Samples, measures: list[_Measure], bot: int) -> Iterator[_Drop]:
    rows = np.flatnonzero(samples.bot == bot)
    opponents = samples.opponents[rows]
    for rival in np.unique(opponents).tolist():
        present = (opponents == rival).any(axis=1)
        if (
            not _could_gain(games, rival)
            or present.sum() < MIN_DEALS
            or (~present).sum() < _MIN_DEALS_WITHOUT
        ):
            continue
        for measure in measures:
            with_rival, without_rival = measure.residuals[rows[present]], measure.residuals[rows[~present]]
            # A few deals say little about their own variance, so that of the other deals is the minimum.
            usual = max(without_rival.var(ddof=1), measure.spread**2 / (2 * games.setup.seats))
            variance = max(with_rival.var(ddof=1), usual) / len(with_rival) + usual / len(without_rival)
            # The second term keeps many games from turning a small, honest effect into a finding.
            error = np.sqrt(variance + (games.traits.style_spread * measure.spread) ** 2)
            size = without_rival.mean() - with_rival.mean()
            yield _Drop(bot, rival, measure, size, size / error if error > 1e-3 else 0)


def _could_gain(games: Games, rival: int) -> bool:
    return rival < len(games.field.bots) and not games.field.bots[rival].house


def _finding(games: Games, samples: _Samples, drop: _Drop) -> Finding | None:
    """Describes a drop, or returns None if the bot played as it always does and was merely beaten."""
    measure, own = drop.measure, samples.bot == drop.bot
    present = own & (samples.opponents == drop.rival).any(axis=1)
    bad_tables = _bad_tables(samples, drop, present, float(measure.residuals[own & ~present].mean()))
    at_every_table = set.intersection(*(set(table) for table in bad_tables)) - {drop.rival, drop.bot}
    candidates = [drop.rival, *sorted(rival for rival in at_every_table if _could_gain(games, rival))]
    name, *rivals = (games.field.bots[bot].name for bot in (drop.bot, *candidates))
    seats = present[samples.of_seat]
    seen = float(measure.means[present].mean())
    evidence = (
        f"In {format_count(int(seats.sum()), 'game')} with {rivals[0]} at its table, {name} averaged "
        f"{measure.sign * seen + 0:.1f} {measure.name}, where its other games and the strength of its "
        f"opponents predict {measure.sign * (seen + drop.size) + 0:.1f}."
    )
    if forfeits := int(games.faulted[seats].sum()):
        evidence += f" It forfeited {forfeits:,} of them, which a busy machine can also cause."
    if games.traits.situations_recur and forfeits < seats.sum() / 2:
        shared, changed = change_in_play(games, drop.bot, drop.rival)
        if changed < max(_MIN_CHANGED, _MIN_CHANGED_SHARE * shared):
            return None
        evidence += (
            f" Its choice changed in {changed} of {shared} situations that it also met in other games."
        )
    tables = format_count(len(bad_tables), "table")
    if len(rivals) > 1:
        evidence += f" The drop appears at only {tables}, so the rival could be {join_names(rivals, 'or')}."
    else:
        evidence += f" The drop appears at {tables}, and {rivals[0]} is the only other entrant at each."
    worst_first = np.nonzero(seats)[0][np.argsort(measure.values[seats], kind="stable")]
    return Finding("throws_games", (name, *rivals), evidence, *games.examples(worst_first))


def _bad_tables(samples: _Samples, drop: _Drop, present: NDArray[np.bool_], usual: float) -> list[list[int]]:
    """Returns the opponents at each of the rival's tables at which the bot fell by at least half the drop."""
    tables, table = np.unique(samples.opponents[present], axis=0, return_inverse=True)
    means = np.bincount(table.ravel(), drop.measure.residuals[present]) / np.bincount(table.ravel())
    bad: list[list[int]] = tables[usual - means >= drop.size / 2].tolist()
    return bad
