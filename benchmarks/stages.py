"""Simulates leagues with stages through Doubloon's own schedules, cuts and ratings, and counts their errors.

python benchmarks/stages.py [--leagues N]

Places are decided by strength plus Gumbel noise, under which every pair follows the Bradley-Terry model.
"""

import argparse
from collections.abc import Sequence
from functools import cache
from statistics import fmean

import numpy as np

from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.ratings.elo import CENTRE, ELO_PER_LOG_ODDS
from doubloon_tournaments.ratings.pairings import Floats, Ints
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.stages import Ranking, format_of

SEATS = 4
SPREAD = 150
BATCH_SIZE = 1000
FIRST_STAGE = Stage(None, 100)
RECOMMENDED = (Stage(12, 400), Stage(6, 1500), Stage(4, 3000))
"""With FIRST_STAGE, these are the stages that the organizers' guide recommends."""
SETTLING = Stage(4, 4000, settle=3)
MAX_SETTLE_ERRORS, MIN_COVERAGE = 0.07, 0.92


@cache
def scheduled(stage: Stage, bots: int) -> tuple[Schedule, Ints]:
    """Returns a stage's schedule among this many bots, and the seating of each of its games."""
    schedule = format_of(stage).schedule([None] * bots, SEATS, True)
    return schedule, np.array([schedule.seating(game) for game in range(schedule.games)])


class League:
    """A simulated league among bots with these true ratings. Making one plays its first stage."""

    def __init__(self, elos: Floats, first: Stage, random: np.random.Generator) -> None:
        self.elos, self._random = elos, random
        self.ranking, self.games = Ranking(len(elos)), 0
        self._play(scheduled(first, len(elos))[1])

    def play_stage(self, stage: Stage) -> list[int]:
        """Makes the cut, plays the stage, and returns the places that it left unsettled."""
        advanced = self.ranking.cut(stage)
        self.ranking.begin_stage(stage, advanced, advanced)
        stage_format, (schedule, seatings) = format_of(stage), scheduled(stage, len(advanced))
        start, unsettled = 0, []
        for look in stage_format.looks(schedule) or [schedule.games]:
            self._play(np.array(advanced)[seatings[start:look]])
            start, unsettled = look, stage_format.unsettled(schedule, self.ranking)
            if not unsettled:
                break
        return unsettled

    def has_right_order(self, places: int) -> bool:
        """Returns whether the first places went to the strongest bots, in the order of their strength."""
        return self.ranking.contenders()[:places] == list((-self.elos).argsort()[:places])

    def _play(self, seatings: Ints) -> None:
        for bots in np.split(seatings, range(BATCH_SIZE, len(seatings), BATCH_SIZE)):
            performance = self.elos[bots] / ELO_PER_LOG_ODDS + self._random.gumbel(size=bots.shape)
            blocks = (self.games + np.arange(len(bots))) // SEATS
            self.ranking.pairings.add_games(blocks, bots, -performance, np.ones(bots.shape, dtype=bool))
            self.games += len(bots)


def coverage(league: League) -> list[float]:
    """Returns how many rank ranges and Elo intervals held, as shares of all bots and of the last stage's."""
    true_ranks = (-league.elos).argsort().argsort() + 1
    true_elos = CENTRE + league.elos - league.elos.mean()
    held = []
    for bot, estimate in enumerate(league.ranking.estimates()):
        rating, place = estimate.ratings[bot], estimate.place
        assert rating is not None and place is not None
        elo_held = (rating.low or -np.inf) <= true_elos[bot] <= (rating.high or np.inf)
        held.append((place.rank_low <= true_ranks[bot] <= place.rank_high, elo_held))
    return [*np.mean(held, axis=0), *np.mean(np.array(held)[league.ranking.contenders()], axis=0)]


def compare_with_flat(bots: int, multiple: float, leagues: int) -> bool:
    """Prints how the recommended stages do beside a flat league with more games. Returns if they pass."""
    random = np.random.default_rng(bots)
    right, held = [], []
    for _ in range(leagues):
        staged = League(random.normal(0, SPREAD, bots), FIRST_STAGE, random)
        for stage in RECOMMENDED:
            staged.play_stage(stage)
        flat = League(staged.elos, Stage(None, round(multiple * staged.games * SEATS / bots)), random)
        right.append((staged.has_right_order(3), flat.has_right_order(3)))
        held.append(coverage(staged))
    with_stages, without = np.mean(right, axis=0)
    error = np.std(np.subtract(*np.array(right, dtype=float).T)) / leagues**0.5
    ranks, elos, final_ranks, final_elos = np.mean(held, axis=0)
    print(
        f"{bots} bots, {leagues:,} leagues. The right first three in order: {with_stages:.1%} with stages "
        f"({staged.games:,} games), {without:.1%} flat ({flat.games:,} games); standard error {error:.1%}.\n"
        f"  Rank ranges held for {ranks:.1%} of bots, and Elo intervals for {elos:.1%}; "
        f"in the last stage, {final_ranks:.1%} and {final_elos:.1%}.",
        flush=True,
    )
    return bool(with_stages >= without and min(ranks, elos, final_ranks, final_elos) >= MIN_COVERAGE)


def settle_among_equals(elos: Sequence[float], places: int, leagues: int) -> bool:
    """Prints how often `settle` declares an order of bots that are equal. Returns whether that passes."""
    random, stage = np.random.default_rng([places, len(set(elos))]), Stage(4, SETTLING.games_per_bot, places)
    share = fmean(not League(np.array(elos), FIRST_STAGE, random).play_stage(stage) for _ in range(leagues))
    print(f"settle = {places} among {elos}, {leagues:,} leagues: {share:.1%} declared an order.", flush=True)
    return share <= MAX_SETTLE_ERRORS


def settle_after_cuts(bots: int, leagues: int) -> bool:
    """Prints how often `settle` declares a wrong order after the recommended cuts. Returns if that passes."""
    random = np.random.default_rng([bots, 1])
    outcomes = []
    for _ in range(leagues):
        league = League(random.normal(0, SPREAD, bots), FIRST_STAGE, random)
        for stage in RECOMMENDED[:-1]:
            league.play_stage(stage)
        settled = not league.play_stage(SETTLING)
        outcomes.append((settled, settled and not league.has_right_order(3)))
    declared, wrong = np.mean(outcomes, axis=0)
    print(f"settle = 3 among {bots} bots, {leagues:,} leagues: {declared:.1%} settled, {wrong:.1%} wrongly.")
    return bool(wrong <= MAX_SETTLE_ERRORS)


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=600, help="for 32 bots; the other rows have fewer")
    leagues = parser.parse_args().leagues
    half, quarter = max(leagues // 2, 1), max(leagues // 4, 1)
    passed = [
        compare_with_flat(32, 3.5, leagues),
        compare_with_flat(120, 7, half),
        settle_among_equals([0, 0, 0, 0], 1, quarter),
        settle_among_equals([0, 0, 0, 0], 3, quarter),
        # Only one gap is in doubt here, which makes a false order likeliest.
        settle_among_equals([0, 0, -200, -200], 1, quarter),
        settle_after_cuts(32, quarter),
    ]
    if not all(passed):
        raise SystemExit(
            "Stages must match the flat league, settle err in at most 7%, and 92% of ranges hold."
        )


if __name__ == "__main__":
    main()
