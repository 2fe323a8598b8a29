import random
from collections import Counter

import pytest

from doubloon_tournaments.runner.queue import GameQueue
from doubloon_tournaments.schedule import league_schedule


def queue_for(schedule, played=(), max_offer_size=10_000):
    return GameQueue(schedule, played, max_offer_size)


def drain(queue, jobs, choose_played, rng):
    """Yields each offer with its played games. Sittings end in any order, and may play only some games."""
    running = []
    while True:
        while len(running) < jobs and (offer := queue.take(lambda game: True)):
            running.append(offer)
        if not running:
            return
        offer = running.pop(rng.randrange(len(running)))
        played = choose_played(list(offer.games))
        queue.finish(offer, played)
        yield offer, played


@pytest.mark.parametrize("seed", range(12))
def test_every_missing_game_is_played_once_and_no_offer_repeats_a_deal(seed):
    rng = random.Random(seed)
    schedule = league_schedule([None] * rng.randint(4, 7), rng.randint(2, 4), rng.randint(1, 300))
    stored = sorted(rng.sample(range(schedule.games), rng.randrange(schedule.games)))
    queue = queue_for(schedule, stored, max_offer_size=rng.choice([1, 7, 1000]))
    counts = Counter(stored)
    some = lambda games: rng.sample(games, rng.randint(0, len(games)))  # noqa: E731
    for offer, played in drain(queue, rng.randint(1, 9), some, rng):
        assert len({schedule.deal(game) for game in offer.games}) == len(offer.games)
        assert len({frozenset(schedule.seating(game)) for game in offer.games}) == 1
        counts.update(played)
    assert counts == dict.fromkeys(range(schedule.games), 1)


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("pace", [3, 10_000])
def test_a_league_stopped_halfway_is_about_balanced_and_in_whole_blocks(jobs, pace):
    schedule = league_schedule([None] * 8, 4, 1000)
    rng, blocks = random.Random(jobs), Counter()
    for _, played in drain(queue_for(schedule), jobs, lambda games: games[: pace + rng.randint(0, 1)], rng):
        blocks.update(map(schedule.deal, played))
        if blocks.total() >= schedule.games / 2:
            break
    complete = [block for block, games in blocks.items() if games == 4]
    assert len(complete) * 4 >= 0.75 * blocks.total()
    by_bot = Counter(bot for block in complete for bot in schedule.seating(block * 4))
    assert len(by_bot) == 8
    assert min(by_bot.values()) >= 0.5 * max(by_bot.values())


def test_a_game_that_may_not_be_played_yet_is_skipped_and_offered_later():
    queue = queue_for(league_schedule([None] * 2, 2, 10))
    assert list(queue.take(lambda game: game != 0).games) == [1, 3, 5, 7, 9]
    assert queue.take(lambda game: game != 0) is None
    assert list(queue.take(lambda game: True).games) == [0, 2, 4, 6, 8]
