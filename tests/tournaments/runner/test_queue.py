import random
from collections import Counter

import pytest

from doubloon_tournaments.runner.queue import GameQueue
from doubloon_tournaments.schedule import league_schedule


def queue_for(schedule, played=(), largest=10_000):
    lanes = len(schedule.tables) * schedule.block_size
    return GameQueue(schedule.games, lanes, schedule.block_size, played, largest)


def drain(queue, jobs, how_many, chance):
    """Yields each game as it is played, by sittings that end in any order and play only some."""
    flights = []
    while True:
        while len(flights) < jobs and (offer := queue.take(lambda game: True)):
            flights.append(offer)
        if not flights:
            return
        offer = flights.pop(chance.randrange(len(flights)))
        played = how_many(list(offer.games))
        queue.settle(offer, played)
        yield offer, played


@pytest.mark.parametrize("seed", range(12))
def test_every_missing_game_is_played_once_and_no_offer_repeats_a_deal(seed):
    chance = random.Random(seed)
    schedule = league_schedule([None] * chance.randint(4, 7), chance.randint(2, 4), chance.randint(1, 300))
    stored = sorted(chance.sample(range(schedule.games), chance.randrange(schedule.games)))
    queue = queue_for(schedule, stored, largest=chance.choice([1, 7, 1000]))
    counts = Counter(stored)
    some = lambda games: chance.sample(games, chance.randint(0, len(games)))  # noqa: E731
    for offer, played in drain(queue, chance.randint(1, 9), some, chance):
        assert len({schedule.deal(game) for game in offer.games}) == len(offer.games)
        assert len({frozenset(schedule.seating(game)) for game in offer.games}) == 1
        counts.update(played)
    assert counts == dict.fromkeys(range(schedule.games), 1)


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("pace", [3, 10_000])
def test_a_league_stopped_halfway_is_about_balanced_and_in_whole_blocks(jobs, pace):
    schedule = league_schedule([None] * 8, 4, 1000)
    chance, blocks = random.Random(jobs), Counter()
    for _, played in drain(
        queue_for(schedule), jobs, lambda games: games[: pace + chance.randint(0, 1)], chance
    ):
        blocks.update(map(schedule.deal, played))
        if blocks.total() >= schedule.games / 2:
            break
    whole = [block for block, games in blocks.items() if games == 4]
    assert len(whole) * 4 >= 0.75 * blocks.total()
    by_bot = Counter(bot for block in whole for bot in schedule.seating(block * 4))
    assert len(by_bot) == 8
    assert min(by_bot.values()) >= 0.5 * max(by_bot.values())


def test_a_game_that_may_not_begin_is_passed_over_and_offered_later():
    queue = queue_for(league_schedule([None] * 2, 2, 10))
    assert list(queue.take(lambda game: game != 0).games) == [1, 3, 5, 7, 9]
    assert queue.take(lambda game: game != 0) is None
    assert list(queue.take(lambda game: True).games) == [0, 2, 4, 6, 8]
