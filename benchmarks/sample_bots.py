"""Measures the strength of the sample bots at four seats, or with --times how long those that search think.

One bot meets three copies of another, in each seat in turn on every deal. The games are seeded and have no
clock, so the strengths are the same on any machine. Exits with 1 if an interval reaches below its target.
"""

import argparse
import sys
import time
from statistics import fmean
from typing import Any, NamedTuple

from doubloon_bots.skull import (
    heuristic as skull_heuristic,
    random_bot as skull_random,
    search as skull_search,
)
from doubloon_bots.skull_king import cautious, counter, expert, greedy, heuristic, random_bot, search
from doubloon_rules import play_game
from doubloon_tournaments.ratings import Pairings, Rating, fit
from doubloon_tournaments.ratings.elo import expected_score

SEATS = 4
BOTS: dict[str, dict[str, Any]] = {
    "skull-king": {
        "random": random_bot.RandomBot,
        "heuristic": heuristic.HeuristicBot,
        "search": search.SearchBot,
        "expert": expert.ExpertBot,
        "cautious": cautious.CautiousBot,
        "counter": counter.CounterBot,
        "greedy": greedy.GreedyBot,
    },
    "skull": {
        "random": skull_random.RandomBot,
        "heuristic": skull_heuristic.HeuristicBot,
        "search": skull_search.SearchBot,
    },
}


class Matchup(NamedTuple):
    """One bot against three copies of an opponent, with the Elo lead that it must reach, if any."""

    game: str
    bot: str
    opponent: str
    deals: int
    min_elo: float | None = None


MATCHUPS = (
    # A lead of 676 Elo means finishing above the opponent 98% of the time.
    Matchup("skull-king", "heuristic", "random", 300, 676.1),
    Matchup("skull-king", "search", "heuristic", 30, 100),
    Matchup("skull-king", "counter", "heuristic", 100),
    Matchup("skull-king", "cautious", "heuristic", 100),
    Matchup("skull-king", "greedy", "heuristic", 100),
    Matchup("skull", "heuristic", "random", 1000, 100),
    Matchup("skull", "search", "heuristic", 30, 100),
    Matchup("skull", "search", "random", 30, 100),
)


def elo_lead(matchup: Matchup, deals: int) -> Rating:
    """Plays each deal with the bot in every seat, and returns its Elo lead over the opponent."""
    bots = BOTS[matchup.game]
    pairings = Pairings(2)
    for deal in range(deals):
        for own_seat in range(SEATS):
            sides = [int(seat != own_seat) for seat in range(SEATS)]
            places = play_game(
                [bots[matchup.opponent if side else matchup.bot] for side in sides], seed=deal
            ).places
            # In Skull, two seats that both lost are not compared with each other.
            contested = [matchup.game != "skull" or place == 1 for place in places]
            pairings.add_games([deal], [sides], [places], [contested])
    return fit(pairings).difference(0, 1)


def print_strengths(scale: float) -> bool:
    """Prints a row for each matchup, and returns whether every target was met."""
    print("| Game | Bot | Against three | Games | Elo lead (95%) | Places above (95%) | Target |")
    print("|---|---|---|---|---|---|---|")
    all_met = True
    for matchup in MATCHUPS:
        deals = max(round(matchup.deals * scale), 1)
        rating = elo_lead(matchup, deals)
        figures = (rating.elo, rating.low, rating.high)
        elo = ["open" if figure is None else f"{figure:+.0f}" for figure in figures]
        share = ["open" if figure is None else f"{expected_score(figure):.1%}" for figure in figures]
        target = ""
        if matchup.min_elo is not None:
            met = rating.low is not None and rating.low >= matchup.min_elo
            target = f"{matchup.min_elo:+.0f}: {'met' if met else 'MISSED'}"
            all_met &= met
        cells = [matchup.game, f"`{matchup.bot}`", f"`{matchup.opponent}`", str(deals * SEATS)]
        cells += ["{} ({} to {})".format(*elo), "{} ({} to {})".format(*share), target]
        print(f"| {' | '.join(cells)} |", flush=True)
    return all_met


def thinking_times(game: str, name: str, seats: int, games: int) -> list[float]:
    """Returns the processor time of each of a bot's decisions, in milliseconds."""
    bots, times = BOTS[game], []

    def timed(bot: Any, view: Any) -> Any:
        start = time.process_time()
        move = bots[name]._decide(bot, view)
        times.append(1000 * (time.process_time() - start))
        return move

    timed_bot = type("TimedBot", (bots[name],), {"_decide": timed})
    for seed in range(games):
        play_game([timed_bot] + [bots["heuristic"]] * (seats - 1), seed=seed)
    return times


def print_times(scale: float) -> None:
    """Prints the mean and the longest thinking time of each bot that searches, by table size."""
    print("| Game | Bot | Seats | Mean, ms | Slowest, ms |")
    print("|---|---|---|---|---|")
    for game, name in ("skull-king", "search"), ("skull-king", "expert"), ("skull", "search"):
        for seats in (2, 4, 6, 8):
            times = thinking_times(game, name, seats, max(round(3 * scale), 1))
            print(f"| {game} | {name} | {seats} | {fmean(times):.0f} | {max(times):.0f} |", flush=True)


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of deals")
    parser.add_argument("--times", action="store_true", help="time the searching bots' decisions instead")
    options = parser.parse_args()
    if options.times:
        print_times(options.scale)
    elif not print_strengths(options.scale):
        sys.exit(1)


if __name__ == "__main__":
    main()
