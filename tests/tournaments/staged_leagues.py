"""Leagues whose games are played in this process, so that they are quick, have known strengths and verify.

Everything but the sittings is real. A game is won by the bot with the highest sum of its strength and a luck
from 0 to 1, and the others forfeit. So a bot that is stronger by 1 never loses.
"""

from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from doubloon.internal.faults import FaultKind
from doubloon_common.stop import Stopped
from doubloon_rules.deals import Deal, deal_key
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_server.progress import RunObserver
from doubloon_server.sitting_spec import PlayedGame, ThinkingTime
from doubloon_tournaments import Results
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.league import run
from doubloon_tournaments.schedule import league_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.secret import new_secret


def stage(keep, games_per_bot, settle=None, carry=True):
    return {"keep": keep, "games_per_bot": games_per_bot, "settle": settle, "carry": carry}


def start(folder, strengths, stages, *, games_per_bot=16, seats=2, house=(), seed=1, anchor=None):
    """Stores a league that has no games yet. `strengths` maps each bot's name to a number."""
    settings = {"games_per_bot": games_per_bot, "stages": stages, "sandbox": "off", "anchor": anchor}
    competition = Competition(
        "league", "Cup", Setup.read("skull-king", seats, {"rounds": [1]}), Limits(), settings
    )
    with Store.create(folder, competition, new_secret(seed), seed) as store, store.writing():
        store.add_bots(
            StoredBot(number, name, hash=f"{number:064}", house=name in house, params={"strength": strength})
            for number, (name, strength) in enumerate(strengths.items())
        )
        store.schedule_segment(1, league_schedule([None] * len(strengths), seats, games_per_bot), ())
    return folder


def _play(setup, deal, winner):
    table = Table(setup, deal)
    while legal := table.game.legal_moves:
        if table.game.turn != winner and table.game.turn not in table.faults:
            table.forfeit(FaultKind.ILLEGAL, "It gave up.")
        table.apply_move(legal[deal.stand_in(table.move_number, len(legal))])
    return table.record()


@contextmanager
def simulated_sittings(stop_at=None):
    """Has leagues play their games here, and stop as on Ctrl-C before the game with the id `stop_at`."""

    def play_segment(store, segment, **_):
        store.connection.execute("PRAGMA synchronous = OFF")
        secret, bots = store.deal_secret(segment), store.bots()
        for game in sorted(set(segment.games) - set(store.games.ids())):
            if game == stop_at:
                raise Stopped
            random = Random(game)
            luck = [bots[bot].params["strength"] + random.random() for bot in segment.seating(game)]
            key, setup = deal_key(secret, segment.deal(game)), store.competition.setup
            record = _play(setup, Deal(key), winner=luck.index(max(luck)))
            store.games.add(segment, [PlayedGame(game, record, (ThinkingTime(2, 0, 0),) * setup.seats)])

    with patch.object(run, "play_segment", play_segment), patch.object(run, "BotSpecs"):
        yield


def finish(folder, stop_at=None):
    """Plays the league on, and returns its standings."""
    with simulated_sittings(stop_at), Store.open(folder) as store:
        try:
            run.play_league(store, None, RunObserver())
        except Stopped:
            assert stop_at is not None
    return Results(folder).standings()
