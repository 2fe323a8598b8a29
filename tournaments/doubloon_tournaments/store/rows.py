"""The rows of a results database, as immutable values."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from doubloon_common.formatting import format_count
from doubloon_rules.record import Fault
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.schedule import Schedule


@dataclass(frozen=True)
class Competition:
    """What a results folder is for: one match, league, comparison or check. Its table is named `event`."""

    kind: str
    name: str
    setup: Setup
    limits: Limits
    settings: dict[str, Any] = field(default_factory=dict)
    """A league's settings, which must be unchanged when it is resumed."""

    @property
    def stages(self) -> list[Stage]:
        """The stages that the league's file plans after the first."""
        return [Stage.from_json(stage) for stage in self.settings.get("stages") or ()]


@dataclass(frozen=True)
class StoredBot:
    """A bot that was entered in the competition, whether or not it could play."""

    id: int
    name: str
    segment: int = 1
    """The id of the segment in which the bot was entered."""
    hash: str | None = None
    owner: str | None = None
    house: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    source: str = ""
    """The bot's path or sample name, as the user wrote it."""
    failure: str | None = None
    """Why the bot could not be built or started, or None if it can play."""
    startup_seconds: float | None = None
    peak_memory: int = 0
    published_elo: float | None = None
    """The bot's rating when the standings were last published, which `verify` checks."""


@dataclass(frozen=True)
class Cut:
    """How a stage after the first began."""

    stage: Stage
    advanced: list[int]
    """The ids of the bots that went on. Any others in the stage's schedule only fill seats."""
    amendments: int
    """How many amendments had been made. Later ones do not change a cut."""
    added: bool
    """Whether an amendment added the stage after the league had finished."""


@dataclass(frozen=True)
class Look:
    """One check of whether a stage is settled."""

    games: int
    """How many of the stage's games had been played."""
    amendments: int
    """How many amendments had been made."""
    unsettled: list[int]
    """The places, from 1, that were not settled. If there are none, the stage ended here."""


@dataclass(frozen=True)
class Segment:
    """A schedule and the secret of its deals. A league has a segment for each stage and each late entry."""

    id: int
    secret: bytes = field(repr=False)
    commitment: str
    committed_at: str
    committed_early: bool
    """Whether the commitment was made before the bots were entered, so that it binds the organizer."""
    seed: int | None
    schedule: Schedule | None
    """The segment's schedule, or None until the bots have been entered."""
    first_game: int
    first_deal: int
    protections: tuple[str, ...]
    """The sandbox protections that were in force for all of the segment's games."""
    started_at: str | None
    finished_at: str | None
    cut_short: bool
    """Whether the segment was ended on purpose before its schedule was complete."""
    stage: int = 1
    """The number of the league's stage that the segment is part of. Late entries belong to the first."""
    cut: Cut | None = None
    """How the stage began, or None in the first stage."""
    looks: tuple[Look, ...] = ()

    @property
    def games(self) -> range:
        """The ids of the segment's games."""
        return range(self.first_game, self.first_game + (self.schedule.games if self.schedule else 0))

    def seating(self, game: int) -> tuple[int, ...]:
        """Returns the id of the bot in each seat of the game with this id."""
        assert self.schedule is not None
        return self.schedule.seating(game - self.first_game)

    def deal(self, game: int) -> int:
        """Returns the deal number of the game with this id."""
        assert self.schedule is not None
        return self.first_deal + self.schedule.deal(game - self.first_game)


@dataclass(frozen=True)
class Amendment:
    """A published change to a league, such as a disqualification or a late entry."""

    made_at: str
    action: str
    """The name of the flag of `doubloon amend` that made it, such as `disqualify` or `add`."""
    bot: str | None
    """The bot's name, or None if the amendment is not about one bot."""
    reason: str
    details: dict[str, Any] = field(default_factory=dict)
    """The action's other facts, as JSON values. They are published."""

    @property
    def description(self) -> str:
        """A sentence that says what was done, without the reason."""
        if self.action == "extend":
            return f"Stage {self.details.get('stage')} was added after the league had finished."
        if "game_ids" not in self.details:
            return f"{self.bot} was {'disqualified' if self.action == 'disqualify' else 'added'}."
        count = int(self.details["games"])
        games, verb = format_count(count, "game"), "was" if count == 1 else "were"
        if self.action == "reinstate":
            replayed = f", and {games} of its stand-in's {verb} played again" if count else ""
            return f"{self.bot} was reinstated{replayed}."
        if self.action == "replay-faults":
            return f"{games} with a {self.details['kind']} fault {verb} played again."
        return f"{games} that the organizer chose {verb} played again."

    @property
    def standings_before(self) -> list[tuple[int | None, str, float]]:
        """The rank, name and Elo of each rated bot before the amendment, if it played games again."""
        return [
            (None if row["rank"] is None else int(row["rank"]), str(row["bot"]), float(row["elo"]))
            for row in self.details.get("standings_before", ())
        ]


@dataclass(frozen=True)
class StoredSeat:
    """One seat's result in a stored game."""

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
    """A stored game's results, without its cards and moves."""

    id: int
    deal: int
    seats: tuple[StoredSeat, ...]
    worker: str | None
    """The name of the cluster worker that played the game, or None for the runner's machine."""
