"""Changes a league's field, on the record. No stored game is touched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from doubloon_rules.errors import BadInput
from doubloon_tournaments.admission import enrol
from doubloon_tournaments.entries import Entry, read_entries
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.holding import gate_of, open_league, play_league
from doubloon_tournaments.names import checked_name, folded, folded_owners, free_name
from doubloon_tournaments.results.standings import Standings, publish
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.schedule import MOST_BOTS, Schedule, late_schedule
from doubloon_tournaments.store import Bot, Store
from doubloon_tournaments.store.folder import locked
from doubloon_tournaments.store.secret import draw_secret

LONGEST_REASON = 1000


def disqualify(folder: Path, name: str, reason: str) -> Standings:
    """Its pairs are dropped from the ratings. This works while the league runs."""
    reason = checked_reason(reason)
    with _open_started(folder) as store, store.writing():
        bot = store.bot_named(name)
        if bot.id in store.disqualified():
            raise BadInput(f"{bot.name} is already disqualified.")
        store.add_amendment("disqualify", bot.id, reason)
        return publish(store)


def add_late(
    folder: Path,
    word: str,
    params: Sequence[str],
    owner: str | None,
    reason: str,
    pool: Pool,
    onlooker: Onlooker,
) -> Standings:
    """Enters `[NAME=]BOT`, which plays as many games as the others did, on deals from a fresh secret.

    Asked again, it goes on with the bot that it entered before.
    """
    reason = checked_reason(reason)
    with _open_started(folder) as store, locked(store.folder):
        [asked] = read_entries([word], store.event.setup.game, params)
        if entered := _entered_before(store, asked, reason):
            onlooker.told(f"This bot has already been added for this reason, as {entered.name}.")
            return play_league(store, pool, onlooker)
        entry = _late_entry(store, asked, owner, onlooker)
        bots, first, gate = store.bots(), store.stages()[0], gate_of(store)
        [applicant] = gate.admit([entry], pool, len(bots), len(store.stages()) + 1)
        if applicant.bot.failure:
            raise BotRefused(f"{entry.name} was not added, and the league is unchanged.", applicant.trouble)
        with store.writing():
            schedule = _schedule(store, applicant.bot)
            enrol(store, [applicant])
            stage = store.add_stage(draw_secret(first.seed), first.seed)
            store.schedule_stage(stage.id, schedule, gate.sandbox.protections)
            store.add_amendment("add", applicant.bot.id, reason)
        return play_league(store, pool, onlooker, sandbox=gate.sandbox)


def _entered_before(store: Store, entry: Entry, reason: str) -> Bot | None:
    source, out = entry.source(store.event.setup.game), store.disqualified()
    added = {made.bot for made in store.amendments() if (made.action, made.reason) == ("add", reason)}
    for bot in store.bots():
        named_alike = re.fullmatch(rf"{re.escape(entry.name)}(-\d+)?", bot.name)
        standing = bot.name in added and bot.id not in out
        if standing and named_alike and bot.params == entry.params and bot.hash == content_hash(source):
            return bot
    return None


def _late_entry(store: Store, entry: Entry, owner: str | None, onlooker: Onlooker) -> Entry:
    bots = store.bots()
    if len(bots) >= MOST_BOTS:
        raise BadInput(f"A league takes at most {MOST_BOTS} bots.")
    namesake = next((bot for bot in bots if folded(bot.name) == folded(entry.name)), None)
    if namesake is None:
        return replace(entry, owner=owner and checked_name(owner))
    name = free_name(entry.name, [bot.name for bot in bots])
    onlooker.told(f"The league already has a bot called {namesake.name}, so this one is {name}.")
    return replace(
        entry, name=name, owner=checked_name(owner) if owner else namesake.owner, house=namesake.house
    )


def _schedule(store: Store, newcomer: Bot) -> Schedule:
    bots, out, first = store.bots(), store.disqualified(), store.stages()[0].schedule
    assert first is not None
    field = [bot.id for bot in bots if not bot.failure and bot.id not in out]
    # Where too few are left for a table, stand-ins play the seats of disqualified bots.
    stand_ins = [bot.id for bot in bots if not bot.failure and bot.id in out]
    field += stand_ins[: max(0, first.seats - 1 - len(field))]
    owners = folded_owners(bot.owner for bot in (*bots, newcomer))
    return late_schedule(newcomer.id, field, owners, first.seats, first.games_per_bot, first.duplicate)


def _open_started(folder: Path) -> Store:
    store = open_league(folder)
    if store.stages()[0].schedule is None:
        store.close()
        raise BadInput(
            f"The league in {folder} has not started, so there is nothing to amend. Edit its file."
        )
    return store


def checked_reason(reason: str) -> str:
    if not 1 <= len(reason.strip()) <= LONGEST_REASON:
        raise BadInput(
            f"An amendment needs a --reason of 1 to {LONGEST_REASON:,} characters. It is published."
        )
    return reason.strip()
