"""Checks that a league file still describes the stored league, before that league is resumed."""

from __future__ import annotations

from typing import Any

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.plan import LeaguePlan
from doubloon_tournaments.store import Store, StoredBot


def check_plan_unchanged(plan: LeaguePlan, store: Store, observer: RunObserver) -> None:
    """Raises BadInput if the plan's settings or bots differ from the stored ones.

    A change to a bot's code gets only a warning, since its frozen copy is what plays.
    """
    folder = store.folder
    stored, bots = store.competition.settings, {bot.name: bot for bot in store.bots()}
    differences = [
        f"{key} was {_format_setting(stored.get(key))}, and is now {_format_setting(value)}"
        for key, value in plan.settings().items()
        if stored.get(key) != value
    ]
    entries = {entry.name: entry for entry in plan.entrants}
    for name, entry in entries.items():
        if name not in bots:
            differences.append(f"the bot {name} is new (`doubloon amend --add` enters a late bot)")
        elif bots[name].segment == 1:
            differences += _bot_differences(bots[name], entry)
    # Only named bots must still be listed. If a submission has been removed, its frozen copy plays.
    disqualified = store.disqualified()
    named = [name for name in stored["named_bots"] if bots[name].id not in disqualified]
    differences += [
        f"the bot {name} is gone (`doubloon amend --disqualify` removes a bot)"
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
            observer.warn(f"{name} has changed since the league began. Its frozen copy plays instead.")


def _bot_differences(bot: StoredBot, entry: Entry) -> list[str]:
    pairs = {
        "params": (bot.params, entry.params),
        "owner": (bot.owner, entry.owner),
        "house": (bot.house, entry.house),
        "source": (bot.source, entry.source_text),
    }
    return [
        f"the {key} of {bot.name} was {_format_setting(old)}, and is now {_format_setting(new)}"
        for key, (old, new) in pairs.items()
        if old != new
    ]


def _has_changed(entry: Entry, bot: StoredBot, game: str) -> bool:
    try:
        return content_hash(entry.source(game)) != bot.hash
    except (BadInput, OSError):
        return True


def _format_setting(value: Any) -> str:
    if value and isinstance(value, list) and isinstance(value[0], dict):
        # Only the stages are a list of tables.
        stages = (
            (f"{key} = {_format_setting(one)}" for key, one in stage.items() if one is not None)
            for stage in value
        )
        return " then ".join(f"({', '.join(stage)})" for stage in stages)
    return "not set" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
