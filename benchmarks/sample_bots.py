"""How strong the sample bots are at four seats, and with --times how long `search` thinks.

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
from doubloon_bots.skull_king import cautious, counter, greedy, heuristic, random_bot, search
from doubloon_rules import play_game
from doubloon_tournaments.ratings import Pairings, Rating, fit
from doubloon_tournaments.ratings.elo import expected_score

SEATS = 4
BOTS: dict[str, dict[str, Any]] = {
    "skull-king": {
        "random": random_bot.RandomBot,
        "heuristic": heuristic.HeuristicBot,
        "search": search.SearchBot,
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


class Meeting(NamedTuple):
    game: str
    bot: str
    rival: str
    deals: int
    least_elo: float | None = None


MEETINGS = (
    # A lead of 676 is the better place in 98% of meetings.
    Meeting("skull-king", "heuristic", "random", 300, 676.1),
    Meeting("skull-king", "search", "heuristic", 30, 100),
    Meeting("skull-king", "counter", "heuristic", 100),
    Meeting("skull-king", "cautious", "heuristic", 100),
    Meeting("skull-king", "greedy", "heuristic", 100),
    Meeting("skull", "heuristic", "random", 1000, 100),
    Meeting("skull", "search", "heuristic", 30, 100),
    Meeting("skull", "search", "random", 30, 100),
)


def lead(meeting: Meeting, deals: int) -> Rating:
    bots = BOTS[meeting.game]
    pairings = Pairings(2)
    for deal in range(deals):
        for own_seat in range(SEATS):
            sides = [int(seat != own_seat) for seat in range(SEATS)]
            places = play_game(
                [bots[meeting.rival if side else meeting.bot] for side in sides], seed=deal
            ).places
            # In Skull, two seats that both lost are no pair.
            contested = [meeting.game != "skull" or place == 1 for place in places]
            pairings.add_games([deal], [sides], [places], [contested])
    return fit(pairings).difference(0, 1)


def print_strengths(scale: float) -> bool:
    """Returns whether every target is met."""
    print("| Game | Bot | Against three | Games | Elo lead (95%) | Places above (95%) | Target |")
    print("|---|---|---|---|---|---|---|")
    all_met = True
    for meeting in MEETINGS:
        deals = max(round(meeting.deals * scale), 1)
        rating = lead(meeting, deals)
        figures = (rating.elo, rating.low, rating.high)
        elo = ["open" if figure is None else f"{figure:+.0f}" for figure in figures]
        share = ["open" if figure is None else f"{expected_score(figure):.1%}" for figure in figures]
        target = ""
        if meeting.least_elo is not None:
            met = rating.low is not None and rating.low >= meeting.least_elo
            target = f"{meeting.least_elo:+.0f}: {'met' if met else 'MISSED'}"
            all_met &= met
        cells = [meeting.game, f"`{meeting.bot}`", f"`{meeting.rival}`", str(deals * SEATS)]
        cells += ["{} ({} to {})".format(*elo), "{} ({} to {})".format(*share), target]
        print(f"| {' | '.join(cells)} |", flush=True)
    return all_met


def thinking_times(game: str, seats: int, games: int) -> list[float]:
    """The processor time of each of `search`'s decisions, in milliseconds."""
    bots, times = BOTS[game], []

    def timed(bot: Any, view: Any) -> Any:
        start = time.process_time()
        move = bots["search"]._decide(bot, view)
        times.append(1000 * (time.process_time() - start))
        return move

    watched = type("Watched", (bots["search"],), {"_decide": timed})
    for seed in range(games):
        play_game([watched] + [bots["heuristic"]] * (seats - 1), seed=seed)
    return times


def print_times(scale: float) -> None:
    print("| Game | Seats | Mean, ms | Slowest, ms |")
    print("|---|---|---|---|")
    for game in BOTS:
        for seats in (2, 4, 6, 8):
            times = thinking_times(game, seats, max(round(3 * scale), 1))
            print(f"| {game} | {seats} | {fmean(times):.0f} | {max(times):.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of deals")
    parser.add_argument("--times", action="store_true", help="time search's decisions instead")
    options = parser.parse_args()
    if options.times:
        print_times(options.scale)
    elif not print_strengths(options.scale):
        sys.exit(1)


if __name__ == "__main__":
    main()
