"""Compares the optimiser of `tune` with two others, on a simulated bot.

python benchmarks/tuning.py [--runs N]      # first: pip install optuna noisyopt

Each parameter acts like `daring` of Skull King's `heuristic`, and is searched from -1 to 4. The curve follows
50 real games against three `heuristic` bots at each of these values:

    daring                 -1   -0.8  -0.5  -0.2   0    0.3   0.6    1     2
    share of pairs won    0.50  0.52  0.52  0.55  0.45  0.39  0.31  0.20  0.01

One game's share had a standard deviation near 0.36, as the mean of two coin tosses has. Every optimiser gets
the same number of candidates, and the same number of games for each.
"""

import argparse
from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

from doubloon_tournaments.entrant_tools.tune.ranges import Range
from doubloon_tournaments.entrant_tools.tune.search import Budget, Search
from doubloon_tournaments.ratings.elo import expected_score

LOW, HIGH, BEST = -1.0, 4.0, -0.4
Score = Callable[[Sequence[float]], float]


def elo_lost(values: Sequence[float]) -> float:
    """Returns how far a bot with these parameters is below the best one."""
    return float(np.mean([(150 if value > BEST else 60) * (value - BEST) ** 2 for value in values]))


def noisy_score(games: int, seed: int) -> Score:
    """Returns a function that simulates a candidate's share of pairs won in this many games."""
    rng = np.random.default_rng(seed)
    return lambda values: rng.binomial(2 * games, expected_score(20 - elo_lost(values))) / (2 * games)


def cma_es(score: Score, parameters: int, budget: Budget, seed: int) -> Sequence[float]:
    """Searches as `tune` does."""
    search = Search([Range(str(key), LOW, HIGH) for key in range(parameters)], budget.population, seed)
    for _ in range(budget.generations):
        candidates = search.ask()
        search.tell(candidates, [score(list(params.values())) for params in candidates])
    return list(search.answer().values())


def tpe(score: Score, parameters: int, budget: Budget, seed: int) -> Sequence[float]:
    """Searches with Optuna's default sampler, and returns the mean of its five best trials."""
    optuna = import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(
        lambda trial: score([trial.suggest_float(str(key), LOW, HIGH) for key in range(parameters)]),
        n_trials=budget.generations * budget.population,
    )
    best = sorted(study.trials, key=lambda trial: trial.value)[-5:]
    return list(np.mean([list(trial.params.values()) for trial in best], axis=0))


def spsa(score: Score, parameters: int, budget: Budget, seed: int) -> Sequence[float]:
    """Searches with noisyopt's SPSA, from the middle of the ranges and with its default step sizes."""
    np.random.seed(seed)
    result = import_module("noisyopt").minimizeSPSA(
        lambda values: -score(values),
        np.full(parameters, (LOW + HIGH) / 2),
        bounds=[(LOW, HIGH)] * parameters,
        niter=budget.generations * budget.population // 2,
        paired=False,
    )
    return list(result.x)


def main() -> None:
    """Prints each optimiser's mean loss, and how often all its values were between -0.8 and 0.3."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50, help="for each figure")
    runs = parser.parse_args().runs
    print("parameters   games  optimiser  Elo lost (standard error)  near the best")
    for parameters, games in (1, 3000), (4, 10_000):
        budget = Budget.split(games, parameters)
        for optimiser in cma_es, tpe, spsa:
            answers = [
                optimiser(noisy_score(budget.games_per_table, seed), parameters, budget, seed)
                for seed in range(runs)
            ]
            losses = [elo_lost(answer) for answer in answers]
            loss = f"{np.mean(losses):.1f} ({np.std(losses) / runs**0.5:.1f})"
            near = sum(all(-0.8 <= value <= 0.3 for value in answer) for answer in answers)
            print(f"{parameters:10}{games:8}{optimiser.__name__:>11}{loss:>27}{near:9} of {runs}", flush=True)


if __name__ == "__main__":
    main()
