import pytest

from doubloon.skull import Bid, Call, Card, Discard, Flip, Pass, PastRound, Place, Turned
from doubloon_bots.skull.heuristic import HeuristicBot
from doubloon_bots.skull.search import SearchBot, estimate_noise
from doubloon_rules.skull import make_view

both_bots = pytest.mark.parametrize("bot_class", [HeuristicBot, SearchBot])


@both_bots
def test_a_bot_does_not_bid_high_over_its_own_skull(bot_class):
    assert bot_class().move(make_view("skull", calls=[(3, 3)])) == Pass()


@both_bots
def test_a_bot_turns_the_card_of_an_opponent_who_bid(bot_class):
    view = make_view("flower", calls=[(1, 1), (2, 2), (3, 0), (0, 3), (1, 0), (2, 0)], scores=[0, 1, 0, 0])
    assert bot_class().move(view) in (Flip(1), Flip(2))


@both_bots
def test_a_bot_takes_a_sure_win(bot_class):
    view = make_view("flower flower", seats=2, calls=[(1, 1)], scores=[1, 0])
    assert bot_class().move(view) == Bid(2)


def test_heuristic_keeps_its_last_flower():
    assert HeuristicBot().move(make_view("skull", calls=[(0, 4)])) == Discard(Card.FLOWER)
    assert HeuristicBot().move(make_view("skull", hand="flower", calls=[(0, 4)])) == Discard(Card.SKULL)


def test_heuristic_places_its_skull_as_its_parameter_says_and_mostly_when_an_opponent_could_win():
    bot = HeuristicBot()
    bot.params["skulls"] = 0

    def skulls(view):
        return sum(bot.move(view) == Place(Card.SKULL) for _ in range(100))

    assert skulls(make_view()) == 0
    assert skulls(make_view(scores=[0, 0, 1, 0])) > 70


def test_search_tells_a_random_bidder_from_a_careful_one():
    past = PastRound(1, (1, 1, 1, 1), (Call(1, 1), Call(2, 4)), (Turned(2, Card.SKULL),))
    view = make_view(past_rounds=[past] * 2)
    assert estimate_noise(view, 1) < estimate_noise(view, 3) < estimate_noise(view, 2)
