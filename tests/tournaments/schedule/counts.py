"""Counts a schedule's games one by one, as a reference for the library's arithmetic."""

from collections import Counter
from itertools import combinations


def seatings(schedule):
    return [schedule.seating(game) for game in range(schedule.games)]


def meetings(games):
    return Counter(pair for game in games for pair in combinations(sorted(game), 2))


def neighbours(games):
    return Counter((game[seat - 1], bot) for game in games for seat, bot in enumerate(game))


def seats_taken(games):
    return Counter((bot, seat) for game in games for seat, bot in enumerate(game))


def spread(counts):
    return max(counts.values()) - min(counts.values())
