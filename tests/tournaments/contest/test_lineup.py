from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from doubloon_tournaments.contest.lineup import REST_FACTOR, LadderCandidate, choose_lineup, deals_for

HOUSE = [
    LadderCandidate(-1, "anchor", games=9000, rated=True),
    LadderCandidate(-2, "filler", games=9000, rated=True),
]


def veterans(count):
    return [LadderCandidate(n, f"bot-{n}", games=5000, think_seconds=5, rated=True) for n in range(count)]


def run_ladder(field, leagues, seconds_per_game=None):
    """Simulates one core, where a game takes the referee 50 ms. Returns each table and its duration."""
    field, random, clock = {each.version: each for each in field}, Random(1), 0.0
    rests_until, history = Counter(), []
    for league in range(1, leagues + 1):
        now = [replace(each, resting=rests_until[each.version] > clock) for each in field.values()]
        table = choose_lineup(now, HOUSE, 4, league, random)
        games = deals_for(table) * 4
        thought = {each.version: games * (seconds_per_game or {}).get(each.version, 0.001) for each in table}
        history.append(({each.version for each in table}, games * 0.05 + sum(thought.values())))
        clock += history[-1][1]
        for each in table:
            if each.version in field:
                sums = {
                    "games": each.games + games,
                    "think_seconds": each.think_seconds + thought[each.version],
                }
                field[each.version] = replace(each, **sums, rated=True, last_league=league)
                rests_until[each.version] = clock + REST_FACTOR * thought[each.version]
    return history


def test_a_new_version_in_a_busy_ladder_plays_at_once_and_then_more_than_most():
    history = run_ladder([*veterans(100), LadderCandidate(100, "new")], 200)
    seated = Counter(version for table, _ in history for version in table)
    assert 100 in history[0][0]
    assert seated[100] > 2 * max(seated[version] for version in range(100))
    assert min(seated[version] for version in range(100)) >= 4


def test_a_crowd_of_new_versions_is_seated_in_turn_and_tied_to_the_anchor():
    history = run_ladder([LadderCandidate(n, f"bot-{n}") for n in range(9)], 3)
    first, second, third = (table for table, _ in history)
    assert (first, second) == ({0, 1, 2, -1}, {3, 4, 5, -1})
    assert third > {6, 7, 8}


@pytest.mark.parametrize("others", [1, 3, 20])
def test_a_bot_that_uses_all_its_time_does_not_take_over(others):
    history = run_ladder([*veterans(others), LadderCandidate(99, "slow")], 2000, {99: 11.5})
    with_slow_bot = [seconds for table, seconds in history if 99 in table]
    assert len(with_slow_bot) > 3
    assert sum(with_slow_bot) < 0.3 * sum(seconds for _, seconds in history)


def test_a_slow_bot_uses_only_one_core():
    slow = LadderCandidate(1, "slow", games=16, think_seconds=160, rated=True, playing=True)
    assert choose_lineup([slow], HOUSE, 4, 1, Random(1)) == []


def test_house_bots_fill_every_empty_seat():
    table = choose_lineup(veterans(1), HOUSE, 6, 1, Random(1))
    assert Counter(each.name for each in table) == {"bot-0": 1, "filler": 3, "anchor": 2}
