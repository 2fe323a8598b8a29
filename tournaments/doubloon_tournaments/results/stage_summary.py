"""What the standings say about each stage of a league."""

from __future__ import annotations

from dataclasses import dataclass, field

from doubloon_common.formatting import format_count, join_names
from doubloon_tournaments.stages import Ranking, format_of
from doubloon_tournaments.store import Segment, Store


@dataclass(frozen=True)
class StageSummary:
    """One stage's settings and progress. The field names are keys in the JSON output."""

    stage: int
    bots: int
    """How many bots went on to the stage. If it has not begun, this is how many are expected to."""
    games: int
    planned_games: int
    """The most games that the stage may play. This is an estimate if it has not begun."""
    finished: bool = False
    keep: int | None = None
    settle: int | None = None
    carry: bool = True
    added: bool = False
    """Whether an amendment added the stage after the league had finished."""
    unsettled: list[int] = field(default_factory=list)
    """The places, among the first `settle`, that were not settled when the stage ended."""

    @property
    def description(self) -> str:
        """Whole sentences about the stage, for the terminal and the report."""
        games = format_count(self.games, "game")
        if not self.finished:
            planned = f"{'at most ' if self.settle else ''}{format_count(self.planned_games, 'game')}"
            games = f"{self.games:,} of {planned} so far"
        sentences = [f"{format_count(self.bots, 'bot')}, {games}."]
        if self.added:
            sentences.append("It was added afterwards, when the standings were known.")
        if not self.carry:
            sentences.append("Earlier games do not count, so its Elo is on a scale of its own.")
        if self.unsettled:
            numbers = join_names([str(place) for place in self.unsettled])
            places = f"Places {numbers} are" if len(self.unsettled) > 1 else f"Place {numbers} is"
            sentences.append(f"{places} not settled.")
        elif self.settle and self.finished:
            order = "First place" if self.settle == 1 else f"The order of the first {self.settle}"
            sentences.append(f"{order} is settled.")
        return " ".join(sentences)


def summarize_stages(store: Store, ranking: Ranking) -> list[StageSummary]:
    """Returns a summary of every stage, including those that have not begun. `ranking` has all the games."""
    segments = store.segments()
    first = [segment for segment in segments if segment.cut is None]
    bots = sum(not bot.failure for bot in store.bots())
    games = sum(store.games.count(segment.games) for segment in first)
    finished = all(segment.finished_at for segment in first)
    summaries = [StageSummary(1, bots, games, sum(len(segment.games) for segment in first), finished)]
    summaries += [_later_stage(store, segment, ranking) for segment in segments if segment.cut]
    seats = store.competition.setup.seats
    for stage in store.competition.stages[len(summaries) - 1 :]:
        bots = min(stage.keep or bots, bots) if bots else stage.keep or 0
        planned = max(bots, seats) * stage.games_per_bot // seats
        number = len(summaries) + 1
        summaries.append(StageSummary(number, bots, 0, planned, False, stage.keep, stage.settle, stage.carry))
    return summaries


def _later_stage(store: Store, segment: Segment, ranking: Ranking) -> StageSummary:
    assert segment.cut is not None and segment.schedule is not None
    stage, stage_format = segment.cut.stage, format_of(segment.cut.stage)
    unsettled = []
    if segment.finished_at and segment.looks:
        # The last stage is judged again, since an amendment may have changed its places after it ended.
        is_last = segment.stage == ranking.stage
        unsettled = (
            stage_format.unsettled(segment.schedule, ranking) if is_last else segment.looks[-1].unsettled
        )
    return StageSummary(
        stage=segment.stage,
        bots=len(segment.cut.advanced),
        games=store.games.count(segment.games),
        planned_games=max(stage_format.looks(segment.schedule), default=len(segment.games)),
        finished=segment.finished_at is not None,
        keep=stage.keep,
        settle=stage.settle,
        carry=stage.carry,
        added=segment.cut.added,
        unsettled=unsettled,
    )
