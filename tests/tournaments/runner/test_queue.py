import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from doubloon_tournaments.runner.queue import GameQueue
from doubloon_tournaments.runner.start_count import planned_starts
from doubloon_tournaments.runner.table_groups import MAX_LIVE_PROCESSES, process_for
from doubloon_tournaments.schedule import compare_schedule, league_schedule, match_schedule


def queue_for(schedule, played=(), max_offer_size=10_000, stateless=(), jobs=1):
    return GameQueue(schedule, played, max_offer_size, stateless, jobs)


def drain(queue, jobs, choose_played, rng):
    """Yields each offer with its played games. Sittings end in any order, and may play only some games."""
    running = []
    while True:
        while len(running) < jobs and (offer := queue.take(lambda game, after=(): True, jobs)):
            running.append(offer)
        if not running:
            return
        offer = running.pop(rng.randrange(len(running)))
        played = choose_played(list(offer))
        queue.finish(offer, played)
        yield offer, played


def deals_by_process(schedule, offer, stateless=()):
    deals = defaultdict(list)
    for game in offer:
        for bot in schedule.seating(game):
            deals[process_for(schedule, game, bot, stateless)].append(schedule.deal(game))
    return deals


def starts_of(schedule, stateless=(), per_sitting=None, jobs=1):
    queue = queue_for(schedule, (), per_sitting or 10_000, stateless, jobs)
    sizes = [
        len(deals_by_process(schedule, offer, stateless))
        for offer, _ in drain(queue, jobs, list, random.Random(0))
    ]
    assert max(sizes) <= MAX_LIVE_PROCESSES
    return sum(sizes)


@pytest.mark.parametrize("seed", range(12))
def test_every_missing_game_is_played_once_and_no_process_is_offered_a_deal_twice(seed):
    rng = random.Random(seed)
    bots, seats = rng.randint(4, 7), rng.randint(2, 4)
    schedule = league_schedule([None] * bots, seats, rng.randint(1, 300), duplicate=seed % 4 != 0)
    schedule = replace(schedule, shared_deals=seed % 4 == 1)
    stored = sorted(rng.sample(range(schedule.games), rng.randrange(schedule.games)))
    stateless = rng.sample(range(bots), rng.randint(0, 2))
    queue = queue_for(schedule, stored, rng.choice([1, 7, 1000]), stateless)
    counts = Counter(stored)
    some = lambda games: rng.sample(games, rng.randint(0, len(games)))  # noqa: E731
    for offer, played in drain(queue, rng.randint(1, 9), some, rng):
        for (bot, _), deals in deals_by_process(schedule, offer, stateless).items():
            assert bot in stateless or len(set(deals)) == len(deals)
        counts.update(played)
    assert counts == dict.fromkeys(range(schedule.games), 1)


@pytest.mark.parametrize(
    ("schedule", "stateless", "per_sitting", "starts"),
    [
        (match_schedule(4, 100), (), None, 16),
        (match_schedule(4, 100), (1, 2, 3), None, 4 + 3),
        (match_schedule(4, 100, duplicate=False), (), None, 4),
        (match_schedule(4, 100), (1, 2, 3), 1, 400),
        (compare_schedule(4, 100), (2, 3), None, 2 + 2 + 2),
        (league_schedule([None] * 8, 4, 112), (), None, 8 * 4),
    ],
)
def test_a_bot_is_started_once_for_each_rotation_and_a_stateless_one_only_once(
    schedule, stateless, per_sitting, starts
):
    assert starts_of(schedule, stateless, per_sitting) == starts
    assert planned_starts(schedule, stateless, per_sitting, jobs=1) == starts


def test_a_league_of_120_bots_needs_under_a_quarter_of_the_starts_of_a_sitting_for_each_lane():
    schedule = league_schedule([None] * 120, 4, 1000)
    starts = starts_of(schedule, jobs=2)
    assert starts <= len(schedule.tables) * 4 * 4 / 4
    assert planned_starts(schedule, (), None, jobs=2) == pytest.approx(starts, rel=0.1)


def test_the_last_games_are_shared_among_the_jobs():
    schedule = league_schedule([None] * 13, 4, 16)
    queue = queue_for(schedule, [game for game in range(schedule.games) if game % 4], jobs=4)
    assert all(queue.take(lambda game, after=(): True, 4) for _ in range(4))


@pytest.mark.parametrize("jobs", [1, 2, 5])
@pytest.mark.parametrize("pace", [3, 10_000])
def test_a_league_stopped_halfway_is_about_balanced_and_in_whole_blocks(jobs, pace):
    schedule = league_schedule([None] * 8, 4, 1000)
    rng, blocks = random.Random(jobs), Counter()
    # A sitting is given up to one rotation of every table. So the league must be many sittings long.
    for _, played in drain(
        queue_for(schedule, max_offer_size=36), jobs, lambda games: games[: pace + rng.randint(0, 1)], rng
    ):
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
    assert list(queue.take(lambda game, after=(): game != 0)) == [1, 3, 5, 7, 9]
    assert queue.take(lambda game, after=(): game != 0) is None
    assert list(queue.take(lambda game, after=(): True)) == [0, 2, 4, 6, 8]
