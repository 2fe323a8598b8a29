"""What the store holds, as values."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from doubloon_rules.record import Fault
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.schedule import Schedule


@dataclass(frozen=True)
class Competition:
    kind: str
    name: str
    setup: Setup
    limits: Limits
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class StoredBot:
    id: int
    name: str
    stage: int = 1
    hash: str | None = None
    owner: str | None = None
    house: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    source: str = ""
    failure: str | None = None
    startup_seconds: float | None = None
    peak_memory: int = 0
    published_elo: float | None = None


@dataclass(frozen=True)
class Stage:
    """A schedule with a secret of its own: the first, and one for each late entry."""

    id: int
    secret: bytes = field(repr=False)
    commitment: str
    committed_at: str
    committed_early: bool
    """The commitment was made before the bots were in, so it binds the organizer."""
    seed: int | None
    schedule: Schedule | None
    """None until the bots are in."""
    first_game: int
    first_deal: int
    protections: tuple[str, ...]
    started_at: str | None
    finished_at: str | None
    cut_short: bool

    @property
    def games(self) -> range:
        """The ids of its games."""
        return range(self.first_game, self.first_game + (self.schedule.games if self.schedule else 0))

    def seating(self, game: int) -> tuple[int, ...]:
        assert self.schedule is not None
        return self.schedule.seating(game - self.first_game)

    def deal(self, game: int) -> int:
        assert self.schedule is not None
        return self.first_deal + self.schedule.deal(game - self.first_game)


@dataclass(frozen=True)
class Amendment:
    made_at: str
    action: str
    """`disqualify` or `add`."""
    bot: str
    reason: str


@dataclass(frozen=True)
class StoredSeat:
    bot: str
    hash: str | None
    score: int
    place: int
    fault: Fault | None
    contested: bool
    decisions: int
    think_seconds: float
    slowest_seconds: float


@dataclass(frozen=True)
class StoredGame:
    id: int
    deal: int
    seats: tuple[StoredSeat, ...]
    worker: str | None
    """The cluster worker that played it."""
