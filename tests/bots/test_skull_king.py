import pytest

from doubloon.skull_king import Card
from doubloon_bots.skull_king.cautious import CautiousBot
from doubloon_bots.skull_king.counter import CounterBot
from doubloon_bots.skull_king.expert import ExpertBot
from doubloon_bots.skull_king.greedy import GreedyBot
from doubloon_bots.skull_king.heuristic import HeuristicBot
from doubloon_bots.skull_king.random_bot import RandomBot
from doubloon_bots.skull_king.search import SearchBot
from doubloon_rules import play_game
from doubloon_rules.skull_king import make_view

ABILITIES = {"pirate_abilities": True}
every_bot = pytest.mark.parametrize(
    "bot_class", [HeuristicBot, CautiousBot, CounterBot, GreedyBot, SearchBot, ExpertBot]
)


def ability_view(pirate, phase, hand, bid, **more):
    past = [f"pirate:{pirate} green-5 green-6 green-7"]
    return make_view(hand, past_tricks=past, bids=[bid, 0, 0, 0], phase=phase, rules=ABILITIES, **more)


@every_bot
def test_a_bot_bids_its_sure_tricks(bot_class):
    assert bot_class().bid(make_view("escape escape green-1")) == 0
    assert bot_class().bid(make_view("skull-king pirate escape")) == 2


@every_bot
def test_a_bot_takes_the_trick_that_it_needs_and_ducks_the_one_that_it_does_not(bot_class):
    def plays(bid):
        return bot_class().play(make_view("tigress", trick="green-3 green-4 green-5", bids=[bid, 0, 0, 0]))

    assert (plays(0), plays(1)) == (Card("tigress:escape"), Card("tigress:pirate"))


@every_bot
def test_harry_moves_the_bid_towards_the_likely_tricks(bot_class):
    assert bot_class().adjust_bid(ability_view("harry", "adjust_bid", "escape", bid=2)) == -1
    assert bot_class().adjust_bid(ability_view("harry", "adjust_bid", "skull-king", bid=1)) == 1


@every_bot
def test_bendt_throws_away_a_winner_that_would_break_the_bid(bot_class):
    view = ability_view("bendt", "discard", "escape skull-king", 1, drawn="escape escape", discarded="escape")
    assert bot_class().discard(view) == Card("skull-king")


@every_bot
def test_no_bot_wagers_on_a_bid_that_is_already_lost(bot_class):
    assert bot_class().wager(ability_view("rascal", "wager", "escape", bid=0)) == 0


@pytest.mark.parametrize("bot_class", [HeuristicBot, CounterBot, GreedyBot, SearchBot, ExpertBot])
def test_a_safe_bid_is_worth_a_wager_and_a_cannonball(bot_class):
    assert bot_class().wager(ability_view("rascal", "wager", "escape", bid=1)) == 20
    rules = {"scoring": "rascal", "cannonball": True}
    assert bot_class().cannonball(
        make_view("escape escape", bids=[0, 1, 1, 0], phase="cannonball", rules=rules)
    )


@pytest.mark.parametrize("bot_class", [HeuristicBot, CautiousBot, CounterBot])
def test_rosie_gives_away_the_lead_once_the_bid_is_made(bot_class):
    assert bot_class().choose_leader(ability_view("rosie", "choose_leader", "yellow-9", bid=1)) == 1


def test_daring_raises_the_bid_as_far_as_the_cards_dealt():
    bot = HeuristicBot()
    bot.params["daring"] = 5
    assert bot.bid(make_view("escape escape")) == 2


def test_heuristic_is_far_ahead_of_random():
    scores = [play_game([HeuristicBot, RandomBot] * 2, seed=seed).scores for seed in range(10)]
    assert sum(min(first, third) > max(second, fourth) for first, second, third, fourth in scores) >= 9
