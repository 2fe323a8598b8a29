"""Plays games of Skull from a script of moves.

F and S place a card, a number bids, `pass` passes, `@2` turns a card of seat 2, and -F and -S discard.
"""

from doubloon.skull import Bid, Card, Discard, Flip, Pass, Place
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table

F, S = Card.FLOWER, Card.SKULL
_NAMED = {"F": Place(F), "S": Place(S), "pass": Pass(), "-F": Discard(F), "-S": Discard(S)}


def moves(script):
    return tuple(
        _NAMED.get(word) or (Flip(int(word[1:])) if word[0] == "@" else Bid(int(word)))
        for word in script.split()
    )


class FirstCardLost:
    """A random source that makes a challenger lose a flower, as long as it owns one."""

    def shuffle(self, round_number, size):
        return bytes(range(size))

    def seat_seed(self, seat):
        return seat


def scripted_table(script="", seats=3, chance=None):
    table = Table(Setup.read("skull", seats, {}), chance or FirstCardLost())
    return play(table, script)


def play(table, script):
    for move in moves(script):
        table.apply_move(move)
    return table


def decision(table):
    return table.game.phase, table.game.turn, table.game.legal_moves


def events_of(table, kind):
    return [event for event in table.events if isinstance(event, kind)]
