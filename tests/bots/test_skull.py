import pytest

from doubloon.skull import Bid, Call, Card, Discard, Flip, Pass, PastRound, Place, Turned
from doubloon_bots.skull.heuristic import HeuristicBot
from doubloon_bots.skull.search import SearchBot, wildness
from doubloon_rules.skull import make_view

both = pytest.mark.parametrize("style", [HeuristicBot, SearchBot])


@both
def test_a_bot_does_not_bid_high_over_its_own_skull(style):
    assert style().move(make_view("skull", calls=[(3, 3)])) == Pass()


@both
def test_a_bot_turns_the_card_of_the_rival_who_bid(style):
    view = make_view("flower", calls=[(1, 1), (2, 2), (3, 0), (0, 3), (1, 0), (2, 0)], scores=[0, 1, 0, 0])
    assert style().move(view) in (Flip(1), Flip(2))


@both
def test_a_bot_takes_a_sure_win(style):
    view = make_view("flower flower", seats=2, calls=[(1, 1)], scores=[1, 0])
    assert style().move(view) == Bid(2)


def test_heuristic_keeps_its_last_flower():
    assert HeuristicBot().move(make_view("skull", calls=[(0, 4)])) == Discard(Card.FLOWER)
    assert HeuristicBot().move(make_view("skull", hand="flower", calls=[(0, 4)])) == Discard(Card.SKULL)


def test_heuristic_lays_its_skull_as_often_as_it_is_told_and_mostly_when_a_rival_could_win():
    bot = HeuristicBot()
    bot.params["skulls"] = 0

    def skulls(view):
        return sum(bot.move(view) == Place(Card.SKULL) for _ in range(100))

    assert skulls(make_view()) == 0
    assert skulls(make_view(scores=[0, 0, 1, 0])) > 70


def test_search_tells_a_wild_bidder_from_a_sober_one():
    past = PastRound(1, (1, 1, 1, 1), (Call(1, 1), Call(2, 4)), (Turned(2, Card.SKULL),))
    view = make_view(past_rounds=[past] * 2)
    assert wildness(view, 1) < wildness(view, 3) < wildness(view, 2)
