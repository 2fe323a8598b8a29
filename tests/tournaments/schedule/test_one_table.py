import pickle
import subprocess
import sys
from collections import Counter

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.schedule import Schedule, compare_schedule, match_schedule
from tests.tournaments.schedule.counts import neighbours, seatings, seats_taken, spread

ALL_SEATS = pytest.mark.parametrize("seats", range(2, 9))


@ALL_SEATS
def test_each_bot_plays_each_deal_from_every_seat(seats):
    schedule = match_schedule(seats, 20 * seats)
    for deal in range(20):
        games = [schedule.seating(game) for game in range(schedule.games) if schedule.deal(game) == deal]
        assert seats_taken(games) == {(bot, seat): 1 for bot in range(seats) for seat in range(seats)}


@ALL_SEATS
def test_left_hand_neighbours_stay_within_two_blocks_of_even_and_come_out_equal(seats):
    games = seatings(match_schedule(seats, 2 * (seats - 1) * seats))
    pairs = [(a, b) for a in range(seats) for b in range(seats) if a != b]
    for played in range(0, len(games), seats):
        assert max(neighbours(games[:played]).values(), default=0) <= 2 * seats
    assert neighbours(games) == dict.fromkeys(pairs, 2 * seats)


@ALL_SEATS
def test_a_match_opens_with_the_bots_seated_as_given(seats):
    assert match_schedule(seats, 1).seating(0) == tuple(range(seats))


def test_without_duplicates_every_game_has_its_own_deal():
    schedule = match_schedule(4, 10, duplicate=False)
    assert [schedule.deal(game) for game in range(schedule.games)] == list(range(10))


@ALL_SEATS
def test_in_a_comparison_new_and_old_change_seats_and_the_others_stay(seats):
    schedule = compare_schedule(seats, 2 * seats * (seats - 1))
    games = seatings(schedule)
    for block, (first, second) in enumerate(zip(games[::2], games[1::2], strict=True)):
        assert sorted(first) == list(range(seats))
        assert second == tuple({0: 1, 1: 0}.get(bot, bot) for bot in first)
        assert schedule.deal(2 * block) == schedule.deal(2 * block + 1) == block
    pairs_of_seats = Counter((game.index(0), game.index(1)) for game in games)
    assert len(pairs_of_seats) == seats * (seats - 1)
    assert spread(pairs_of_seats) == 0


def test_stored_schedules_always_give_the_same_games():
    stored = '{"tables":[[0,1,2,3],[4,5,6,7]],"games":48,"duplicate":true,"seat_rule":"%s"}'
    league = Schedule.from_json(stored % "rotations")
    assert seatings(league)[:5] == [(0, 1, 2, 3), (1, 2, 3, 0), (2, 3, 0, 1), (3, 0, 1, 2), (4, 5, 6, 7)]
    orders = [(0, 3, 2, 1), (0, 2, 3, 1), (0, 1, 3, 2), (0, 3, 1, 2), (0, 2, 1, 3)]
    assert seatings(league)[8::8] == orders
    comparison = Schedule.from_json(stored % "swaps")
    assert seatings(comparison)[:16:4] == [(0, 1, 2, 3), (3, 0, 2, 1), (3, 1, 0, 2), (1, 2, 3, 0)]


@pytest.mark.parametrize("schedule", [match_schedule(3, 10**7, False), compare_schedule(5, 10**7)])
def test_ten_million_games_are_stored_in_a_few_bytes(schedule):
    assert len(schedule.to_json()) < 100
    assert Schedule.from_json(schedule.to_json()) == schedule == pickle.loads(pickle.dumps(schedule))


def test_scheduling_a_match_does_not_import_numpy():
    script = (
        "import sys; from doubloon_tournaments.schedule import match_schedule;"
        "match_schedule(4, 8).seating(5); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("seats", "games", "cause"), [(1, 5, "2 to 8"), (9, 5, "2 to 8"), (4, 0, "at least 1")]
)
def test_an_impossible_match_is_refused(seats, games, cause):
    with pytest.raises(BadInput, match=cause):
        match_schedule(seats, games)
