"""Stores of leagues that are played in this process from their own secret, so they are quick and verify."""

import hashlib
from dataclasses import replace
from random import Random

from doubloon.internal.faults import FaultKind
from doubloon_rules.deals import Deal, deal_key
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_server.sitting_spec import PlayedGame, ThinkingTime
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.results.standings import record_published_ratings
from doubloon_tournaments.schedule import league_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.secret import new_secret

EVERY_VARIANT = {
    "scoring": "rascal",
    "cannonball": True,
    "kraken": True,
    "white_whale": True,
    "loot": True,
    "pirate_abilities": True,
}
HOSTILE_NAMES = [
    "<img src=x onerror=alert(1)>",
    "</script><script>alert(1)</script>",
    "\"quoted\" & 'single' {0} {{ 7*7 }}",
    "../../etc/passwd",
    "W" * 80,
    "=SUM(A1) [red]\N{PARROT}",
    "\N{RIGHT-TO-LEFT OVERRIDE}sdrawkcab",
    "the long and winding name of a bot that goes on and on",
]
PRIVATE = "not-for-the-public"


def play(setup, key, random, fault=None):
    """Plays a game of random moves. If `fault` is a move number, the seat that is due then forfeits."""
    deal = Deal(key)
    table = Table(setup, deal)
    while legal := table.game.legal_moves:
        if table.move_number == fault:
            table.forfeit(FaultKind.TIMEOUT, f"{PRIVATE} message")
        by_stand_in = table.game.turn in table.faults
        table.apply_move(
            legal[deal.stand_in(table.move_number, len(legal))] if by_stand_in else random.choice(legal)
        )
    return table.record()


def league(
    folder, game, seats, rules=None, *, names=None, games_per_bot=1, faults=None, only=None, seed=1, more=()
):
    """Stores a league in `folder`, and returns the folder.

    `faults` maps game ids to the move that is forfeited, `only` lists the games played in an unfinished
    league, and `more` adds bots that play no games.
    """
    setup, random = Setup.read(game, seats, rules or {}), Random(1)
    names = names or [f"bot-{number}" for number in range(seats)]
    settings = {"games_per_bot": games_per_bot, "named_bots": [f"{PRIVATE} setting"]}
    bots = [
        StoredBot(
            number, name, hash=hashlib.sha256(name.encode()).hexdigest(), source=f"/{PRIVATE}/source.py"
        )
        for number, name in enumerate(names)
    ]
    folder.mkdir(parents=True)
    competition = Competition("league", "Winter <league>", setup, Limits(), settings)
    with Store.create(folder, competition, new_secret(seed), seed) as store, store.writing():
        store.add_bots([*(replace(bot, params={"depth": PRIVATE}) for bot in bots), *more])
        store.schedule_segment(
            1, league_schedule([None] * len(names), seats, games_per_bot), ("files", "network")
        )
        [segment] = store.segments()
        secret = store.deal_secret(segment)
        for number in segment.games if only is None else only:
            record = play(setup, deal_key(secret, segment.deal(number)), random, (faults or {}).get(number))
            played = PlayedGame(number, record, (ThinkingTime(10, 0.01, 0.002),) * seats)
            store.games.add(segment, [played], f"{PRIVATE} worker")
        if only is None:
            store.finish_segment(segment.id, cut_short=False)
            record_published_ratings(store)
    return folder
