import pytest

from doubloon.internal.events import Forfeited
from doubloon.internal.faults import FaultKind
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.record import Fault
from tests.rules.skull import scripted as skull
from tests.rules.skull_king import scripted as skull_king


def results(table):
    return [(seat.place, seat.wins) for seat in table.record().results]


def one_trick(bids, forfeits=()):
    """Seat 3 takes it, so that a bid of 1 scores 20 there and -10 elsewhere."""
    table = skull_king.scripted_table("green-1", "green-2", "green-3", "green-4", bids=bids)
    while not table.game.over:
        if table.game.turn in forfeits:
            table.forfeit(FaultKind.TIMEOUT, "Too slow.")
        table.apply_move(table.game.legal_moves[0])
    return table


def test_the_highest_total_wins_and_equal_totals_share_a_place():
    assert results(one_trick([0, 0, 1, 1])) == [(2, 0), (2, 0), (4, 0), (1, 1)]
    assert results(one_trick([0, 0, 1, 0])) == [(1, 0.5), (1, 0.5), (3, 0), (3, 0)]


def test_a_leader_who_forfeits_on_the_last_move_keeps_the_score_and_takes_last_place():
    table = one_trick([0, 1, 1, 1], forfeits=[3])
    assert [seat.score for seat in table.record().results] == [10, -10, -10, 20]
    assert results(table) == [(1, 1), (2, 0), (2, 0), (4, 0)]
    assert table.request(0).result == pb.Result(seat=0, scores=(10, -10, -10, 20), places=[1, 2, 2, 4])


def test_seats_that_faulted_share_the_last_place_whatever_their_scores():
    assert results(one_trick([0, 1, 1, 1], forfeits=[1, 3])) == [(1, 1), (3, 0), (2, 0), (3, 0)]


def test_when_all_fault_nobody_wins():
    assert results(one_trick([0, 1, 1, 1], forfeits=range(4))) == [(1, 0)] * 4


def test_in_skull_king_every_seat_is_compared_with_every_other():
    assert all(seat.contested for seat in one_trick([0, 0, 0, 0]).record().results)


@pytest.mark.parametrize(
    ("before", "expected", "contested"),
    [
        ("F", [(1, 1), (4, 0), (2, 0), (2, 0)], [True, True, False, False]),
        ("", [(4, 0), (1, 0), (1, 0), (1, 0)], [True, False, False, False]),
    ],
    ids=["a loser forfeits", "the stand-in wins, so that the others share place 1 and nobody has a win"],
)
def test_places_in_skull_after_a_forfeit(before, expected, contested):
    table = skull.scripted_table(before, seats=4)
    table.forfeit(FaultKind.CRASH, "Gone.")
    skull.play(table, ("F F F F 1 pass pass pass " * 2).removeprefix(before))
    assert results(table) == expected
    assert [seat.contested for seat in table.record().results] == contested


def test_the_record_keeps_a_faults_message_and_the_event_only_its_kind_and_move():
    table = skull.scripted_table("F")
    assert table.forfeit(FaultKind.EXCEPTION, "My hand.") == Fault(
        FaultKind.EXCEPTION, 2, "My hand.", fatal=False
    )
    assert table.record().faults == {1: Fault(FaultKind.EXCEPTION, 2, "My hand.")}
    assert table.events[-1] == Forfeited(seat=1, kind="exception", move=2)
