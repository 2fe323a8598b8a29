"""Takes a league from one stage to the next: makes each cut, and ends a stage once it is settled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from doubloon_tournaments.config.names import normalized_owners
from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.results.standings import read_ranking
from doubloon_tournaments.stages import format_of
from doubloon_tournaments.store import Cut, Look, Segment, Store
from doubloon_tournaments.store.secret import new_secret


def play_until_settled(store: Store, segment: Segment, play: Callable[[Segment], object]) -> None:
    """Calls `play` once for the whole segment, or with `settle` once for each look, until it is settled.

    No game past a look starts before that look is judged, so the end does not depend on the number of jobs.
    """
    schedule = segment.schedule
    assert schedule is not None
    stage_format = format_of(segment.cut.stage) if segment.cut else None
    if stage_format is None or not (ends := stage_format.looks(schedule)):
        play(segment)
        return
    looks = list(segment.looks)
    for games in ends[len(looks) :]:
        if looks and not looks[-1].unsettled:
            return
        play(replace(segment, schedule=replace(schedule, games=games)))
        with store.writing():
            looks.append(
                Look(games, len(store.amendments()), stage_format.unsettled(schedule, read_ranking(store)))
            )
            store.set_looks(segment, looks)


def begin_next_stage(store: Store, protections: Iterable[str]) -> None:
    """Begins the next stage of the league file, if there is one and every earlier segment has finished.

    Call this in the transaction that finishes a segment. A league is then never seen as finished between two
    stages, which would let its secret be published.
    """
    segments = store.segments()
    remaining = store.competition.stages[segments[-1].stage - 1 :]
    if remaining and all(segment.finished_at for segment in segments):
        begin_stage(store, remaining[0], protections, added=False)


def begin_stage(store: Store, stage: Stage, protections: Iterable[str], *, added: bool) -> Segment:
    """Makes the cut, and stores the stage's schedule. A stage `added` afterwards gets a new secret."""
    ranking, bots, first = read_ranking(store), store.bots(), store.segments()[0]
    assert first.schedule is not None
    seats, number = first.schedule.seats, ranking.stage + 1
    advanced = ranking.cut(stage, recall=added)
    lineup = ranking.lineup(advanced, [bot.id for bot in bots if not bot.failure], seats)
    owners = normalized_owners(bots[bot].owner for bot in lineup)
    schedule = format_of(stage).schedule(owners, seats, first.schedule.duplicate).among(lineup)
    if added:
        # The first secret has been revealed, so even practice deals get another.
        seed = None if first.seed is None else first.seed + number
        segment = store.add_segment(new_secret(seed), seed)
    else:
        segment = store.add_segment(first.secret, first.seed, early=first.committed_early)
    store.set_cut(segment, number, Cut(stage, advanced, len(store.amendments()), added))
    store.schedule_segment(segment.id, schedule, protections)
    return store.segments()[-1]
