"""The part of `verify` that recomputes each cut, and the point at which each stage with `settle` ended."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from doubloon_tournaments.results.standings import read_ranking
from doubloon_tournaments.stages import format_of
from doubloon_tournaments.store import Segment, Store


def stage_differences(store: Store) -> Iterator[str]:
    """Yields a sentence for each way in which the stages differ from what the settings and the games give."""
    segments, planned = store.segments(), store.competition.stages
    first_stage = [segment for segment in segments if segment.cut is None]
    later = segments[len(first_stage) :]
    if any(segment.stage != 1 or segment.looks for segment in first_stage) or not all(
        one.cut for one in later
    ):
        yield "A segment after the first stage has no cut."
    if store.finished and len(later) < len(planned):
        yield f"The league is marked as finished, but stage {len(later) + 2} of its file was not played."
    amendments = store.amendments()
    extended = [one.details.get("stage") for one in amendments if one.action == "extend"]
    if extended != list(range(len(planned) + 2, len(later) + 2)):
        yield "The stages that were added afterwards are not those that the amendments list."
    for number, segment in enumerate(later, 2):
        assert segment.cut is not None
        if segment.stage != number or not all(one.finished_at for one in segments[: segment.id - 1]):
            yield f"Stage {number} does not follow the end of stage {number - 1}."
        if segment.cut.added != (number - 2 >= len(planned)):
            yield f"Stage {number} is wrong about whether it was added afterwards."
        if not segment.cut.added and segment.cut.stage != planned[number - 2]:
            yield f"Stage {number} does not have the settings of the league's file."
        if not segment.cut.added and (segment.secret, segment.seed) != (segments[0].secret, segments[0].seed):
            yield f"Stage {number} is not dealt from the league's secret."
        yield from _check_cut(store, segment)
        yield from _check_looks(store, segment)


def _check_cut(store: Store, segment: Segment) -> Iterator[str]:
    cut, schedule, bots = segment.cut, segment.schedule, store.bots()
    assert cut is not None and schedule is not None

    def names(ids: Iterable[int]) -> str:
        return ", ".join(bots[bot].name for bot in ids) or "no bot"

    ranking = read_ranking(store, before_game=segment.first_game, amendments=cut.amendments)
    advanced = ranking.cut(cut.stage, recall=cut.added)
    if cut.advanced != advanced:
        yield f"{names(cut.advanced)} went on to stage {segment.stage}, but the games give {names(advanced)}."
    lineup = ranking.lineup(advanced, [bot.id for bot in bots if not bot.failure], schedule.seats)
    if schedule.bots != lineup:
        yield f"Stage {segment.stage} seats {names(schedule.bots)}, where the cut gives {names(lineup)}."


def _check_looks(store: Store, segment: Segment) -> Iterator[str]:
    cut, schedule, looks = segment.cut, segment.schedule, segment.looks
    assert cut is not None and schedule is not None
    stage_format = format_of(cut.stage)
    ends = stage_format.looks(schedule)
    if [look.games for look in looks] != ends[: len(looks)]:
        yield f"Stage {segment.stage} was not judged at its fixed points."
    for look in looks:
        ranking = read_ranking(store, before_game=segment.first_game + look.games, amendments=look.amendments)
        if look.unsettled != stage_format.unsettled(schedule, ranking):
            yield f"Stage {segment.stage} is wrong about what was settled after {look.games:,} games."
    settled_at = [look.games for look in looks if not look.unsettled]
    if ends and schedule.games != (end := min([*settled_at, ends[-1]])):
        yield f"Stage {segment.stage} has {schedule.games:,} games, but should end after {end:,}."
    if not ends and schedule.games_per_bot < cut.stage.games_per_bot:
        yield f"The schedule of stage {segment.stage} is shorter than its games_per_bot."
    if ends and segment.finished_at and [look.games for look in looks[-1:]] != [schedule.games]:
        yield f"Stage {segment.stage} was not judged after its last game."
