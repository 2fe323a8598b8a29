"""Changes a league's field, on the record. No stored game is touched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.names import checked_name, normalized_name, normalized_owners, unique_name
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.run import admitter_for, open_league, play_league
from doubloon_tournaments.results.standings import Standings, publish
from doubloon_tournaments.runner.admission import store_admissions
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.schedule import MOST_BOTS, Schedule, late_schedule
from doubloon_tournaments.store import Store, StoredBot
from doubloon_tournaments.store.folder import locked
from doubloon_tournaments.store.secret import new_secret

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
    observer: RunObserver,
) -> Standings:
    """Enters `[NAME=]BOT`, which plays as many games as the others did, on deals from a fresh secret.

    Asked again, it goes on with the bot that it entered before.
    """
    reason = checked_reason(reason)
    with _open_started(folder) as store, locked(store.folder):
        [asked] = read_entries([word], store.competition.setup.game, params)
        if entered := _entered_before(store, asked, reason):
            observer.info(f"This bot has already been added for this reason, as {entered.name}.")
            return play_league(store, pool, observer)
        entry = _late_entry(store, asked, owner, observer)
        bots, first, admitter = store.bots(), store.stages()[0], admitter_for(store)
        [admission] = admitter.admit([entry], pool, len(bots), len(store.stages()) + 1)
        if admission.bot.failure:
            raise BotRefused(
                f"{entry.name} was not added, and the league is unchanged.", admission.failure_details
            )
        with store.writing():
            schedule = _schedule(store, admission.bot)
            store_admissions(store, [admission])
            stage = store.add_stage(new_secret(first.seed), first.seed)
            store.schedule_stage(stage.id, schedule, admitter.sandbox.protections)
            store.add_amendment("add", admission.bot.id, reason)
        return play_league(store, pool, observer, sandbox=admitter.sandbox)


def _entered_before(store: Store, entry: Entry, reason: str) -> StoredBot | None:
    source, out = entry.source(store.competition.setup.game), store.disqualified()
    added = {made.bot for made in store.amendments() if (made.action, made.reason) == ("add", reason)}
    for bot in store.bots():
        named_alike = re.fullmatch(rf"{re.escape(entry.name)}(-\d+)?", bot.name)
        standing = bot.name in added and bot.id not in out
        if standing and named_alike and bot.params == entry.params and bot.hash == content_hash(source):
            return bot
    return None


def _late_entry(store: Store, entry: Entry, owner: str | None, observer: RunObserver) -> Entry:
    bots = store.bots()
    if len(bots) >= MOST_BOTS:
        raise BadInput(f"A league takes at most {MOST_BOTS} bots.")
    namesake = next((bot for bot in bots if normalized_name(bot.name) == normalized_name(entry.name)), None)
    if namesake is None:
        return replace(entry, owner=owner and checked_name(owner))
    name = unique_name(entry.name, [bot.name for bot in bots])
    observer.info(f"The league already has a bot called {namesake.name}, so this one is {name}.")
    return replace(
        entry, name=name, owner=checked_name(owner) if owner else namesake.owner, house=namesake.house
    )


def _schedule(store: Store, newcomer: StoredBot) -> Schedule:
    bots, out, first = store.bots(), store.disqualified(), store.stages()[0].schedule
    assert first is not None
    field = [bot.id for bot in bots if not bot.failure and bot.id not in out]
    # Where too few are left for a table, stand-ins play the seats of disqualified bots.
    stand_ins = [bot.id for bot in bots if not bot.failure and bot.id in out]
    field += stand_ins[: max(0, first.seats - 1 - len(field))]
    owners = normalized_owners(bot.owner for bot in (*bots, newcomer))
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
