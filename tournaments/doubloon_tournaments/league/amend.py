"""Disqualifies a league's bots and adds late ones. Amendments are published, and change no stored game."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.audit.same_code import find_same_code
from doubloon_tournaments.config.names import checked_name, normalized_name, normalized_owners, unique_name
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.run import admitter_for, open_league, play_league
from doubloon_tournaments.results.standings import Standings, record_published_ratings
from doubloon_tournaments.runner.admission import store_admissions
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.schedule import MAX_BOTS, Schedule, late_schedule
from doubloon_tournaments.store import Store, StoredBot
from doubloon_tournaments.store.folder import locked
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

MAX_REASON_LENGTH = 1000


def disqualify(folder: Path, name: str, reason: str) -> Standings:
    """Drops a bot's results from the ratings, and returns the new standings. The league may be running."""
    reason = checked_reason(reason)
    with _open_started(folder) as store, store.writing():
        bot = store.bot_named(name)
        if bot.id in store.disqualified():
            raise BadInput(f"{bot.name} is already disqualified.")
        store.add_amendment("disqualify", bot.id, reason)
        return record_published_ratings(store)


def add_late(
    folder: Path,
    bot_argument: str,
    params: Sequence[str],
    owner: str | None,
    reason: str,
    pool: Pool,
    observer: RunObserver,
    cluster: Cluster | None = None,
) -> Standings:
    """Adds a bot, given as `[NAME=]BOT`, plays its games, and returns the new standings.

    The bot plays as many games as the others did, on deals from a new secret. Repeating the call resumes
    those games, and does not add the bot again. Raises BotRefused if the bot does not build or start.
    """
    reason = checked_reason(reason)
    with _open_started(folder) as store, locked(store.folder):
        [requested] = read_entries([bot_argument], store.competition.setup.game, params)
        if entered := _already_added(store, requested, reason):
            observer.info(f"This bot has already been added for this reason, as {entered.name}.")
            return play_league(store, pool, observer, cluster)
        if store.segments()[-1].cut:
            raise BadInput(
                "A bot cannot be added after a cut or an added stage, which it would have missed. "
                "Run a new league with it, under another --out."
            )
        entry = _late_entry(store, requested, owner, observer)
        bots, first, admitter = store.bots(), store.segments()[0], admitter_for(store)
        [admission] = admitter.admit([entry], pool, len(bots), len(store.segments()) + 1)
        if admission.bot.failure:
            message = f"{entry.name} was not added, and the league is unchanged."
            raise BotRefused(message, admission.failure_details)
        for finding in find_same_code([*bots, admission.bot], store.bot_store):
            if entry.name in finding.bots:
                observer.warn(finding.evidence)
        with store.writing():
            schedule = _schedule_for_late_entry(store, admission.bot)
            store_admissions(store, [admission])
            segment = store.add_segment(new_secret(first.seed), first.seed)
            store.schedule_segment(segment.id, schedule, admitter.sandbox.protections)
            store.add_amendment("add", admission.bot.id, reason)
        return play_league(store, pool, observer, cluster, sandbox=admitter.sandbox)


def _already_added(store: Store, entry: Entry, reason: str) -> StoredBot | None:
    """Returns the bot that an earlier amendment added with the same name, code, parameters and reason."""
    source, disqualified = entry.source(store.competition.setup.game), store.disqualified()
    added = {row.bot for row in store.amendments() if (row.action, row.reason) == ("add", reason)}
    for bot in store.bots():
        same_name = re.fullmatch(rf"{re.escape(entry.name)}(-\d+)?", bot.name)
        active = bot.name in added and bot.id not in disqualified
        if active and same_name and bot.params == entry.params and bot.hash == content_hash(source):
            return bot
    return None


def _late_entry(store: Store, entry: Entry, owner: str | None, observer: RunObserver) -> Entry:
    """Returns the entry with a unique name. If its name was taken, it inherits that bot's owner."""
    bots = store.bots()
    if len(bots) >= MAX_BOTS:
        raise BadInput(f"A league takes at most {MAX_BOTS} bots.")
    namesake = next((bot for bot in bots if normalized_name(bot.name) == normalized_name(entry.name)), None)
    if namesake is None:
        return replace(entry, owner=owner and checked_name(owner))
    name = unique_name(entry.name, [bot.name for bot in bots])
    observer.info(f"The league already has a bot called {namesake.name}, so this one is {name}.")
    owner = checked_name(owner) if owner else namesake.owner
    return replace(entry, name=name, owner=owner, house=namesake.house)


def _schedule_for_late_entry(store: Store, newcomer: StoredBot) -> Schedule:
    bots, disqualified, first = store.bots(), store.disqualified(), store.segments()[0].schedule
    assert first is not None
    opponents = [bot.id for bot in store.active_bots()]
    # If too few bots are left to fill a table, stand-ins play the seats of disqualified bots.
    fillers = [bot.id for bot in bots if not bot.failure and bot.id in disqualified]
    opponents += fillers[: max(0, first.seats - 1 - len(opponents))]
    owners = normalized_owners(bot.owner for bot in (*bots, newcomer))
    return late_schedule(newcomer.id, opponents, owners, first.seats, first.games_per_bot, first.duplicate)


def _open_started(folder: Path) -> Store:
    store = open_league(folder)
    if store.segments()[0].schedule is None:
        store.close()
        raise BadInput(f"The league in {folder} has not started, so it cannot be amended. Edit its file.")
    return store


def checked_reason(reason: str) -> str:
    """Returns an amendment's reason without outer spaces. Raises BadInput if it is empty or too long."""
    if not 1 <= len(reason.strip()) <= MAX_REASON_LENGTH:
        raise BadInput(
            f"An amendment needs a --reason of 1 to {MAX_REASON_LENGTH:,} characters. It is published."
        )
    return reason.strip()
