"""The table of a match or league, computed from the stored results. No game is replayed for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon_tournaments.ratings import Pairings, Ratings, fit
from doubloon_tournaments.store import Amendment, Stage, Store, StoredBot

_GAMES_AT_A_TIME = 4200
_COLUMNS = ("game", "seat", "bot", "place", "contested", "score", "wins", "decisions", "think_micros")


class BotStatus(StrEnum):
    """Whether a bot has a rating, and if not, why. The standings list bots in this order."""

    RATED = "rated"
    UNRATED = "unrated"
    DISQUALIFIED = "disqualified"
    FAILED = "failed"


@dataclass(frozen=True)
class StandingsRow:
    """One bot's line. An end of the interval that is None is open."""

    rank: int | None
    bot: str
    owner: str | None = None
    hash: str | None = None
    status: BotStatus = BotStatus.RATED
    reason: str | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    games: int = 0
    wins: float = 0.0
    mean_score: float | None = None
    faults: dict[str, int] = field(default_factory=dict)
    house: bool = False
    think_ms: float | None = None
    """The mean for a decision."""
    apart_from_next: bool | None = None
    """Whether it can be told apart from the bot below; None if that has no rating."""
    head_to_head: dict[str, dict[str, float]] = field(default_factory=dict)
    """By opponent: `points`, with 1 for the better place and a half for the same, and `meetings`."""


@dataclass(frozen=True)
class Commitment:
    """What binds the deals of one stage."""

    hash: str
    made_at: str
    before_entries: bool
    seed: int | None
    """Anyone can guess a seed, so seeded results are practice."""
    secret: str | None
    """Revealed after the stage's last game."""
    protections: tuple[str, ...]

    @classmethod
    def of(cls, stage: Stage) -> Commitment:
        secret = stage.secret.hex() if stage.finished_at else None
        return cls(
            stage.commitment, stage.committed_at, stage.committed_early, stage.seed, secret, stage.protections
        )


@dataclass(frozen=True)
class Standings:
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
        fields = {key: value for key, value in vars(self).items() if key != "rows"}
        return fields | {
            "standings": [vars(row) for row in self.rows],
            "commitments": [asdict(commitment) for commitment in self.commitments],
            "amendments": [asdict(amendment) for amendment in self.amendments],
        }


@dataclass(frozen=True)
class GameBatch:
    """Some thousands of games as arrays, with a row for each game and a column for each seat."""

    game: NDArray[np.int64]
    deal: NDArray[np.int64]
    counts: NDArray[np.bool_]
    """For each game, whether it counts for the ratings: while a stage runs, only whole blocks do."""
    bot: NDArray[np.int64]
    place: NDArray[np.float64]
    contested: NDArray[np.float64]
    score: NDArray[np.float64]
    wins: NDArray[np.float64]
    decisions: NDArray[np.float64]
    think_micros: NDArray[np.float64]

    def add_to(self, pairings: Pairings, numbers: NDArray[np.int64], first_block: int = 0) -> None:
        """`numbers` has each bot's number in `pairings`, or -1 for one that is disqualified."""
        kept = self.counts
        blocks = self.deal[kept] - 1 + first_block
        pairings.add_games(blocks, numbers[self.bot[kept]], self.place[kept], self.contested[kept])


def game_batches(store: Store, size: int = _GAMES_AT_A_TIME) -> Iterator[GameBatch]:
    """All stored games in schedule order, about `size` at a time. No block is split between two."""
    last = store.games.last_id()
    for stage in store.stages():
        if stage.schedule is None:
            continue
        block = stage.schedule.block_size if stage.schedule.duplicate else 1
        step = max(size // block, 1) * block
        for start in range(stage.games.start, min(stage.games.stop, last + 1), step):
            among = range(start, min(start + step, stage.games.stop))
            texts = store.games.columns_as_text(_COLUMNS, among)
            if not texts:
                continue
            # Whole numbers are quicker to read as such.
            kinds = (np.float64 if name == "wins" else np.int64 for name in _COLUMNS)
            table = np.array([np.fromstring(*column, sep=",") for column in zip(texts, kinds, strict=True)])
            table = table[:, np.lexsort((table[1], table[0]))]
            game, _, bot, *rest = table.reshape(len(_COLUMNS), -1, stage.schedule.seats)
            ids = game[:, 0].astype(np.int64)
            deal = stage.first_deal + (ids - stage.first_game) // block
            whole = np.bincount(deal - deal[0])[deal - deal[0]] == block
            counts = whole | (stage.finished_at is not None and not stage.cut_short)
            yield GameBatch(ids, deal, counts, bot.astype(np.int64), *rest)


def rated_numbers(store: Store) -> NDArray[np.int64]:
    disqualified = store.disqualified()
    return np.array([-1 if bot.id in disqualified else bot.id for bot in store.bots()], dtype=np.int64)


def anchor_of(store: Store) -> int | None:
    return next(
        (bot.id for bot in store.bots() if bot.name == store.competition.settings.get("anchor")), None
    )


def compute_standings(store: Store) -> Standings:
    with store.reading():
        bots, stages, numbers = store.bots(), store.stages(), rated_numbers(store)
        pairings = Pairings(len(bots))
        sums = np.zeros((5, len(bots)))
        for batch in game_batches(store):
            batch.add_to(pairings, numbers)
            columns = (np.ones_like(batch.wins), batch.wins, batch.score, batch.decisions, batch.think_micros)
            sums += [np.bincount(batch.bot.ravel(), column.ravel(), len(bots)) for column in columns]
        faults, disqualified, amendments = (
            store.games.fault_counts(),
            store.disqualified(),
            store.amendments(),
        )
        ratings = fit(pairings, anchor=anchor_of(store))
    rows = [
        _row(bot, sums[:, bot.id].tolist(), dict(faults[bot.id]), disqualified.get(bot.id)) for bot in bots
    ]
    setup = store.competition.setup
    games = round(sums[0].sum()) // setup.seats
    finished = all(stage.finished_at for stage in stages)
    return Standings(
        kind=store.competition.kind,
        name=store.competition.name,
        game=setup.game,
        seats=setup.seats,
        games=games,
        planned_games=games if finished else sum(len(stage.games) for stage in stages),
        decisions=round(sums[3].sum()),
        finished=finished,
        practice=any(stage.seed is not None for stage in stages),
        anchor=None if ratings.anchor is None else bots[ratings.anchor].name,
        rows=ranked(rows, pairings, ratings),
        commitments=[Commitment.of(stage) for stage in stages],
        amendments=amendments,
    )


def _row(
    bot: StoredBot, sums: list[float], faults: dict[str, int], disqualification: str | None
) -> StandingsRow:
    games, wins, score, decisions, think_micros = sums
    return StandingsRow(
        rank=None,
        bot=bot.name,
        owner=bot.owner,
        hash=bot.hash,
        status=BotStatus.DISQUALIFIED
        if disqualification
        else BotStatus.FAILED
        if bot.failure
        else BotStatus.RATED,
        reason=disqualification or bot.failure,
        games=round(games),
        wins=round(wins, 4),
        mean_score=round(score / games, 4) if games else None,
        faults=faults,
        house=bot.house,
        think_ms=round(think_micros / decisions / 1000, 4) if decisions else None,
    )


def ranked(rows: Sequence[StandingsRow], pairings: Pairings, ratings: Ratings) -> list[StandingsRow]:
    """Gives rows, which are in the order of the bots' numbers, their ratings and ranks, and sorts them."""
    filled = [_with_rating(row, number, rows, pairings, ratings) for number, row in enumerate(rows)]

    def standing(number: int) -> tuple[int, float, str]:
        row = filled[number]
        return list(BotStatus).index(row.status), -(row.elo or 0), row.bot

    order = sorted(range(len(rows)), key=standing)
    elos = [row.elo for row in filled if row.elo is not None and not row.house]
    table = []
    for number, below in zip(order, [*order[1:], None], strict=False):
        row = filled[number]
        if row.elo is not None and not row.house:
            row = replace(row, rank=1 + sum(elo > row.elo for elo in elos))
        if below is not None and filled[below].elo is not None:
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
    # Rounded, so that equal bots share a rank.
    elo, low, high = (None if end is None else round(end, 3) for end in (rating.elo, rating.low, rating.high))
    head_to_head = {name: vars(result) for name, result in results if result.meetings}
    return replace(row, elo=elo, elo_low=low, elo_high=high, head_to_head=head_to_head)


def publish(store: Store) -> Standings:
    """The standings, with their ratings put on record for `verify`."""
    with store.writing():
        standings = compute_standings(store)
        ids = {bot.name: bot.id for bot in store.bots()}
        store.publish({ids[row.bot]: row.elo for row in standings.rows})
    return standings
