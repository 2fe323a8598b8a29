"""Chooses the parameters to try, with CMA-ES. docs/performance.md compares it with other optimisers."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from cmaes import CMA

from doubloon_common.errors import BadInput
from doubloon_tournaments.entrant_tools.tune.ranges import Range

MIN_GAMES, MAX_GAMES = 40, 10_000_000
FINAL_SHARE = 0.2
"""The share of the games that is kept for playing the answer against the defaults."""
FIRST_SPREAD = 0.3
"""The standard deviation of the first candidates, as a share of each range."""

Params = dict[str, float]


@dataclass(frozen=True)
class Budget:
    """How the games are shared among the generations of the search and the final match."""

    generations: int
    population: int
    """The number of candidates in a generation. It is even, since two share each table."""
    games_per_table: int
    final_games: int

    @classmethod
    def split(cls, games: int, parameters: int) -> Self:
        """Divides `games`, rounded down to an even number, for a search of this many parameters."""
        if not MIN_GAMES <= games <= MAX_GAMES:
            raise BadInput(f"--games must be from {MIN_GAMES} to {MAX_GAMES:,}, not {games:,}.")
        # This is CMA-ES's usual population of 4 + 3 ln n, in pairs, but never below six.
        tables = max(3, math.ceil(2 + 1.5 * math.log(parameters)))
        for_search = int(games * (1 - FINAL_SHARE))
        # Each generation restarts its bots, so a larger budget buys both more and longer generations.
        generations = max(1, round(math.sqrt(for_search) / 8))
        games_per_table = for_search // (generations * tables * 2) * 2
        left = games - generations * tables * games_per_table
        return cls(generations, 2 * tables, games_per_table, left - left % 2)

    @property
    def games_per_generation(self) -> int:
        """The number of games at all the tables of one generation."""
        return self.population // 2 * self.games_per_table

    @property
    def games(self) -> int:
        """The number of games in the search and the final match together."""
        return self.generations * self.games_per_generation + self.final_games


class Search:
    """Proposes generations of candidates, and moves toward those that scored best.

    It begins in the middle of the ranges: near a poor default every candidate may lose every game, which
    gives no direction. The same seed and scores give the same candidates, which is how a search resumes.
    """

    def __init__(self, ranges: Sequence[Range], population: int, seed: int) -> None:
        self._ranges = ranges
        middle, bounds = np.full(len(ranges), 0.5), np.array([[0.0, 1.0]] * len(ranges))
        self._optimiser = CMA(middle, FIRST_SPREAD, bounds=bounds, seed=seed, population_size=population)
        self._asked: list[list[float]] = []
        self._centres: list[list[float]] = []

    def ask(self) -> list[Params]:
        """Returns the next generation's candidates."""
        self._asked = [self._optimiser.ask().tolist() for _ in range(self._optimiser.population_size)]
        return [self._params_at(point) for point in self._asked]

    def tell(self, played: Sequence[Mapping[str, float]], scores: Sequence[float]) -> None:
        """Learns from the scores of the candidates that were played after `ask`. Higher is better.

        They can differ from those proposed, if a search resumes under another version of the optimiser.
        """
        solutions = []
        for point, params, score in zip(self._asked, played, scores, strict=True):
            if not self._params_at(point).items() <= params.items():
                point = [one.position_of(params[one.key]) for one in self._ranges]
            solutions.append((np.array(point), -score))
        self._optimiser.tell(solutions)
        self._centres.append(self._optimiser.mean.tolist())

    def answer(self) -> Params:
        """Returns the mean centre of the last third of the generations, since the best score is part luck."""
        last = self._centres[-math.ceil(len(self._centres) / 3) :]
        return self._params_at(np.mean(last, axis=0).tolist())

    def _params_at(self, point: Sequence[float]) -> Params:
        return {one.key: one.value_at(position) for one, position in zip(self._ranges, point, strict=True)}
