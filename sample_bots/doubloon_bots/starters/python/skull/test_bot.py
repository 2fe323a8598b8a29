"""Run with: python -m unittest"""

import unittest

from bot import MyBot

from doubloon.skull import Pass
from doubloon_rules import play_game
from doubloon_rules.skull import make_view


class MyBotTest(unittest.TestCase):
    def test_it_does_not_raise_over_its_own_skull(self):
        view = make_view("skull", calls=[(3, 3)])
        self.assertEqual(MyBot().move(view), Pass())

    def test_it_plays_whole_games_without_an_illegal_move(self):
        for seats in 2, 4, 8:
            outcome = play_game([MyBot] * seats, seed=1)
            self.assertEqual(len(outcome.scores), seats)
