"""Summarizes the games that were played again, and the timeouts that the machine may have caused."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from doubloon_common.formatting import format_count, join_names
from doubloon_rules.record import Blame
from doubloon_tournaments.stages import Ranking
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.replays import BY_HOST


@dataclass(frozen=True)
class ChangedCut:
    """A cut that was played as it was made, but that the results of later replays would have changed."""

    stage: int
    """The stage that followed the cut."""
    would_go_on: list[str]
    would_be_cut: list[str]


@dataclass(frozen=True)
class ReplaySummary:
    """Counts of games that were played again, and of doubtful timeouts. The names are keys in the JSON."""

    by_host: int
    """The games that the host played again by itself, because the machine had made a bot time out."""
    by_amendment: int
    pending: int
    """The games that an amendment set aside, and that are still to be played again."""
    machine_timeouts: int
    """The timeouts that count, although the bot would have been in time had it not waited for its core."""
    changed_cuts: list[ChangedCut]

    @property
    def notes(self) -> list[str]:
        """A sentence or two on each thing that a reader of the standings should know."""
        notes = []
        if self.by_host:
            notes.append(
                f"The host played {format_count(self.by_host, 'game')} again, because other work on the "
                "machine had made a bot time out."
            )
        if self.machine_timeouts:
            notes.append(
                f"{self.machine_timeouts:,} of the timeouts look{'s' * (self.machine_timeouts == 1)} like "
                "the machine's: the bot would have been in time, but was kept waiting for the processor."
            )
        if self.pending:
            notes.append(f"{format_count(self.pending, 'game')} must still be played again.")
        for cut in self.changed_cuts:
            outcomes = {"gone on": cut.would_go_on, "been cut": cut.would_be_cut}
            changes = [f"{join_names(bots)} would have {what}" for what, bots in outcomes.items() if bots]
            notes.append(
                f"The games that were played again change the cut before stage {cut.stage}: "
                f"{', and '.join(changes)}. The cut stands as it was played."
            )
        return notes


def summarize_replays(store: Store, ranking_at_cut: Callable[[int, int], Ranking]) -> ReplaySummary:
    """Returns the summary.

    `ranking_at_cut` is given a stage's first game and the number of amendments at its cut, and ranks the
    games before it by the results that now count.
    """
    replaced, pending = store.replays.by_game(), store.replays.pending()
    names = [bot.name for bot in store.bots()]
    changed_cuts = []
    for segment in [] if pending else store.segments():
        cut = segment.cut
        if cut and any(
            game < segment.first_game and by[-1] > cut.amendments for game, by in replaced.items()
        ):
            advanced = ranking_at_cut(segment.first_game, cut.amendments).cut(cut.stage, recall=cut.added)
            if advanced != cut.advanced:
                would_go_on = [names[bot] for bot in advanced if bot not in cut.advanced]
                would_be_cut = [names[bot] for bot in cut.advanced if bot not in advanced]
                changed_cuts.append(ChangedCut(segment.stage, would_go_on, would_be_cut))
    return ReplaySummary(
        by_host=sum(BY_HOST in amendments for amendments in replaced.values()),
        by_amendment=sum(amendments[-1] != BY_HOST for amendments in replaced.values()),
        pending=len(pending),
        machine_timeouts=sum(store.games.blamed_on(blame).total() for blame in (Blame.MACHINE, Blame.UNSURE)),
        changed_cuts=changed_cuts,
    )
