"""Games among a few named bots, with no league file: what `match` and its kin play."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_rules.errors import BadInput
from doubloon_rules.games import Setup
from doubloon_server.addresses import read_address
from doubloon_server.plan import Guest
from doubloon_tournaments.conditions import Conditions
from doubloon_tournaments.entries import Entry, fill_seats, read_entries
from doubloon_tournaments.launch.cures import MISSING_MODULE, cure_for
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import Source, content_hash, fingerprint, in_place
from doubloon_tournaments.limits import Limits
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.run import Manner, play_stage
from doubloon_tournaments.schedule import Schedule, match_schedule
from doubloon_tournaments.store import Bot, Event, Store
from doubloon_tournaments.store.folder import SHELF, claimed
from doubloon_tournaments.store.logs import sdk_warnings
from doubloon_tournaments.store.secret import draw_secret

if TYPE_CHECKING:
    from doubloon_tournaments.launch.sandbox import Sandbox

DEFAULT_GAMES = 100
MOST_GAMES = 100_000_000
MOST_GAMES_BY_HAND = 10_000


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
    admitted: Mapping[str, tuple[str | None, Guest]] = field(default_factory=dict)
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
    humans, by_hand = sum(entry.is_human for entry in entries), any(entry.by_hand for entry in entries)
    if humans > 1:
        raise BadInput(
            "Only one seat can be human, since all would see the same screen. "
            "With --seats the last BOT fills the rest, so name `human` first."
        )
    if games is None:
        games = 1 if humans else DEFAULT_GAMES
    most = MOST_GAMES_BY_HAND if by_hand else MOST_GAMES
    if not 1 <= games <= most:
        raise BadInput(f"--games must be from 1 to {most:,}, not {games:,}.")
    return match_schedule(len(entries), games, duplicate=not by_hand)


def check_listen(listen: str | None, entries: Sequence[Entry]) -> None:
    if listen is not None:
        read_address(listen)
        if not any(entry.is_remote for entry in entries):
            raise BadInput("--listen is for a remote seat. Name one of the bots `remote`, or leave it out.")


def play_match(match: Match, out: Path | None, pool: Pool, onlooker: Onlooker, manner: Manner) -> Path:
    """Returns the results folder."""
    with claimed(out, match.kind) as folder:
        lineup = _Lineup(match, folder.absolute() / SHELF, onlooker)
        event = Event(match.kind, f"{match.setup.ruleset.title} {match.kind}", match.setup, match.limits)
        with Store.create(folder, event, draw_secret(match.seed), match.seed) as store:
            with store.writing():
                store.add_bots(lineup.bots)
                store.schedule_stage(1, match.schedule, lineup.protections)
            onlooker.opened(folder)
            [stage] = store.stages()
            manner = replace(manner, check=lineup.check_unchanged)
            cut_short = play_stage(store, stage, lineup.guests, pool, onlooker, manner)
            store.finish_stage(stage.id, cut_short=cut_short)
            for bot in lineup.bots:
                for advice in _advice_for(bot, store, frozen=match.sandboxed):
                    onlooker.warned(f"{bot.name}: {advice}")
    return folder


def _advice_for(bot: Bot, store: Store, *, frozen: bool) -> Iterator[str]:
    """What no fault's message has said. Only a bot that dies has a cure put under its fault."""
    yield from sdk_warnings(store.logs.read(bot.id))
    # A bot that was started by hand has no hash, and may run on another Python.
    error = bot.hash and store.games.first_error(bot.id, MISSING_MODULE)
    if error and (cure := cure_for("exception", error, frozen=frozen)):
        yield cure


class _Lineup:
    def __init__(self, match: Match, shelf: Path, onlooker: Onlooker) -> None:
        self._match, self._shelf, self._onlooker = match, shelf, onlooker
        self._watched: dict[str, tuple[Source, object]] = {}
        self.bots: list[Bot] = []
        self.guests: dict[int, Guest] = {}
        self.protections: tuple[str, ...] = ()
        for number, entry in enumerate(match.entries):
            bot_hash, self.guests[number] = self._seat(entry)
            self.bots.append(Bot(number, entry.name, hash=bot_hash, params=entry.params, source=entry.word))
        self._warn_of_twins()

    def _seat(self, entry: Entry) -> tuple[str | None, Guest]:
        match = self._match
        if entry.name in match.admitted:
            return match.admitted[entry.name]
        if entry.by_hand:
            return None, Guest(None, clocked=match.clocks_for_remote and entry.is_remote)
        source = entry.source(match.setup.game)
        if not match.sandboxed:
            self._watched[entry.name] = source, fingerprint(source)
            try:
                return content_hash(source), Guest(in_place(source, entry.params, self._shelf))
            except BotRefused as refusal:
                # Nobody asked whether a league would take it: it is just not a bot that can be run.
                raise BadInput(str(refusal)) from None
        from doubloon_tournaments.launch.frozen import freeze, prepare

        sandbox = self._sandbox
        self.protections = sandbox.protections
        bot_hash = freeze(source, self._shelf, match.limits.size)
        return bot_hash, Guest(prepare(self._shelf, bot_hash, entry.params, match.limits, sandbox))

    @cached_property
    def _sandbox(self) -> Sandbox:
        from doubloon_tournaments.launch.sandbox import choose_sandbox

        sandbox = choose_sandbox("required")
        if sandbox.warning:
            self._onlooker.warned(sandbox.warning)
        return sandbox

    def _warn_of_twins(self) -> None:
        """One file named twice is meant. Two files with the same code are often an edit not saved."""
        for number, bot in enumerate(self.bots):
            for other in self.bots[:number]:
                sides = self._match.kind == "compare" and number == 1
                if (
                    bot.hash
                    and (bot.hash, bot.params) == (other.hash, other.params)
                    and (sides or bot.source != other.source)
                ):
                    self._onlooker.warned(
                        f"{other.name} and {bot.name} are the same code, with the same parameters."
                    )
                    break

    def check_unchanged(self) -> None:
        for name, (source, before) in self._watched.items():
            if fingerprint(source) != before:
                raise BadInput(
                    f"The code of {name} changed while it was playing, so the run was stopped. "
                    "Run it again, or use --sandbox to play a frozen copy."
                )
