"""Which games a report shows, and all that the viewer is given of one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain, zip_longest
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import stored_game
from doubloon_tournaments.report.public import public_game
from doubloon_tournaments.report.summary import ResultsSummary
from doubloon_tournaments.store import Stage, Store, StoredGame


def replay_data(store: Store, game: int) -> dict[str, Any]:
    """As JSON holds it, and fit to publish. Raises BadInput for a game that may not be shown yet."""
    with store.reading():
        stored = store.games.get(game)
        seatings = _seatings(store, game)
        record = stored_game(store, game).record
    film = PRESENTATIONS[record.setup.game].frame_builder(record).build_frames()
    others = [asdict(public_game(other)) for other in seatings]
    return {**asdict(public_game(stored)), "seatings": others, **film}


def choose_replays(store: Store, survey: ResultsSummary, ranking: Sequence[int], most: int) -> list[int]:
    """A deal at a time: first those that the bots' pages name, then others from all through the schedule."""
    stages = store.stages()
    chosen: dict[int, None] = {}
    for game in chain(_named_games(survey, ranking), _spread(survey, most)):
        if len(chosen) >= most:
            break
        chosen |= dict.fromkeys([game, *store.games.ids(_block(_stage_of(stages, game), game))])
    return sorted(list(chosen)[:most])


def _named_games(survey: ResultsSummary, ranking: Sequence[int]) -> Iterator[int]:
    """The bots take turns, so that each has its worst deal shown before any has its second."""
    wishes = []
    for bot in ranking:
        dossier = survey.dossiers[bot]
        wishes.append(
            [found.game for pair in zip_longest(dossier.worst, dossier.forfeits) for found in pair if found]
        )
    return (game for turn in zip_longest(*wishes) for game in turn if game is not None)


def _spread(survey: ResultsSummary, most: int) -> list[int]:
    """Up to `most` deals, in such an order that any first few of them lie far apart."""
    deals = survey.deals()
    even = deals[:: max(len(deals) // max(most, 1), 1)].tolist()
    return [even[index] for index in sorted(range(len(even)), key=lambda index: f"{index:032b}"[::-1])]


def _stage_of(stages: Sequence[Stage], game: int) -> Stage:
    for stage in stages:
        if game in stage.games:
            return stage
    raise BadInput(f"Game {game} is not in the schedule. Try `doubloon verify`.")


def _block(stage: Stage, game: int) -> range:
    """The games that are scheduled on this game's deal."""
    assert stage.schedule is not None
    size = stage.schedule.block_size if stage.schedule.duplicate else 1
    first = game - (game - stage.first_game) % size
    return range(first, min(first + size, stage.games.stop))


def _seatings(store: Store, game: int) -> list[StoredGame]:
    stage = _stage_of(store.stages(), game)
    block = _block(stage, game)
    seatings = list(store.games.read(block))
    if stage.finished_at is None and len(seatings) < len(block):
        raise BadInput(f"Game {game} is not shown until its deal has been played in every seating.")
    return seatings
