"""The moves, rules and checks that the test suites common to all games use for Skull King."""

from doubloon.skull_king import Card
from doubloon.skull_king._cards import CARDS
from doubloon_rules.skull_king.deck import deck

EVERY_MOVE = [*CARDS.values(), *range(-2, 22)]
WRONG_MOVES = [11, *map(Card, ["green-1", "black-7", "tigress", "skull-king"])]
# Few rounds keep the suites quick.
RULE_VALUES = {"scoring": ["classic", "rascal"], "rounds": [(2, 5)]}


def all_variants(seats):
    switches = dict.fromkeys(["cannonball", "kraken", "white_whale", "pirate_abilities"], True)
    return {**switches, "scoring": "rascal", "loot": seats > 2, "rounds": [1, 6]}


def cards_are_conserved(table):
    game = table.game
    views = [game.view(seat) for seat in range(game.seats)]
    found = [play.card.undeclared for trick in (*views[0].past_tricks, views[0].trick) for play in trick]
    for pile in game._undealt, *game._hands[game.seats :], *(view.hand + view.discarded for view in views):
        found += pile
    return sorted(card._code for card in found) == [card._code for card in deck(game.rules)]
