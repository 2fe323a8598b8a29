"""Finished games for the replay tests, played at random on a Table."""

from random import Random

from doubloon.internal.faults import FaultKind
from doubloon_rules.game import first_deal
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_server.clocks import Clocks
from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
from doubloon_tournaments.replay.game_file import RecordedGame
from doubloon_tournaments.replay.transcript import transcript

NAMES = ("ann", "bob", "cy", "dee", "eve", "flo", "gus", "hal")
SECRET = "my hand was all pirates"
ADVANCED = {"kraken": True, "white_whale": True, "pirate_abilities": True, "rounds": [1, 9, 8]}
EVERYTHING = {**ADVANCED, "loot": True, "scoring": "rascal", "cannonball": True}
SETUPS = [
    ("skull-king", 4, {"rounds": [3, 10]}),
    ("skull-king", 2, ADVANCED),
    ("skull-king", 8, EVERYTHING),
    ("skull", 2, {}),
    ("skull", 8, {}),
]


def random_game(game, seats, rules, seed=1, fault_at=None, names=NAMES):
    """Returns a game of random moves. The seat that has move number `fault_at` forfeits there."""
    table, random = Table(Setup.read(game, seats, rules), first_deal(seed)), Random(seed)
    while not table.game.over:
        if table.move_number == fault_at:
            table.forfeit(FaultKind.EXCEPTION, SECRET)
        table.apply_move(random.choice(table.game.legal_moves))
    return RecordedGame("Test match", 7, names[:seats], table.record(), Clocks())


def transcript_text(game, seat=None):
    """Returns the game's transcript as one string, wrapped as the command wraps it."""
    return "\n".join(
        text for move, lines in transcript(game, seat) for text in wrap_paragraphs(lines, 6, move)
    )
