"""Works out each team's verdicts from its own stored games, and writes marks.csv."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from doubloon_common.errors import BadInput
from doubloon_rules.record import Record
from doubloon_tournaments.course.people import Course
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.league.run import open_league
from doubloon_tournaments.ratings import Pairings, Rating, fit
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.store import Store, StoredBot
from doubloon_tournaments.store.logs import sdk_warnings

MAX_WORST_GAMES = 3
_MAX_LOG_LENGTH = 8000


class Verdict(StrEnum):
    """Whether a bot beats a reference."""

    YES = "yes"
    NO = "no"
    UNDECIDED = "undecided"


class TeamGame(NamedTuple):
    """One game of a team's bot against a reference."""

    id: int
    deal: int
    seat: int
    """The seat of the team's bot. The reference has all the others."""
    record: Record


class Shortfall(NamedTuple):
    """A game in which a bot scored less than the reference did from the same seat of the same deal."""

    points: float
    game: int
    seat: int
    score: int


@dataclass
class ReferenceResult:
    """How a bot did against one reference. It has no games if the bot did not start."""

    verdict: Verdict = Verdict.NO
    lead: Rating | None = None
    games: int = 0
    reference_faults: int = 0
    rounds: Counter[tuple[int, tuple[int, ...]]] = field(default_factory=Counter)
    """The bot's rounds, counted as the game's statistics need them."""
    reference_rounds: Counter[tuple[int, tuple[int, ...]]] = field(default_factory=Counter)
    worst: list[Shortfall] = field(default_factory=list)


@dataclass(frozen=True)
class Mark:
    """All that grading found out about one team's bot."""

    alias: str
    check: CheckResult
    """Why the bot did not start, or else its faults, with advice."""
    results: Mapping[str, ReferenceResult]
    """The result against each reference, by its name."""
    rank: int | None

    @property
    def status(self) -> str:
        """`failed` if the bot did not build or start, and otherwise `graded`."""
        return "failed" if self.check.refusal else "graded"

    @property
    def faults(self) -> int:
        """The number of games that the bot forfeited."""
        return sum(self.check.faults.values())

    def as_json(self) -> dict[str, Any]:
        """Returns this bot's entry in the output of `grade --json`."""
        beats = {name: result.verdict for name, result in self.results.items()}
        faults, rank = self.check.faults, self.rank
        return {"bot": self.alias, "status": self.status, "beats": beats, "faults": faults, "rank": rank}


def measure_lead(games: Sequence[TeamGame]) -> Rating | None:
    """Returns the bot's lead over the reference in Elo, or None if they never competed for a place."""
    pairings = Pairings(2)
    pairings.add_games(
        [game.deal - games[0].deal for game in games],
        [[seat != game.seat for seat in range(len(game.record.results))] for game in games],
        [[result.place for result in game.record.results] for game in games],
        [[result.contested for result in game.record.results] for game in games],
    )
    ratings = fit(pairings)
    return ratings.difference(0, 1) if ratings[0] and ratings[1] else None


def verdict_on(lead: Rating | None) -> Verdict:
    """Returns whether the lead's 95% interval lies above zero, below it or across it."""
    if lead and lead.low is not None and lead.low > 0:
        return Verdict.YES
    if lead and lead.high is not None and lead.high < 0:
        return Verdict.NO
    return Verdict.UNDECIDED


def mark_bot(store: Store, bot: StoredBot, rank: int | None) -> Mark:
    """Returns the mark of a team's bot, all of whose games must be stored."""
    assert bot.owner is not None
    check = CheckResult(bot.name, bot.hash, bot.failure)
    results = {name: ReferenceResult() for name, *_ in store.competition.settings["references"]}
    if bot.failure:
        log = "".join(entry.text for entry in store.logs.read(bot.id))
        check.failure_details = log.strip()[-_MAX_LOG_LENGTH:]
        return Mark(bot.owner, check, results, rank)
    check.warnings = sdk_warnings(store.logs.read(bot.id))
    for name, games in zip(list(results), _games_by_reference(store, bot), strict=True):
        results[name] = _result_of(games)
        for game in games:
            if fault := game.record.faults.get(game.seat):
                check.add_fault(fault, game.record.setup, game.id)
    return Mark(bot.owner, check, results, rank)


def _games_by_reference(store: Store, bot: StoredBot) -> Iterator[list[TeamGame]]:
    segment = store.segments()[bot.segment - 1]
    assert segment.schedule is not None
    tables, size = segment.schedule.tables, segment.schedule.block_size
    for number, table in enumerate(tables):
        if table[0] == bot.id:
            starts = segment.games[number * size :: len(tables) * size]
            yield [
                TeamGame(
                    game, segment.deal(game), segment.seating(game).index(bot.id), store.games.record(game)
                )
                for start in starts
                for game in range(start, start + size)
            ]


def _result_of(games: Sequence[TeamGame]) -> ReferenceResult:
    lead = measure_lead(games)
    result = ReferenceResult(verdict_on(lead), lead, len(games))
    reference_scores: dict[tuple[int, int], list[int]] = {}
    for game in games:
        for seat, seat_result in enumerate(game.record.results):
            # After a fault the play is the stand-in's, and says nothing of the bot.
            if seat in game.record.faults:
                result.reference_faults += seat != game.seat
            elif seat == game.seat:
                result.rounds.update(enumerate(seat_result.tally, 1))
            else:
                result.reference_rounds.update(enumerate(seat_result.tally, 1))
                reference_scores.setdefault((game.deal, seat), []).append(seat_result.score)
    for game in games:
        score, others = game.record.results[game.seat].score, reference_scores.get((game.deal, game.seat))
        if others and game.seat not in game.record.faults and fmean(others) > score:
            result.worst.append(Shortfall(fmean(others) - score, game.id, game.seat, score))
    result.worst = sorted(result.worst, key=lambda shortfall: -shortfall.points)[:MAX_WORST_GAMES]
    return result


def league_ranks(folder: Path, course: Course) -> dict[str, int]:
    """Returns each ranked team's rank in a league. Raises BadInput if it is unfinished or unrelated."""
    with open_league(folder) as store:
        standings = compute_standings(store)
    aliases = {team.alias for team in course.teams}
    if not standings.finished:
        raise BadInput(f"The league in {folder} is not finished. Finish it with: doubloon league {folder}")
    if not any(aliases & {row.bot, row.owner} for row in standings.rows):
        raise BadInput(f"The league in {folder} has no bot of {course.folder}. Give this course's league.")
    # A team has two bots if a later version was added with --owner. Its better rank counts.
    ranked = [row for row in reversed(standings.rows) if row.rank]
    return {alias: row.rank for row in ranked for alias in aliases & {row.bot, row.owner} if row.rank}


def marks_as_rows(
    course: Course, marks: Mapping[str, Mark], references: Sequence[str], *, with_rank: bool
) -> Iterator[Sequence[object]]:
    """Yields the header of marks.csv, and then a row for each person in the roster."""
    beats = [f"beats_{name}" for name in references]
    yield *course.roster.titles, "alias", "status", *beats, "late", "faults", *["rank"] * with_rank
    for person, team in course.rows():
        if mark := marks.get(team.alias):
            verdicts = [mark.results[name].verdict for name in references]
            cells = [mark.status, *verdicts, team.late, mark.faults, *[mark.rank] * with_rank]
        else:
            cells = ["missing", *[None] * (len(references) + 2 + with_rank)]
        yield *course.roster.row(person), team.alias, *cells
