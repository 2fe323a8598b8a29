"""Plays games of Skull King with a stacked deck. Cards are written as names separated by spaces."""

from doubloon.skull_king import Card, Phase
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.skull_king.deck import deck
from doubloon_rules.table import Table


def cards(names):
    return tuple(map(Card, names.split()))


class StackedDeck:
    """A random source that puts the given cards on top in every round, and leaves the rest sorted."""

    def __init__(self, rules, top):
        rest, self.order = list(enumerate(deck(rules))), []
        for card in top:
            self.order.append(rest.pop([held for _, held in rest].index(card))[0])
        self.order += [index for index, _ in rest]

    def shuffle(self, round_number, size):
        return bytes(self.order)

    def seat_seed(self, seat):
        return seat


def scripted_table(*hands, graybeard="", undealt="", bids=None, **rules):
    """Returns a table with these hands. The game has one round, unless `rounds` is given."""
    setup = Setup.read("skull-king", len(hands), {"rounds": [len(cards(hands[0]))], **rules})
    table = Table(setup, StackedDeck(setup.rules, cards(" ".join([*hands, graybeard, undealt]))))
    answer(table, *(bids or ()))
    return table


def answer(table, *moves):
    for move in moves:
        table.apply_move(move)


def play(table, names):
    answer(table, *cards(names))


def play_until(table, done):
    while not done(table.game):
        table.apply_move(table.game.legal_moves[0])


def finish(table):
    play_until(table, lambda game: game.phase is Phase.OVER)
    return table.game.scores


def events_of(table, kind):
    return [event for event in table.events if isinstance(event, kind)]


def ask_judge(**question):
    return GAMES["skull-king"].judge(question)


def trick_result(trick):
    return ask_judge(cards=trick.split())
