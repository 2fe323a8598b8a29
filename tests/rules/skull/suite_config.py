"""The moves, rules and checks that the test suites common to all games use for Skull."""

from collections import Counter

from doubloon.skull import Bid, Card, Discard, Flip, LostCardSeen, Pass, Place

EVERY_MOVE = [
    *(kind(card) for kind in (Place, Discard) for card in Card),
    *(kind(number) for kind in (Bid, Flip) for number in range(-1, 34)),
    Pass(),
]
WRONG_MOVES = [Place(Card.SKULL), Bid(33), Flip(0), Pass()]
RULE_VALUES = {}


def all_variants(seats):
    return {}


def cards_are_conserved(table):
    views = [table.game.view(seat) for seat in range(table.game.seats)]
    found = [[*view.hand, *view.my_stack] for view in views]
    counted = tuple(map(len, found)) == views[0].cards_owned
    for event in table.events:
        if type(event) is LostCardSeen:
            found[event.seat].append(event.card)
    return counted and all(Counter(cards) == {"flower": 3, "skull": 1} for cards in found)
