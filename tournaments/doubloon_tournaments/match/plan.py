"""Reads and checks a match's settings from the command line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from doubloon_common.addresses import read_address
from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry, fill_seats, read_entries
from doubloon_tournaments.schedule import Schedule, match_schedule

DEFAULT_GAMES = 100
MAX_MATCH_GAMES = 100_000_000
MAX_GAMES_WITH_EXTERNAL_SEAT = 10_000


@dataclass(frozen=True)
class Match:
    """Everything that is needed to play a match."""

    setup: Setup
    limits: Limits
    entries: Sequence[Entry]
    """The bots, in the order in which the schedule numbers them."""
    schedule: Schedule
    kind: str = "match"
    """The command that the match is played for: `match`, `compare`, `check` or `tune`."""
    seed: int | None = None
    sandboxed: bool = False
    """Whether the bots are frozen, built and sandboxed as in a league. If not, they run in place."""
    clocks_for_remote: bool = False
    """Whether the time limits also apply to remote bots."""
    admitted: Mapping[str, tuple[str | None, BotSpec]] = field(default_factory=dict)
    """The hash and spec of each bot that is already frozen and built, by name."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The values of any other flags that must be unchanged when the match is resumed."""

    @property
    def has_human(self) -> bool:
        """Whether a person plays one of the seats."""
        return any(entry.is_human for entry in self.entries)


def plan_match(
    conditions: Conditions,
    bots: Sequence[str],
    params: Sequence[str],
    *,
    seats: int | None,
    games: int | None,
    seed: int | None,
    sandboxed: bool,
    clocks_for_remote: bool,
) -> Match:
    """Returns the match among `bots`, each given as `[NAME=]BOT`. The last one fills any remaining seats."""
    arguments = fill_seats(bots, conditions.game, conditions.seats if seats is None else seats)
    setup = conditions.setup_for_seats(len(arguments))
    entries = read_entries(arguments, setup.game, params)
    limits, schedule = conditions.limits, _schedule(entries, games)
    return Match(
        setup, limits, entries, schedule, seed=seed, sandboxed=sandboxed, clocks_for_remote=clocks_for_remote
    )


def _schedule(entries: Sequence[Entry], games: int | None) -> Schedule:
    """Returns the schedule. If a seat is external, no deal repeats, since its player would remember it."""
    humans = sum(entry.is_human for entry in entries)
    is_external = any(entry.is_external for entry in entries)
    if humans > 1:
        raise BadInput(
            "Only one seat can be human, since all would see the same screen. "
            "With --seats the last BOT fills the rest, so name `human` first."
        )
    if games is None:
        games = 1 if humans else DEFAULT_GAMES
    max_games = MAX_GAMES_WITH_EXTERNAL_SEAT if is_external else MAX_MATCH_GAMES
    if not 1 <= games <= max_games:
        raise BadInput(f"--games must be from 1 to {max_games:,}, not {games:,}.")
    return match_schedule(len(entries), games, duplicate=not is_external)


def check_listen(listen: str | None, entries: Sequence[Entry]) -> None:
    """Raises BadInput if `--listen` was given an invalid address, or if the match has no remote seat."""
    if listen is not None:
        read_address(listen)
        if not any(entry.is_remote for entry in entries):
            raise BadInput("--listen is for a remote seat. Name one of the bots `remote`, or leave it out.")
