import pytest

from doubloon.skull import Bid, Phase
from doubloon_rules import IllegalMove
from tests.rules.skull.scripted import decision, moves, scripted_table

FIVE_DOWN = "F F F F F"


def test_a_bid_tops_the_last_and_stops_at_the_cards_on_the_table():
    table = scripted_table(f"{FIVE_DOWN} 2", seats=5)
    assert decision(table) == (Phase.BID, 1, moves("3 4 5 pass"))
    for number in 0, 2, 6:
        with pytest.raises(IllegalMove, match="runs from 3 to the 5 cards on the table"):
            table.apply_move(Bid(number))


def test_the_opener_is_asked_again_when_outbid():
    assert decision(scripted_table(f"{FIVE_DOWN} 1 2 pass pass pass", seats=5)) == (
        Phase.BID,
        0,
        moves("3 4 5 pass"),
    )


def test_a_pass_is_final():
    assert decision(scripted_table(f"{FIVE_DOWN} 1 pass 2 pass pass 3", seats=5))[:2] == (Phase.BID, 2)


def test_bidding_ends_when_one_seat_is_left():
    assert decision(scripted_table("F F F 1 2 pass pass"))[:2] == (Phase.FLIP, 1)


@pytest.mark.parametrize(("bids", "challenger"), [("3", 0), ("1 3", 1)])
def test_bidding_ends_at_once_at_the_maximum(bids, challenger):
    assert decision(scripted_table(f"F F F {bids}"))[:2] == (Phase.FLIP, challenger)


def test_eight_seats_can_bid_all_thirty_two_cards():
    assert scripted_table("F " * 24 + "S " * 8, seats=8).game.legal_moves[-1] == Bid(32)


def test_bids_and_passes_are_public():
    view = scripted_table("F F F 1 pass 2").game.view(1)
    assert (view.calls, view.high_bid, view.high_bidder) == (((0, 1), (1, 0), (2, 2)), 2, 2)
