"""Every way to set a table, and random play at one."""

from contextlib import suppress
from importlib import import_module
from itertools import product
from random import Random

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_rules.game import first_deal
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.table import Table

GAMES_AND_SEATS = [(game, seats) for game, ruleset in GAMES.items() for seats in ruleset.seat_counts]


def particulars(game, module="particulars"):
    """A module of the game's own folder of tests. docs/adding-a-game.md says what it must hold."""
    return import_module(f"tests.rules.{GAMES[game].wire.field}.{module}")


def usual_setup(game):
    return Setup.read(game, GAMES[game].usual_seats(), {})


def with_all_variants(game, seats, **changes):
    return Setup.read(game, seats, particulars(game).all_variants(seats) | changes)


def every_setup(game, seats):
    keys = list(Setup.read(game, seats, {}).as_dict()["rules"])
    for values in product(*(particulars(game).RULE_VALUES.get(key, [False, True]) for key in keys)):
        with suppress(BadInput):
            yield Setup.read(game, seats, dict(zip(keys, values, strict=True)))


def played_at_random(setup, seed, forfeits=()):
    """`forfeits` are the numbers of the moves at which the seat to move forfeits."""
    table, random = Table(setup, first_deal(seed)), Random(seed)
    while not table.game.over:
        if table.move_number in forfeits:
            table.forfeit(FaultKind.TIMEOUT, "Too slow.", fatal=True)
        table.answer(random.choice(table.game.legal_moves))
    return table
