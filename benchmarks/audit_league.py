"""Plays a league of simulated bots in this process, and stores it as `doubloon league` would."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from audit_bots import THROWS, SimulatedBot

from doubloon.internal.faults import FaultKind
from doubloon_rules.deals import Deal, deal_key
from doubloon_rules.record import Record
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_server.sitting_spec import PlayedGame, ThinkingTime
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.schedule import league_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.secret import new_secret


def store_league(
    folder: Path,
    setup: Setup,
    field: Sequence[SimulatedBot],
    games_per_bot: int,
    seed: int,
    records: Sequence[Record] = (),
) -> int:
    """Plays and stores a round-robin, and returns its number of games. A bot's name is its index in `field`.

    If there are `records`, nothing is played, and each game is one of them.
    """
    secret, random = new_secret(seed), Random(seed)
    competition = Competition("league", "Simulated", setup, Limits(), {"games_per_bot": games_per_bot})
    folder.mkdir(parents=True)
    with Store.create(folder, competition, secret, seed) as store, store.writing():
        store.add_bots(
            StoredBot(number, str(number), hash=freeze_text(bot.source, store.bot_store))
            for number, bot in enumerate(field)
        )
        store.schedule_segment(1, league_schedule([None] * len(field), setup.seats, games_per_bot), ())
        [segment] = store.segments()
        for game in segment.games:
            deal = Deal(deal_key(secret, segment.deal(game)))
            record = (
                random.choice(records)
                if records
                else play_record(setup, deal, field, segment.seating(game), random)
            )
            thinking = (ThinkingTime(len(record.moves) // setup.seats, 0.01, 0.001),) * setup.seats
            store.games.add(segment, [PlayedGame(game, record, thinking)])
        store.finish_segment(segment.id, cut_short=False)
    return len(segment.games)


def freeze_text(source: str, bot_store: Path) -> str:
    """Freezes a bot of one Python file, and returns its hash."""
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "bot.py")
        file.write_text(source, encoding="utf-8")
        return freeze(Source(file, "bot"), bot_store, Limits().size)


def play_record(
    setup: Setup, deal: Deal, field: Sequence[SimulatedBot], seating: Sequence[int], random: Random
) -> Record:
    """Plays one game among the bots whose indices in `field` are in `seating`."""
    table, entries = Table(setup, deal), [field[number] for number in seating]
    bots = [entry.bot_class() for entry in entries]
    for seat, bot in enumerate(bots):
        bot.random = Random(deal.seat_seed(seat))
    while not table.game.over:
        seat = table.game.turn
        view, entry = table.game.view(seat), entries[seat]
        if seat in table.faults or random.random() < entry.noise:
            move = random.choice(view.legal_moves)
        else:
            move = bots[seat]._decide(view)
            if entry.throw and entry.partner in seating:
                move = THROWS[entry.throw](view, move, random)
        if move is None:
            table.forfeit(FaultKind.ILLEGAL, "The bot threw the game.")
        else:
            table.apply_move(move)
    return table.record()
