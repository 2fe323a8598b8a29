"""Holds a league file against the league that it started, before that is resumed."""

from __future__ import annotations

from typing import Any

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.store import Store, StoredBot


def check_same(plan: LeaguePlan, store: Store, observer: RunObserver) -> None:
    folder = store.folder
    before, bots = store.competition.settings, {bot.name: bot for bot in store.bots()}
    differences = [
        f"{key} was {_shown(before.get(key))}, and is now {_shown(value)}"
        for key, value in plan.settings().items()
        if before.get(key) != value
    ]
    entries = {entry.name: entry for entry in plan.entrants}
    for name, entry in entries.items():
        if name not in bots:
            differences.append(f"the bot {name} is new (`doubloon amend --add` enters a late bot)")
        elif bots[name].stage == 1:
            differences += _bot_differences(bots[name], entry)
    # A submission may be gone from its folder: the frozen copy plays.
    out = store.disqualified()
    named = [name for name in before["named_bots"] if bots[name].id not in out]
    differences += [
        f"the bot {name} is gone (`doubloon amend --disqualify` takes one out)"
        for name in named
        if name not in entries
    ]
    if differences:
        raise BadInput(
            f"{folder} holds this league with other settings: {'; '.join(differences)}.\n"
            f"Resume it as it was with `doubloon league {folder}`, or choose another --out for a new league."
        )
    for name, entry in entries.items():
        if bots[name].hash and _has_changed(entry, bots[name], plan.conditions.game):
            observer.warn(
                f"{name} has changed since the league began. Its frozen copy is the one that counts."
            )


def _bot_differences(bot: StoredBot, entry: Entry) -> list[str]:
    pairs = {
        "params": (bot.params, entry.params),
        "owner": (bot.owner, entry.owner),
        "house": (bot.house, entry.house),
        "source": (bot.source, entry.word),
    }
    return [
        f"the {key} of {bot.name} was {_shown(old)}, and is now {_shown(new)}"
        for key, (old, new) in pairs.items()
        if old != new
    ]


def _has_changed(entry: Entry, bot: StoredBot, game: str) -> bool:
    try:
        return content_hash(entry.source(game)) != bot.hash
    except (BadInput, OSError):
        return True


def _shown(value: Any) -> str:
    return "not set" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
