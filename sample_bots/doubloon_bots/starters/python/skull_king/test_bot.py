"""Run with: python -m unittest"""

import unittest

from bot import MyBot

from doubloon.skull_king import Card
from doubloon_rules import play_game
from doubloon_rules.skull_king import make_view


class MyBotTest(unittest.TestCase):
    def test_it_bids_nothing_on_weak_cards(self):
        view = make_view("green-2 yellow-3 escape")
        self.assertEqual(MyBot().bid(view), 0)

    def test_it_takes_a_trick_that_it_needs(self):
        view = make_view("green-2 pirate", trick="green-14", bids=[1, 0, 0, 1])
        self.assertEqual(MyBot().play(view), Card("pirate"))

    def test_it_plays_whole_games_without_an_illegal_move(self):
        for seats in 2, 4, 8:
            outcome = play_game([MyBot] * seats, seed=1)
            self.assertEqual(len(outcome.scores), seats)
