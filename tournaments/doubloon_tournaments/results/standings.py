"""Computes the standings of a match or league from the stored results, without replaying any game."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings import Pairings, Ratings, fit
from doubloon_tournaments.store import Amendment, Segment, Store, StoredBot

_BATCH_SIZE = 4200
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


@dataclass(frozen=True)
class Commitment:
    """The published commitment to one segment's deals."""

    hash: str
    made_at: str
    before_entries: bool
    seed: int | None
    """The seed, if one was used. Anyone can guess a seed, so such results count as practice."""
    secret: str | None
    """The secret in hexadecimal, or None until the segment has finished."""
    protections: tuple[str, ...]

    @classmethod
    def of(cls, segment: Segment) -> Commitment:
        """Returns a segment's commitment, which reveals the secret only if the segment has finished."""
        secret = segment.secret.hex() if segment.finished_at else None
        return cls(
            segment.commitment,
            segment.committed_at,
            segment.committed_early,
            segment.seed,
            secret,
            segment.protections,
        )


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

    def as_json(self) -> dict[str, Any]:
        """Returns the dict that `doubloon standings --json` prints."""
        fields = {key: value for key, value in vars(self).items() if key != "rows"}
        return fields | {
            "standings": [vars(row) for row in self.rows],
            "commitments": [asdict(commitment) for commitment in self.commitments],
            "amendments": [asdict(amendment) for amendment in self.amendments],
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


def game_batches(store: Store, size: int = _BATCH_SIZE) -> Iterator[GameBatch]:
    """Yields all stored games in schedule order, about `size` at a time. No block is split across batches."""
    last = store.games.last_id()
    for segment in store.segments():
        if segment.schedule is None:
            continue
        block = segment.schedule.block_size if segment.schedule.duplicate else 1
        step = max(size // block, 1) * block
        for start in range(segment.games.start, min(segment.games.stop, last + 1), step):
            id_range = range(start, min(start + step, segment.games.stop))
            texts = store.games.columns_as_text(_COLUMNS, id_range)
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


def rating_indices(store: Store) -> NDArray[np.int64]:
    """Returns the `numbers` for `GameBatch.add_to`: each bot's own id, or -1 if it is disqualified."""
    disqualified = store.disqualified()
    return np.array([-1 if bot.id in disqualified else bot.id for bot in store.bots()], dtype=np.int64)


def anchor_of(store: Store) -> int | None:
    """Returns the id of the bot whose rating is fixed at 1500, or None if the league names none."""
    anchor = store.competition.settings.get("anchor")
    return next((bot.id for bot in store.bots() if bot.name == anchor), None)


def compute_standings(store: Store) -> Standings:
    """Returns the current standings. The competition may still be running."""
    with store.reading():
        bots, segments, numbers = store.bots(), store.segments(), rating_indices(store)
        pairings = Pairings(len(bots))
        sums = np.zeros((5, len(bots)))
        for batch in game_batches(store):
            batch.add_to(pairings, numbers)
            columns = (np.ones_like(batch.wins), batch.wins, batch.score, batch.decisions, batch.think_micros)
            sums += [np.bincount(batch.bot.ravel(), column.ravel(), len(bots)) for column in columns]
        faults, disqualified = store.games.fault_counts(), store.disqualified()
        amendments = store.amendments()
        ratings = fit(pairings, anchor=anchor_of(store))
    rows = [
        _row_without_rating(bot, sums[:, bot.id].tolist(), dict(faults[bot.id]), disqualified.get(bot.id))
        for bot in bots
    ]
    setup = store.competition.setup
    games = round(sums[0].sum()) // setup.seats
    finished = all(segment.finished_at for segment in segments)
    return Standings(
        kind=store.competition.kind,
        name=store.competition.name,
        game=setup.game,
        seats=setup.seats,
        games=games,
        planned_games=games if finished else sum(len(segment.games) for segment in segments),
        decisions=round(sums[3].sum()),
        finished=finished,
        practice=any(segment.seed is not None for segment in segments),
        anchor=None if ratings.anchor is None else bots[ratings.anchor].name,
        rows=ranked(rows, pairings, ratings),
        commitments=[Commitment.of(segment) for segment in segments],
        amendments=amendments,
    )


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

    def sort_key(number: int) -> tuple[int, float, str]:
        row = rated_rows[number]
        return list(BotStatus).index(row.status), -(row.elo or 0), row.bot

    order = sorted(range(len(rows)), key=sort_key)
    elos = [row.elo for row in rated_rows if row.elo is not None and not row.house]
    table = []
    for number, below in zip(order, [*order[1:], None], strict=False):
        row = rated_rows[number]
        if row.elo is not None and not row.house:
            row = replace(row, rank=1 + sum(elo > row.elo for elo in elos))
        if below is not None and rated_rows[below].elo is not None:
            row = replace(row, apart_from_next=ratings.told_apart(number, below))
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
    # The ratings are rounded so that equal bots share a rank.
    elo, low, high = (None if end is None else round(end, 3) for end in (rating.elo, rating.low, rating.high))
    head_to_head = {name: vars(result) for name, result in results if result.meetings}
    return replace(row, elo=elo, elo_low=low, elo_high=high, head_to_head=head_to_head)


def record_published_ratings(store: Store) -> Standings:
    """Returns the standings, and stores their ratings for `verify` to check."""
    with store.writing():
        standings = compute_standings(store)
        ids = {bot.name: bot.id for bot in store.bots()}
        store.set_published_elos({ids[row.bot]: row.elo for row in standings.rows})
    return standings
