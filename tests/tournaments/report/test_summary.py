"""Compares the statistics on the bots' pages with plain sums over the stored games."""

from statistics import fmean

import pytest

from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.report.replays import choose_replays
from doubloon_tournaments.report.summary import ResultsSummary
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.store import Store
from tests.tournaments.report.stores import league

NAMES = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary") / "league"
    league(folder, "skull-king", 3, {"rounds": [3, 4]}, names=NAMES, games_per_bot=72, faults={5: 2, 40: 9})
    with Store.open(folder) as opened:
        yield opened


@pytest.fixture(scope="module")
def summary(store):
    return ResultsSummary(store)


def test_the_worst_deals_are_those_furthest_below_others_in_the_same_seat(store, summary):
    games = list(store.games.read())
    for name, bot_summary in zip(NAMES, summary.bots, strict=True):
        gaps = []
        for game in games:
            for number, seat in enumerate(game.seats):
                peers = [
                    other.seats[number] for other in games if other.deal == game.deal and other is not game
                ]
                if seat.bot == name and not seat.fault:
                    gap = fmean(peer.score for peer in peers if not peer.fault) - seat.score
                    gaps.append((gap, game.id, number, seat.score))
        assert bot_summary.worst == sorted(gaps, key=lambda gap: -gap[0])[:5]


def test_results_by_seat_and_faults_are_the_stored_ones(store, summary):
    for name, bot_summary in zip(NAMES, summary.bots, strict=True):
        for number, sums in enumerate(bot_summary.by_seat):
            seats = [game.seats[number] for game in store.games.read() if game.seats[number].bot == name]
            assert (sums.games, sums.score) == (len(seats), sum(seat.score for seat in seats))
            assert sums.place == sum(seat.place for seat in seats)
    forfeits = sorted(
        (found.game, found.move) for bot_summary in summary.bots for found in bot_summary.forfeits
    )
    assert forfeits == [(5, 2), (40, 9)]


def test_a_stand_in_adds_nothing_to_the_statistics_of_a_bot(store, summary):
    assert sum(bot_summary.rounds.total() for bot_summary in summary.bots) == 2 * (
        3 * store.games.count() - 2
    )


def test_the_history_ends_at_the_standings(store, summary):
    elos = {row.bot: row.elo for row in compute_standings(store).rows}
    assert summary.history[-1].games == store.games.count()
    assert summary.history[-1].elos == pytest.approx([elos[name] for name in NAMES], abs=0.001)
    assert len(summary.history) > 10


def test_replays_begin_with_each_bots_worst_deal_and_are_as_many_as_asked(store, summary):
    chosen = choose_replays(store, summary, range(4), 12)
    assert len(chosen) == 12
    assert {bot_summary.worst[0].game for bot_summary in summary.bots} <= set(chosen)
    assert len({store.games.get(game).deal for game in chosen}) == 4
    assert choose_replays(store, summary, range(4), 0) == []
    assert choose_replays(store, summary, range(4), 1000) == list(store.games.ids())


def rates(statistics):
    return {rate.label: (rate.part, rate.whole) for rate in statistics.rates}


def test_skull_king_statistics_count_bids_and_bonuses():
    # Cards, bid, tricks, bonus and points, by round.
    rounds = {
        (1, (1, 0, 0, 0, 10)): 3,
        (1, (1, 0, 1, 10, -10)): 1,
        (2, (2, 2, 2, 30, 70)): 1,
        (2, (2, 2, 0, 0, -20)): 3,
    }
    statistics = PRESENTATIONS["skull-king"].statistics(rounds)
    assert rates(statistics) == {
        "Exact bids": (4, 8),
        "Took too many": (1, 8),
        "Took too few": (3, 8),
        "Zero bids": (4, 8),
        "Zero bids made": (3, 4),
        "Bonuses captured": (40, 8),
        "Bonuses on exact bids": (30, 8),
        "Points": (30, 8),
    }
    assert [share.value for share in statistics.bars[0].shares] == [0.75, 0.25]
    assert statistics.grids[0].counts == {(0, 0): 3, (0, 1): 1, (2, 2): 1, (2, 0): 3}


def test_skull_statistics_count_challenges_bluffs_and_lost_cards():
    # Placed, bid, bluffed, challenged and succeeded, by round.
    rounds = {
        (1, (1, 2, 0, 1, 1)): 2,
        (2, (1, 1, 1, 0, 0)): 1,
        (2, (2, 1, 1, 1, 0)): 1,
        (3, (1, 0, 0, 0, 0)): 1,
    }
    assert rates(PRESENTATIONS["skull"].statistics(rounds | {(4, (0, 0, 0, 0, 0)): 1})) == {
        "Rounds with a bid": (4, 5),
        "Rounds as challenger": (3, 5),
        "Challenges won": (2, 3),
        "Bids that were bluffs": (2, 4),
        "Bluffs called": (1, 2),
        "Cards lost": (1, 2),
    }
