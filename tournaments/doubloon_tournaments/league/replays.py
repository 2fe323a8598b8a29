"""The amendments that play games again: after faults, by their ids, and for a bot that is reinstated."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_common.formatting import format_count, format_ranges
from doubloon_server.progress import RunObserver
from doubloon_tournaments.launch.frozen import discard_if_changed
from doubloon_tournaments.league.amend import checked_reason
from doubloon_tournaments.league.bot_specs import DISQUALIFIED
from doubloon_tournaments.league.run import admitter_for, open_league, play_league
from doubloon_tournaments.results.standings import Standings, compute_standings, record_published_ratings
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import check_same_protections
from doubloon_tournaments.store import Store, StoredGame
from doubloon_tournaments.store.folder import locked
from doubloon_tournaments.store.replays import (
    BY_HOST,
    REINSTATE,
    REPLAY_FAULTS,
    REPLAY_GAMES,
    REPLAYABLE_KINDS,
)

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

_GAME_RANGE = re.compile(r"\s*(\d{1,12})\s*(?:-\s*(\d{1,12})\s*)?", re.ASCII)
_MAX_IDS_SHOWN = 200
"""The most characters of a list of game ids that a message shows."""


@dataclass(frozen=True)
class Selection:
    """The games that an amendment would play again."""

    games: list[int]
    skipped: list[int] = field(default_factory=list)
    """Games that were asked for, but have already been played again."""
    bot: int | None = None
    """The id of the bot that is reinstated."""
    details: dict[str, Any] = field(default_factory=dict)
    """What is published about the choice."""


def preview_replay(folder: Path, action: str, argument: str) -> tuple[list[StoredGame], list[int]]:
    """Returns the results that `replay` would replace, and the ids of the games that it would skip."""
    with open_league(folder) as store, store.reading():
        selection = _select(store, action, argument)
        return [store.games.get(game) for game in selection.games], selection.skipped


def replay(
    folder: Path,
    action: str,
    argument: str,
    reason: str,
    pool: Pool,
    observer: RunObserver,
    cluster: Cluster | None = None,
) -> Standings:
    """Records an amendment, plays its games again, and returns the new standings.

    `action` is REPLAY_FAULTS, REPLAY_GAMES or REINSTATE, and `argument` is what followed that flag. The old
    results stop counting before the first game starts, so the amendment cannot be abandoned after a look at
    the new ones. If it was interrupted, the same call resumes it.
    """
    reason = checked_reason(reason)
    with open_league(folder) as store, locked(store.folder):
        if store.replays.pending() and (action, reason) in (
            (one.action, one.reason) for one in store.amendments()
        ):
            observer.info("Resuming the amendment that was already made with this reason.")
            return play_league(store, pool, observer, cluster)
        selection = _select(store, action, argument)
        if selection.skipped:
            observer.info(f"These were played again before, and are left out: {_ids(selection.skipped)}.")
        admitter = admitter_for(store) if selection.games else None
        if admitter:
            _check_playable(store, selection, admitter)
        with store.writing():
            _record(store, action, selection, reason)
        return play_league(store, pool, observer, cluster, sandbox=admitter.sandbox if admitter else None)


def reinstate_without_playing(folder: Path, name: str, reason: str) -> bool:
    """Records that a bot is reinstated. Returns whether it missed games, which the next run then plays."""
    reason = checked_reason(reason)
    with open_league(folder) as store, locked(store.folder), store.writing():
        selection = _select(store, REINSTATE, name)
        _record(store, REINSTATE, selection, reason)
    return bool(selection.games)


def _record(store: Store, action: str, selection: Selection, reason: str) -> None:
    rows = [row for row in compute_standings(store).rows if row.elo is not None]
    details = selection.details | {
        "games": len(selection.games),
        "game_ids": format_ranges(selection.games),
        # Only a finished league's standings can be derived again, from the games up to its last.
        "last_game": store.games.last_id() if store.finished else None,
        "standings_before": [{"rank": row.rank, "bot": row.bot, "elo": row.elo} for row in rows],
    }
    store.add_amendment(action, selection.bot, reason, details)
    store.replays.set_aside(selection.games, len(store.amendments()))
    record_published_ratings(store)


def _check_playable(store: Store, selection: Selection, admitter: Admitter) -> None:
    """Raises BadInput unless this machine has the games' protections, and can build their bots."""
    seated: set[int] = set()
    for segment in store.segments():
        if games := [game for game in selection.games if game in segment.games]:
            check_same_protections(segment, admitter.sandbox.protections, "This machine")
            seated.update(*map(segment.seating, games))
    seated -= store.disqualified().keys() - {selection.bot}
    for bot in store.bots():
        if bot.id in seated and bot.hash:
            discard_if_changed(store.bot_store, bot.hash)
            admitter.spec_of(bot)


def _select(store: Store, action: str, argument: str) -> Selection:
    if pending := store.replays.pending():
        raise BadInput(
            f"An earlier amendment has {format_count(len(pending), 'game')} left to play again. "
            "Finish those first, by giving this folder to `doubloon league`."
        )
    selectors: dict[str, Callable[[Store, str], Selection]] = {
        REPLAY_FAULTS: _games_with_fault,
        REPLAY_GAMES: _listed_games,
        REINSTATE: _games_of_stand_in,
    }
    return selectors[action](store, argument)


def _games_with_fault(store: Store, kind: str) -> Selection:
    kind = kind.strip().lower()
    if kind in (FaultKind.ILLEGAL, FaultKind.EXCEPTION):
        raise BadInput(
            f"An `{kind}` fault is the bot's own doing, so its games are not played again. "
            f"The kinds that a machine can cause are {', '.join(REPLAYABLE_KINDS)}."
        )
    if kind not in REPLAYABLE_KINDS:
        raise unknown_choice("fault kind", kind, REPLAYABLE_KINDS)
    disqualified, replayed = store.disqualified(), _already_replayed(store)
    found = {game for game, bot in store.games.faults_of_kind(FaultKind(kind)) if bot not in disqualified}
    if not found:
        raise BadInput(f"No bot that is rated has a `{kind}` fault, so there is nothing to play again.")
    if found <= replayed:
        raise _already_replayed_error(found)
    return Selection(sorted(found - replayed), sorted(found & replayed), details={"kind": kind})


def _listed_games(store: Store, text: str) -> Selection:
    games: set[int] = set()
    for part in dict.fromkeys(text.split(",")):
        match = _GAME_RANGE.fullmatch(part)
        if match is None or not (ids := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise BadInput(f"--replay-games takes ids and rising ranges, as in 12,40-60, not {part[:40]!r}.")
        stored = set(store.games.ids(ids))
        if len(stored) < len(ids):
            # This raises the error that names the first missing game.
            store.games.get(next(game for game in ids if game not in stored))
        games |= stored
    if replayed := games & _already_replayed(store):
        raise _already_replayed_error(replayed)
    return Selection(sorted(games))


def _games_of_stand_in(store: Store, name: str) -> Selection:
    bot = store.bot_named(name)
    if bot.id not in store.disqualified():
        raise BadInput(f"{bot.name} is not disqualified, so it cannot be reinstated.")
    if stage := store.cut_while_disqualified(bot.id):
        raise BadInput(
            f"{bot.name} cannot be reinstated, because the cut before stage {stage} was made without it. "
            "Run a new league with it, under another --out."
        )
    faults = store.games.faults_of_kind(DISQUALIFIED.kind, DISQUALIFIED.message)
    return Selection([game for game, faulted in faults if faulted == bot.id], bot=bot.id)


def _already_replayed(store: Store) -> set[int]:
    """Returns the games that an amendment has replaced. The host's automatic replays are not counted."""
    return {game for game, amendments in store.replays.by_game().items() if amendments != [BY_HOST]}


def _already_replayed_error(games: Collection[int]) -> BadInput:
    return BadInput(
        f"A game is played again at most once, and these already were: {_ids(sorted(games))}. "
        "Their new results stand."
    )


def _ids(games: Sequence[int]) -> str:
    text = format_ranges(games)
    return text if len(text) <= _MAX_IDS_SHOWN else f"{text[:_MAX_IDS_SHOWN].rpartition(',')[0]} and more"
