"""The order of a league's bots as its stages go by, and the cuts that follow from it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from math import inf

from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.ratings import Pairings, PlaceEstimate, Ratings, estimate_places, fit, fit_elos

ELO_DECIMALS = 3
"""Ratings are rounded to this many decimals, so that equal bots tie."""

SortKey = tuple[float, ...]
"""A lower key ranks higher, and bots with equal keys share a rank."""


@dataclass(frozen=True)
class _Period:
    """Stages whose games are rated together. A league has one, and one more for each `carry = false`."""

    first_stage: int
    pairings: Pairings


@dataclass(frozen=True)
class Estimate:
    """What is known of one bot's strength, from the last period that it went on to."""

    pairings: Pairings
    ratings: Ratings
    place: PlaceEstimate | None
    """This is None for a bot that holds no rank."""


class Ranking:
    """Ranks bots that are numbered from 0. Add each stage's games to `pairings`, after `begin_stage`.

    The caller leaves the games of disqualified bots out, so those have no rating.
    """

    def __init__(
        self,
        bots: int,
        anchor: int | None = None,
        house: Collection[int] = (),
        disqualified: Collection[int] = (),
    ) -> None:
        self._anchor, self._house, self._disqualified = anchor, house, disqualified
        self._periods = [_Period(1, Pairings(bots))]
        self._elos_at_cuts: list[dict[int, float]] = []
        self.stage = 1
        self.last_stage = [1] * bots
        """For each bot, the last stage that it went on to."""

    @property
    def pairings(self) -> Pairings:
        """The results that the current stage's games are added to."""
        return self._periods[-1].pairings

    def begin_stage(self, stage: Stage, advanced: Iterable[int], seated: Iterable[int]) -> None:
        """Ends the current stage, and begins the next. `seated` includes the bots that only fill seats."""
        self._elos_at_cuts.append(self._elos(self._counted_periods()[-1]))
        self.stage += 1
        going_on = {*advanced, *(bot for bot in seated if bot in self._house)}
        self.last_stage = [
            self.stage if bot in going_on else last for bot, last in enumerate(self.last_stage)
        ]
        if not stage.carry:
            self._periods.append(_Period(self.stage, Pairings(len(self.last_stage))))

    def ratings(self) -> Ratings:
        """Fits the ratings of the latest period."""
        return fit(self._counted_periods()[-1].pairings, anchor=self._anchor)

    def estimates(self) -> list[Estimate]:
        """Returns each bot's estimate. Its range of ranks always includes the rank that it holds."""
        periods, keys = self._counted_periods(), self.sort_keys()
        ranked = [bot for bot in keys if bot not in self._house]
        estimates: dict[int, Estimate] = {}
        for period in periods:
            ratings = fit(period.pairings, anchor=self._anchor)
            bots = [bot for bot, stage in enumerate(self.last_stage) if stage >= period.first_stage]
            places = estimate_places(ratings, [bot for bot in bots if ratings[bot] and bot in ranked])
            for bot, place in places.items():
                rank = 1 + sum(keys[other] < keys[bot] for other in ranked)
                place = replace(
                    place, rank_low=min(place.rank_low, rank), rank_high=max(place.rank_high, rank)
                )
                places[bot] = place if period is periods[-1] else replace(place, chance_first=0.0)
            estimates |= {bot: Estimate(period.pairings, ratings, places.get(bot)) for bot in bots}
        return list(estimates.values())

    def sort_keys(self) -> dict[int, SortKey]:
        """Returns the key of each rated bot. Its last stage comes first, and then its Elo when that ended."""
        elos = [*self._elos_at_cuts, self._elos(self._counted_periods()[-1])]
        rated = sorted(set().union(*elos))
        return {bot: (-self.last_stage[bot], -elos[self.last_stage[bot] - 1].get(bot, -inf)) for bot in rated}

    def contenders(self) -> list[int]:
        """Returns the bots that hold a rank and have not been cut, best first."""
        keys = self.sort_keys()
        in_stage = (bot for bot in keys if self.last_stage[bot] == self.stage and bot not in self._house)
        return sorted(in_stage, key=keys.__getitem__)

    def cut(self, stage: Stage, *, recall: bool = False) -> list[int]:
        """Returns the bots that go on to the stage, in order of their numbers. A tie at the cut keeps both.

        Only with `recall` can a bot that was cut earlier return.
        """
        keys = self.sort_keys()
        if stage.keep is None:
            return list(keys)
        candidates = [bot for bot in keys if bot not in self._house] if recall else self.contenders()
        kept_keys = sorted(keys[bot] for bot in candidates)[: stage.keep]
        return sorted(bot for bot in candidates if keys[bot] in kept_keys)

    def lineup(self, advanced: Collection[int], playable: Iterable[int], seats: int) -> list[int]:
        """Returns the bots that went on, with as many more as a table needs, in order of their numbers.

        The best house bots fill the seats. Failing those, the best bots that were cut do, and last of all
        disqualified bots, for which a stand-in plays.
        """
        keys = self.sort_keys()
        spare = sorted(
            (bot for bot in playable if bot not in advanced),
            key=lambda bot: (bot in self._disqualified, bot not in self._house, keys.get(bot, (inf,))),
        )
        return sorted([*advanced, *spare[: max(0, seats - len(advanced))]])

    def _counted_periods(self) -> list[_Period]:
        """Returns the periods, oldest first. A later one counts only once it rates all the bots in it."""
        counted = self._periods[:1]
        for period in self._periods[1:]:
            rated = self._elos(period)
            bots = (bot for bot, stage in enumerate(self.last_stage) if stage >= period.first_stage)
            if rated and all(bot in rated or bot in self._disqualified for bot in bots):
                counted.append(period)
        return counted

    def _elos(self, period: _Period) -> dict[int, float]:
        return {bot: round(elo, ELO_DECIMALS) for bot, elo in fit_elos(period.pairings, self._anchor).items()}
