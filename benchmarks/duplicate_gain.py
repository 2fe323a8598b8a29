"""How many times fewer games duplicate deals need than fresh ones, for an interval of the same width.

python benchmarks/duplicate_gain.py [GAMES]

An interval's width falls with the square root of the games, so the gain is the ratio of the squared widths.
The games are seeded and played with no clock: every run gives the same figures.
"""

import sys
from importlib import import_module
from itertools import combinations
from statistics import fmean
from typing import Any

from doubloon_bots import sample_bots
from doubloon_rules import play_game
from doubloon_tournaments.ratings import Pairings, fit
from doubloon_tournaments.schedule import match_schedule

FIELDS = (
    ("skull-king", ("heuristic", "counter", "cautious", "greedy")),
    ("skull", ("heuristic", "heuristic", "random", "random")),
)


def bot_class(game: str, name: str) -> Any:
    file = sample_bots(game)[name]
    module = import_module(f"doubloon_bots.{file.parent.name}.{file.stem}")
    classes = [item for item in vars(module).values() if isinstance(item, type)]
    return next(item for item in classes if item.__module__ == module.__name__ and hasattr(item, "game_over"))


def squared_width(game: str, names: tuple[str, ...], games: int, *, duplicate: bool) -> float:
    """Of the interval for the difference between two unlike bots, as a mean over the pairs."""
    bots, pairings = [bot_class(game, name) for name in names], Pairings(len(names))
    schedule = match_schedule(len(names), games, duplicate)
    for index in range(games):
        seating, deal = schedule.seating(index), schedule.deal(index)
        places = play_game([bots[bot] for bot in seating], seed=deal).places
        # In Skull, two seats that both lost are no pair.
        contested = [game != "skull" or place == 1 for place in places]
        pairings.add_games([deal], [seating], [places], [contested])
    ratings = fit(pairings)
    leads = [ratings.difference(a, b) for a, b in combinations(range(len(names)), 2) if names[a] != names[b]]
    return fmean(
        (lead.high - lead.low) ** 2 for lead in leads if lead.high is not None and lead.low is not None
    )


def main(games: int) -> None:
    print(
        "| Game | Bots | Interval, fresh | Interval, duplicate | Times fewer games |\n|---|---|---|---|---|"
    )
    for game, names in FIELDS:
        fresh, duplicate = (squared_width(game, names, games, duplicate=choice) for choice in (False, True))
        widths = (f"±{squared**0.5 / 2:.1f} Elo" for squared in (fresh, duplicate))
        print(f"| {game} | {', '.join(names)} | {' | '.join(widths)} | {fresh / duplicate:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
