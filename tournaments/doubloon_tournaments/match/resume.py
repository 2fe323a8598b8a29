"""Checks that a results folder holds the match that is being asked for, before that match is resumed."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.source import find_source
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.store import Competition, Store, StoredBot


def check_same_settings(match: Match, competition: Competition, store: Store) -> None:
    """Raises BadInput unless the store has the kind, rules, limits, seed and settings of `competition`."""
    stored, segment = store.competition, store.segments()[0]
    if stored.kind != competition.kind:
        raise BadInput(
            f"{store.folder} already holds the results of `{stored.kind}`, which are never overwritten. "
            "Choose another --out."
        )
    # Release 0.1.0 stored no settings. It always compared by place, and its --min-gain is not known.
    implied = {"by": "place", "sandbox": "required" if segment.protections else "auto"}
    before = _flattened(stored, stored.settings or {**competition.settings, **implied}, segment.seed)
    now = _flattened(competition, competition.settings, match.seed)
    # If the game itself has changed, the differences in its rules are not worth listing.
    keys = now if before["game"] == now["game"] else ["game"]
    _refuse(store, [_change(key, before.get(key), now[key]) for key in keys if before.get(key) != now[key]])


def check_same_bots(bots: Sequence[StoredBot], store: Store) -> None:
    """Raises BadInput unless the bots have the names, files and parameters of the stored ones, in order."""
    differences = []
    for before, now in zip(store.bots(), bots, strict=True):
        if before.name != now.name:
            differences.append(f"{now.name} is in the place of {before.name}")
        elif before.hash != now.hash and before.source == now.source and _is_sample(now, store):
            differences.append(f"the sample bot {now.name} came from another release of Doubloon")
        elif before.hash != now.hash:
            differences.append(f"the files of {now.name} have changed")
        elif _as_text(before.params) != _as_text(now.params):
            differences.append(_change(f"--param for {now.name}", before.params, now.params))
    _refuse(store, differences)


def _is_sample(bot: StoredBot, store: Store) -> bool:
    game = store.competition.setup.game
    return find_source(bot.source, game, Path()).path in sample_bots(game).values()


def _flattened(competition: Competition, settings: Mapping[str, Any], seed: int | None) -> dict[str, Any]:
    """Returns every setting, under the name by which the user knows it."""
    setup = competition.setup.as_dict()
    return {
        "game": setup["game"],
        "--seats": setup["seats"],
        **{f"the rule {key}": value for key, value in setup["rules"].items()},
        **{f"the limit {key}": value for key, value in asdict(competition.limits).items()},
        **{f"--{key.replace('_', '-')}": value for key, value in settings.items()},
        "--sandbox": "given" if settings.get("sandbox") == "required" else None,
        "--seed": seed,
    }


def _change(name: str, before: object, now: object) -> str:
    return f"{name} was {_as_text(before)}, and is now {_as_text(now)}"


def _as_text(value: object) -> str:
    if value is None:
        return "not set"
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True).removesuffix(".0")


def _refuse(store: Store, differences: Sequence[str]) -> None:
    if differences:
        raise BadInput(
            f"{store.folder} cannot be resumed: {'; '.join(differences)}.\n"
            "A resume needs the same bots and settings. To begin again, choose another --out."
        )
