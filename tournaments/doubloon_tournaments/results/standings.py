"""Computes the standings of a match or league from the stored results, without replaying any game."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings import Pairings, Ratings
from doubloon_tournaments.results.commitments import Commitment, commitments_of
from doubloon_tournaments.results.replay_summary import ReplaySummary, summarize_replays
from doubloon_tournaments.results.stage_summary import StageSummary, summarize_stages
from doubloon_tournaments.stages import Ranking
from doubloon_tournaments.stages.ranking import ELO_DECIMALS, SortKey
from doubloon_tournaments.store import Amendment, Store, StoredBot
from doubloon_tournaments.store.games import EVERY_GAME, Games

BATCH_SIZE = 4200
_COLUMNS = ("game", "seat", "bot", "place", "contested", "score", "wins", "decisions", "think_micros")


class BotStatus(StrEnum):
    """Whether a bot has a rating, and if not, why. The standings list bots in this order."""

    RATED = "rated"
    UNRATED = "unrated"
    DISQUALIFIED = "disqualified"
    FAILED = "failed"


@dataclass(frozen=True)
class StandingsRow:
    """One bot's row in the standings. The field names are keys in the JSON output."""

    rank: int | None
    """The bot's rank from 1, or None for a house bot or a bot with no rating."""
    bot: str
    owner: str | None = None
    hash: str | None = None
    status: BotStatus = BotStatus.RATED
    reason: str | None = None
    """Why the bot has no rating."""
    elo: float | None = None
    elo_low: float | None = None
    """The lower end of the rating's 95% interval. This or `elo_high` is None if that end is open."""
    elo_high: float | None = None
    games: int = 0
    wins: float = 0.0
    mean_score: float | None = None
    faults: dict[str, int] = field(default_factory=dict)
    house: bool = False
    think_ms: float | None = None
    """The mean time for a decision, in milliseconds."""
    apart_from_next: bool | None = None
    """Whether the bot can be told apart from the next one down, or None if that one has no rating."""
    head_to_head: dict[str, dict[str, float]] = field(default_factory=dict)
    """The `meetings` with each opponent, and the `points`: 1 for a better place, and a half for a tie."""
    stage: int | None = None
    """The last stage that the bot went on to, from 1, or None if it failed."""
    chance_first: float | None = None
    """The chance that no bot with a rank is stronger. This and the range are None for a bot with no rank."""
    rank_low: int | None = None
    """The better end of a 95% range for the bot's rank by strength."""
    rank_high: int | None = None


@dataclass(frozen=True)
class Standings:
    """The ranked bots of a competition, with its progress, commitments and amendments."""

    kind: str
    name: str
    game: str
    seats: int
    games: int
    planned_games: int
    decisions: int
    finished: bool
    practice: bool
    anchor: str | None
    rows: list[StandingsRow]
    commitments: list[Commitment]
    amendments: list[Amendment]
    stages: list[StageSummary]
    replays: ReplaySummary

    def as_json(self) -> dict[str, Any]:
        """Returns the dict that `doubloon standings --json` prints."""
        fields = {key: value for key, value in vars(self).items() if key != "rows"}
        return fields | {
            "standings": [vars(row) for row in self.rows],
            "commitments": [asdict(commitment) for commitment in self.commitments],
            "amendments": [asdict(amendment) for amendment in self.amendments],
            "stages": [asdict(stage) for stage in self.stages],
            "replays": asdict(self.replays),
        }


@dataclass(frozen=True)
class GameBatch:
    """The results of a few thousand games, as arrays with a row for each game.

    `game`, `deal` and `counts` have one dimension. The others have a column for each seat.
    """

    game: NDArray[np.int64]
    deal: NDArray[np.int64]
    counts: NDArray[np.bool_]
    """Whether each game counts for the ratings. Until a segment is fully played, only complete blocks do."""
    bot: NDArray[np.int64]
    place: NDArray[np.float64]
    contested: NDArray[np.float64]
    score: NDArray[np.float64]
    wins: NDArray[np.float64]
    decisions: NDArray[np.float64]
    think_micros: NDArray[np.float64]

    def add_to(self, pairings: Pairings, numbers: NDArray[np.int64], first_block: int = 0) -> None:
        """Adds the games that count to `pairings`.

        `numbers` maps each bot's id to its number in `pairings`, or to -1 if the bot is disqualified.
        """
        kept = self.counts
        blocks = self.deal[kept] - 1 + first_block
        pairings.add_games(blocks, numbers[self.bot[kept]], self.place[kept], self.contested[kept])


def game_batches(
    store: Store, size: int = BATCH_SIZE, *, within: range = EVERY_GAME, games: Games | None = None
) -> Iterator[GameBatch]:
    """Yields the stored games in schedule order, about `size` at a time. No block is split across batches.

    `within` limits them to a range, which must not split a block either. `games` replaces `store.games`.
    """
    last = store.games.last_id() if games is None else within.stop
    for segment in store.segments():
        if segment.schedule is None:
            continue
        block = segment.schedule.games_per_deal
        step = max(size // block, 1) * block
        stop = min(segment.games.stop, within.stop, last + 1)
        for start in range(max(segment.games.start, within.start), stop, step):
            id_range = range(start, min(start + step, stop))
            texts = (games or store.games).columns_as_text(_COLUMNS, id_range)
            if not texts:
                continue
            # Integers are faster to parse than floats.
            dtypes = (np.float64 if name == "wins" else np.int64 for name in _COLUMNS)
            table = np.array([np.fromstring(*column, sep=",") for column in zip(texts, dtypes, strict=True)])
            table = table[:, np.lexsort((table[1], table[0]))]
            game, _, bot, *rest = table.reshape(len(_COLUMNS), -1, segment.schedule.seats)
            ids = game[:, 0].astype(np.int64)
            deal = segment.first_deal + (ids - segment.first_game) // block
            complete = np.bincount(deal - deal[0])[deal - deal[0]] == block
            counts = complete | (segment.finished_at is not None and not segment.cut_short)
            yield GameBatch(ids, deal, counts, bot.astype(np.int64), *rest)


def rating_indices(store: Store, amendments: int | None = None) -> NDArray[np.int64]:
    """Returns the `numbers` for `GameBatch.add_to`: each bot's own id, or -1 if it is disqualified."""
    disqualified = store.disqualified(amendments)
    return np.array([-1 if bot.id in disqualified else bot.id for bot in store.bots()], dtype=np.int64)


def anchor_of(store: Store) -> int | None:
    """Returns the id of the bot whose rating is fixed at 1500, or None if the league names none."""
    anchor = store.competition.settings.get("anchor")
    return next((bot.id for bot in store.bots() if bot.name == anchor), None)


def read_ranking(
    store: Store,
    *,
    before_game: int = EVERY_GAME.stop,
    amendments: int | None = None,
    latest_results: bool = False,
    on_batch: Callable[[GameBatch], None] = lambda batch: None,
) -> Ranking:
    """Returns the ranking from the stored games and cuts, and passes each batch of games to `on_batch`.

    The ranking uses only the games before `before_game`, and only the first `amendments` amendments.
    With `latest_results`, a game that a later amendment played again still counts with its new result.
    """
    bots, numbers = store.bots(), rating_indices(store, amendments)
    games = None if amendments is None or latest_results else store.replays.counted_after(amendments)
    house = {bot.id for bot in bots if bot.house}
    ranking = Ranking(len(bots), anchor_of(store), house, store.disqualified(amendments))
    for segment in store.segments():
        if segment.first_game >= before_game or segment.schedule is None:
            break
        if segment.cut:
            ranking.begin_stage(segment.cut.stage, segment.cut.advanced, segment.schedule.bots)
        ids = range(segment.first_game, min(segment.games.stop, before_game))
        for batch in game_batches(store, within=ids, games=games):
            batch.add_to(ranking.pairings, numbers)
            on_batch(batch)
    return ranking


def compute_standings(store: Store) -> Standings:
    """Returns the current standings. The competition may still be running."""
    with store.reading():
        bots, segments = store.bots(), store.segments()
        sums = np.zeros((5, len(bots)))

        def add_to_sums(batch: GameBatch) -> None:
            columns = (np.ones_like(batch.wins), batch.wins, batch.score, batch.decisions, batch.think_micros)
            sums[:] += [np.bincount(batch.bot.ravel(), column.ravel(), len(bots)) for column in columns]

        ranking = read_ranking(store, on_batch=add_to_sums)
        faults, disqualified = store.games.fault_counts(), store.disqualified()
        amendments, commitments = store.amendments(), commitments_of(store)
        stages = summarize_stages(store, ranking)
        replays = summarize_replays(
            store,
            lambda game, made: read_ranking(store, before_game=game, amendments=made, latest_results=True),
        )
    rows = [
        _row_without_rating(bot, sums[:, bot.id].tolist(), dict(faults[bot.id]), disqualified.get(bot.id))
        for bot in bots
    ]
    rows, anchored = _ranked_by_stage(rows, ranking)
    setup = store.competition.setup
    games = round(sums[0].sum()) // setup.seats
    finished = all(segment.finished_at for segment in segments) and not replays.pending
    planned_games = sum(one.games if one.finished else one.planned_games for one in stages)
    return Standings(
        kind=store.competition.kind,
        name=store.competition.name,
        game=setup.game,
        seats=setup.seats,
        games=games,
        planned_games=games if finished else max(planned_games, games + replays.pending),
        decisions=round(sums[3].sum()),
        finished=finished,
        practice=any(segment.seed is not None for segment in segments),
        anchor=store.competition.settings["anchor"] if anchored else None,
        rows=rows,
        commitments=commitments,
        amendments=amendments,
        stages=stages,
        replays=replays,
    )


def earlier_rows(store: Store, before_game: int, amendments: int) -> list[StandingsRow]:
    """Returns the ranks and ratings as they were before this game, with only that many amendments made."""
    rows = [StandingsRow(None, bot.name, house=bot.house) for bot in store.bots()]
    return _ranked_by_stage(rows, read_ranking(store, before_game=before_game, amendments=amendments))[0]


def _row_without_rating(
    bot: StoredBot, sums: list[float], faults: dict[str, int], disqualification: str | None
) -> StandingsRow:
    games, wins, score, decisions, think_micros = sums
    status = BotStatus.FAILED if bot.failure else BotStatus.RATED
    return StandingsRow(
        rank=None,
        bot=bot.name,
        owner=bot.owner,
        hash=bot.hash,
        status=BotStatus.DISQUALIFIED if disqualification else status,
        reason=disqualification or bot.failure,
        games=round(games),
        wins=round(wins, 4),
        mean_score=round(score / games, 4) if games else None,
        faults=faults,
        house=bot.house,
        think_ms=round(think_micros / decisions / 1000, 4) if decisions else None,
    )


def ranked(rows: Sequence[StandingsRow], pairings: Pairings, ratings: Ratings) -> list[StandingsRow]:
    """Returns the rows with their ratings and ranks, best first. `rows` must be in order of bot number."""
    rated_rows = [_with_rating(row, number, rows, pairings, ratings) for number, row in enumerate(rows)]
    keys = {number: (-row.elo,) for number, row in enumerate(rated_rows) if row.elo is not None}
    return _in_order(rated_rows, keys, [ratings] * len(rows))


def _ranked_by_stage(rows: Sequence[StandingsRow], ranking: Ranking) -> tuple[list[StandingsRow], bool]:
    """Returns the rows as `ranked` does, but by stage first, and whether an anchor fixes their scale."""
    estimates = ranking.estimates()
    rated_rows = []
    for number, (row, estimate) in enumerate(zip(rows, estimates, strict=True)):
        row = _with_rating(row, number, rows, estimate.pairings, estimate.ratings)
        stage = None if row.status == BotStatus.FAILED else ranking.last_stage[number]
        rated_rows.append(replace(row, stage=stage, **(vars(estimate.place) if estimate.place else {})))
    fits = [estimate.ratings for estimate in estimates]
    return _in_order(rated_rows, ranking.sort_keys(), fits), any(one.anchor is not None for one in fits)


def _in_order(
    rows: Sequence[StandingsRow], keys: Mapping[int, SortKey], fits: Sequence[Ratings]
) -> list[StandingsRow]:
    """Sorts and ranks rated rows by their keys. `fits` has the ratings that each row's Elo comes from."""
    order = sorted(
        range(len(rows)),
        key=lambda number: (
            list(BotStatus).index(rows[number].status),
            keys.get(number, ()),
            rows[number].bot,
        ),
    )
    contenders = {number for number in keys if rows[number].elo is not None and not rows[number].house}
    table = []
    for number, below in zip(order, [*order[1:], None], strict=False):
        row = rows[number]
        if number in contenders:
            row = replace(row, rank=1 + sum(keys[other] < keys[number] for other in contenders))
        if below is not None and rows[below].elo is not None and fits[below] is fits[number]:
            row = replace(row, apart_from_next=fits[number].told_apart(number, below))
        table.append(row)
    return table


def _with_rating(
    row: StandingsRow, number: int, rows: Sequence[StandingsRow], pairings: Pairings, ratings: Ratings
) -> StandingsRow:
    rating = ratings[number]
    if row.status != BotStatus.RATED:
        return row
    if rating is None:
        return replace(row, status=BotStatus.UNRATED, reason="No counted games link it to the others yet.")
    results = ((other.bot, pairings.head_to_head(number, index)) for index, other in enumerate(rows))
    elo, low, high = (
        None if end is None else round(end, ELO_DECIMALS) for end in (rating.elo, rating.low, rating.high)
    )
    head_to_head = {name: vars(result) for name, result in results if result.meetings}
    return replace(row, elo=elo, elo_low=low, elo_high=high, head_to_head=head_to_head)


def record_published_ratings(store: Store) -> Standings:
    """Returns the standings, and stores their ratings for `verify` to check."""
    with store.writing():
        standings = compute_standings(store)
        ids = {bot.name: bot.id for bot in store.bots()}
        store.set_published_elos({ids[row.bot]: row.elo for row in standings.rows})
    return standings
