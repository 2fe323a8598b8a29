"""Chooses the games that a report can replay, and builds the viewer's data for one game."""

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
from doubloon_tournaments.store import Segment, Store, StoredGame


def replay_data(store: Store, game: int) -> dict[str, Any]:
    """Returns the viewer's data for a game, as public JSON. Raises BadInput if it may not be shown yet."""
    with store.reading():
        stored = store.games.get(game)
        seatings = _seatings(store, game)
        record = stored_game(store, game).record
    frames = PRESENTATIONS[record.setup.game].frame_builder(record).build_frames()
    others = [asdict(public_game(other)) for other in seatings]
    return {**asdict(public_game(stored)), "seatings": others, **frames}


def choose_replays(store: Store, summary: ResultsSummary, ranking: Sequence[int], limit: int) -> list[int]:
    """Returns the ids of up to `limit` games to replay, chosen a whole deal at a time.

    The deals that the bots' pages link to come first, and then deals from throughout the schedule.
    """
    segments = store.segments()
    chosen: dict[int, None] = {}
    for game in chain(_linked_games(summary, ranking), _spread_games(summary, limit)):
        if len(chosen) >= limit:
            break
        chosen |= dict.fromkeys([game, *store.games.ids(_block(_segment_of(segments, game), game))])
    return sorted(list(chosen)[:limit])


def _linked_games(summary: ResultsSummary, ranking: Sequence[int]) -> Iterator[int]:
    """Yields the games that the bots' pages link to. The bots take turns, each starting with its worst."""
    per_bot = []
    for bot in ranking:
        pairs = zip_longest(summary.bots[bot].worst, summary.bots[bot].forfeits)
        per_bot.append([found.game for pair in pairs for found in pair if found])
    return (game for turn in zip_longest(*per_bot) for game in turn if game is not None)


def _spread_games(summary: ResultsSummary, limit: int) -> list[int]:
    """Returns the first games of about `limit` deals, ordered so that any prefix spans the schedule."""
    deals = summary.deals()
    evenly_spaced = deals[:: max(len(deals) // max(limit, 1), 1)].tolist()
    bit_reversed = sorted(range(len(evenly_spaced)), key=lambda index: f"{index:032b}"[::-1])
    return [evenly_spaced[index] for index in bit_reversed]


def _segment_of(segments: Sequence[Segment], game: int) -> Segment:
    for segment in segments:
        if game in segment.games:
            return segment
    raise BadInput(f"Game {game} is not in the schedule. Try `doubloon verify`.")


def _block(segment: Segment, game: int) -> range:
    """Returns the ids of the games that are scheduled on this game's deal."""
    assert segment.schedule is not None
    size = segment.schedule.games_per_deal
    first = game - (game - segment.first_game) % size
    return range(first, min(first + size, segment.games.stop))


def _seatings(store: Store, game: int) -> list[StoredGame]:
    segment = _segment_of(store.segments(), game)
    block = _block(segment, game)
    seatings = list(store.games.read(block))
    if segment.finished_at is None and len(seatings) < len(block):
        raise BadInput(f"Game {game} is not shown until its deal has been played in every seating.")
    return seatings
