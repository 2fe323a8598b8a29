"""Helpers that list every setup of a game, and play games at random."""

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


def game_test_module(game, module="suite_config"):
    """Imports a module from the game's own test folder.

    docs/internals/adding-a-game.md says what it must define.
    """
    return import_module(f"tests.rules.{GAMES[game].wire.field}.{module}")


def usual_setup(game):
    return Setup.read(game, GAMES[game].default_seats(), {})


def with_all_variants(game, seats, **changes):
    return Setup.read(game, seats, game_test_module(game).all_variants(seats) | changes)


def every_setup(game, seats):
    keys = list(Setup.read(game, seats, {}).as_dict()["rules"])
    for values in product(*(game_test_module(game).RULE_VALUES.get(key, [False, True]) for key in keys)):
        with suppress(BadInput):
            yield Setup.read(game, seats, dict(zip(keys, values, strict=True)))


def played_at_random(setup, seed, forfeits=()):
    """Returns a table after a random game. The seat to move forfeits at each move number in `forfeits`."""
    table, random = Table(setup, first_deal(seed)), Random(seed)
    while not table.game.over:
        if table.move_number in forfeits:
            table.forfeit(FaultKind.TIMEOUT, "Too slow.", fatal=True)
        table.apply_move(random.choice(table.game.legal_moves))
    return table
