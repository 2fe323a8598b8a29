"""Every way to set a table, and random play at one."""

from contextlib import suppress
from itertools import product
from random import Random

from doubloon_rules.errors import BadInput
from doubloon_rules.game import first_deal
from doubloon_rules.games import GAMES, Setup
from doubloon_rules.table import Table

# What to try for the rules that are not just on or off. Few rounds keep the suite quick.
VALUES = {"scoring": ["classic", "rascal"], "rounds": [(2, 5)]}
GAMES_AND_SEATS = [(game, seats) for game, ruleset in GAMES.items() for seats in ruleset.game._seat_counts]


def every_setup(game, seats):
    keys = list(Setup.read(game, seats, {}).as_dict()["rules"])
    for values in product(*(VALUES.get(key, [False, True]) for key in keys)):
        with suppress(BadInput):
            yield Setup.read(game, seats, dict(zip(keys, values, strict=True)))


def played_at_random(setup, seed, forfeits=()):
    """`forfeits` are the numbers of the moves at which the seat to move forfeits."""
    table, random = Table(setup, first_deal(seed)), Random(seed)
    while not table.game.over:
        if table.move_number in forfeits:
            table.forfeit("timeout", "Too slow.", fatal=True)
        table.answer(random.choice(table.game.legal_moves))
    return table
