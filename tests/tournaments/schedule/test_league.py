from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations
from math import comb

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.schedule import Balance, balance, late_schedule, league_schedule
from tests.tournaments.schedule.counts import meetings, neighbours, seatings, seats_taken, spread


def in_teams(bots, size):
    return [f"team-{bot // size}" for bot in range(bots)]


@pytest.mark.parametrize(
    ("bots", "seats", "games"),
    [(2, 2, 7), (9, 2, 1), (3, 3, 10), (10, 3, 50), (5, 4, 1), (11, 4, 300), (11, 5, 20), (14, 6, 99),
     (9, 7, 500), (8, 8, 1), (21, 8, 40), (101, 4, 1)],
)  # fmt: skip
def test_every_pair_meets_and_every_bot_has_every_seat_equally_often(bots, seats, games):
    played = seatings(league_schedule([None] * bots, seats, games))
    assert all(len(set(game)) == seats for game in played)
    assert len(meetings(played)) == comb(bots, 2)
    taken = seats_taken(played)
    assert (len(taken), spread(taken)) == (bots * seats, 0)
    assert taken[0, 0] * seats >= games


@pytest.mark.parametrize(("bots", "tables"), [(7, 7), (12, 33), (13, 13), (16, 20)])
def test_where_a_perfect_design_exists_it_is_found(bots, tables):
    schedule = league_schedule([None] * bots, 4, 1000)
    assert len(schedule.tables) == tables
    assert spread(meetings(schedule.tables)) == 0


def test_every_combination_is_used_only_when_each_gets_sixteen_deals():
    # With six bots, each is in ten of the fifteen combinations.
    assert len(league_schedule([None] * 6, 4, 10 * 16 * 4).tables) == 15
    assert len(league_schedule([None] * 6, 4, 10 * 15 * 4).tables) < 15


def test_a_design_is_not_repeated_however_many_games_there_are():
    assert len(league_schedule(in_teams(9, 3), 2, 1000).tables) == 9 * 6 // 2


def test_left_hand_neighbours_even_out_across_tables():
    schedule = league_schedule([None] * 7, 4, 1000)
    counts = neighbours(seatings(schedule))
    assert len(counts) == 42
    assert spread(counts) <= 2 * schedule.block_size


@pytest.mark.parametrize(
    ("bots", "seats", "team"), [(4, 2, 2), (8, 4, 2), (12, 3, 4), (25, 4, 3), (120, 4, 30)]
)
def test_bots_of_one_owner_stay_apart_and_all_others_meet(bots, seats, team):
    owners = in_teams(bots, team)
    schedule = league_schedule(owners, seats, 100)
    opponent_pairs = {(a, b) for a, b in combinations(range(bots), 2) if owners[a] != owners[b]}
    assert set(meetings(schedule.tables)) == opponent_pairs
    assert spread(Counter(bot for table in schedule.tables for bot in table)) == 0


@pytest.mark.parametrize("owners", ["aabc", "aaaaabc", "aaaa"])
def test_owners_that_cannot_be_kept_apart_still_get_a_fair_league(owners):
    found = balance(league_schedule(list(owners), 2, 10), list(owners))
    assert spread(found.games) == 0
    assert found.fewest_meetings > 0
    assert found.same_owner_games > 0


@pytest.mark.parametrize(("bots", "seats", "games"), [(13, 4, 10), (8, 4, 5000), (60, 2, 10), (110, 4, 10)])
def test_a_league_stopped_after_any_block_is_about_balanced(bots, seats, games):
    blocks = dict.fromkeys(range(bots), 0)
    for table in league_schedule([None] * bots, seats, games).tables:
        for bot in table:
            blocks[bot] += 1
        # No order does better for 13 bots: any five of their tables put one bot three ahead of another.
        assert spread(blocks) <= (3 if bots == 13 else 2)


def test_the_same_league_always_gets_the_same_schedule():
    assert league_schedule(in_teams(12, 2), 4, 1000) == league_schedule(in_teams(12, 2), 4, 1000)


def test_five_hundred_bots_all_meet_at_few_more_tables_than_the_least_possible():
    schedule = league_schedule([None] * 500, 8, 1)
    assert len(meetings(schedule.tables)) == comb(500, 2)
    assert len(schedule.tables) < 1.5 * comb(500, 2) / comb(8, 2)


@pytest.mark.parametrize(("bots", "cause"), [(3, "need at least 4 bots"), (501, "at most 500 bots")])
def test_too_few_or_too_many_bots_are_refused(bots, cause):
    with pytest.raises(BadInput, match=cause):
        league_schedule([None] * bots, 4, 10)


@pytest.mark.parametrize("games", [61, 100, 333])
def test_the_balance_agrees_with_counting_every_game(games):
    schedule = replace(league_schedule([None] * 7, 4, 1000), games=games)
    played = seatings(schedule)
    met, beside = meetings(played), neighbours(played)
    as_neighbours = [beside[pair] for pair in permutations(range(7), 2)]
    assert balance(schedule, ["a", "a", *[None] * 5]) == Balance(
        games=Counter(bot for game in played for bot in game),
        fewest_meetings=min(met.values()),
        most_meetings=max(met.values()),
        fewest_as_neighbours=min(as_neighbours),
        most_as_neighbours=max(as_neighbours),
        same_owner_games=met[0, 1],
    )


@pytest.mark.parametrize(("field", "seats", "games"), [(3, 4, 10), (7, 4, 1000), (20, 6, 13), (9, 2, 50)])
def test_a_late_bot_plays_its_games_evenly_against_the_field(field, seats, games):
    played = seatings(late_schedule(0, range(2, field + 2), [None] * (field + 2), seats, games))
    assert games <= len(played) < games + seats
    assert all(0 in game and 1 not in game and len(set(game)) == seats for game in played)
    met = meetings(played)
    assert spread({bot: met[0, bot] for bot in range(2, field + 2)}) <= seats


def test_a_late_bot_keeps_owners_apart():
    owners = in_teams(10, 2)
    schedule = late_schedule(9, range(9), owners, 4, 400)
    assert all(len({owners[bot] for bot in table}) == 4 for table in schedule.tables)
