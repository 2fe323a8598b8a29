"""A match's settings, read from the command line and checked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from doubloon_common.addresses import read_address
from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry, fill_seats, read_entries
from doubloon_tournaments.schedule import Schedule, match_schedule

if TYPE_CHECKING:
    pass

DEFAULT_GAMES = 100
MOST_GAMES = 100_000_000
MOST_GAMES_WITH_EXTERNAL_SEAT = 10_000


@dataclass(frozen=True)
class Match:
    setup: Setup
    limits: Limits
    entries: Sequence[Entry]
    """The schedule's bots, by number."""
    schedule: Schedule
    kind: str = "match"
    seed: int | None = None
    sandboxed: bool = False
    """The bots are frozen, built and walled in as a league's are. Else they run in place."""
    clocks_for_remote: bool = False
    admitted: Mapping[str, tuple[str | None, BotSpec]] = field(default_factory=dict)
    """By name, the hash and the guest of each bot that is already frozen and built."""

    @property
    def has_human(self) -> bool:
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
    """From `[NAME=]BOT` words. The last fills any seats that are left."""
    words = fill_seats(bots, conditions.game, conditions.seats if seats is None else seats)
    setup = conditions.at(len(words))
    entries = read_entries(words, setup.game, params)
    return Match(
        setup,
        conditions.limits,
        entries,
        _schedule(entries, games),
        seed=seed,
        sandboxed=sandboxed,
        clocks_for_remote=clocks_for_remote,
    )


def _schedule(entries: Sequence[Entry], games: int | None) -> Schedule:
    """A bot that is started by hand would remember a deal, so with one of those every deal is fresh."""
    humans, is_external = (
        sum(entry.is_human for entry in entries),
        any(entry.is_external for entry in entries),
    )
    if humans > 1:
        raise BadInput(
            "Only one seat can be human, since all would see the same screen. "
            "With --seats the last BOT fills the rest, so name `human` first."
        )
    if games is None:
        games = 1 if humans else DEFAULT_GAMES
    most = MOST_GAMES_WITH_EXTERNAL_SEAT if is_external else MOST_GAMES
    if not 1 <= games <= most:
        raise BadInput(f"--games must be from 1 to {most:,}, not {games:,}.")
    return match_schedule(len(entries), games, duplicate=not is_external)


def check_listen(listen: str | None, entries: Sequence[Entry]) -> None:
    if listen is not None:
        read_address(listen)
        if not any(entry.is_remote for entry in entries):
            raise BadInput("--listen is for a remote seat. Name one of the bots `remote`, or leave it out.")
