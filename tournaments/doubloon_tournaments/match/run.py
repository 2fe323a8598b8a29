"""Plays a match, and stores its games in a new results folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_server.sitting_spec import BotSpec
from doubloon_tournaments.launch.advice import MISSING_MODULE, advice_for
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import Source, code_stamp, content_hash, in_place
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions, play_stage
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.folder import BOT_STORE, claim_folder
from doubloon_tournaments.store.logs import sdk_warnings
from doubloon_tournaments.store.secret import new_secret

if TYPE_CHECKING:
    from doubloon_tournaments.launch.sandbox.protections import Sandbox


def play_match(
    match: Match, out: Path | None, pool: Pool, observer: RunObserver, options: RunOptions
) -> Path:
    """Returns the results folder."""
    with claim_folder(out, match.kind) as folder:
        lineup = _Lineup(match, folder.absolute() / BOT_STORE, observer)
        event = Competition(
            match.kind, f"{match.setup.ruleset.title} {match.kind}", match.setup, match.limits
        )
        with Store.create(folder, event, new_secret(match.seed), match.seed) as store:
            with store.writing():
                store.add_bots(lineup.bots)
                store.schedule_stage(1, match.schedule, lineup.protections)
            observer.notify(FolderOpened(folder))
            [stage] = store.stages()
            # A bot that we do not start is one process throughout, and so it gets one sitting.
            one_sitting = options.one_sitting or any(entry.is_external for entry in match.entries)
            options = replace(options, check=lineup.check_unchanged, one_sitting=one_sitting)
            cut_short = play_stage(store, stage, lineup.specs.__getitem__, pool, observer, options)
            store.finish_stage(stage.id, cut_short=cut_short)
            for bot in lineup.bots:
                for advice in _advice_for(bot, store, frozen=match.sandboxed):
                    observer.warn(f"{bot.name}: {advice}")
    return folder


def _advice_for(bot: StoredBot, store: Store, *, frozen: bool) -> Iterator[str]:
    """What no fault's message has said. Only a bot that dies has a cure put under its fault."""
    yield from sdk_warnings(store.logs.read(bot.id))
    # A bot that was started by hand has no hash, and may run on another Python.
    error = bot.hash and store.games.first_error(bot.id, MISSING_MODULE)
    if error and (cure := advice_for(FaultKind.EXCEPTION, error, frozen=frozen)):
        yield cure


class _Lineup:
    def __init__(self, match: Match, bot_store: Path, observer: RunObserver) -> None:
        self._match, self._bot_store, self._observer = match, bot_store, observer
        self._watched: dict[str, tuple[Source, object]] = {}
        self.bots: list[StoredBot] = []
        self.specs: dict[int, BotSpec] = {}
        self.protections: tuple[str, ...] = ()
        for number, entry in enumerate(match.entries):
            bot_hash, self.specs[number] = self._seat(entry)
            self.bots.append(
                StoredBot(number, entry.name, hash=bot_hash, params=entry.params, source=entry.word)
            )
        self._warn_of_twins()

    def _seat(self, entry: Entry) -> tuple[str | None, BotSpec]:
        match = self._match
        if entry.name in match.admitted:
            return match.admitted[entry.name]
        if entry.is_external:
            return None, BotSpec(entry.name, None, clocked=match.clocks_for_remote and entry.is_remote)
        source = entry.source(match.setup.game)
        if not match.sandboxed:
            self._watched[entry.name] = source, code_stamp(source)
            try:
                return content_hash(source), BotSpec(
                    entry.name, in_place(source, entry.params, self._bot_store)
                )
            except BotRefused as refusal:
                # Nobody asked whether a league would take it: it is just not a bot that can be run.
                raise BadInput(str(refusal)) from None
        from doubloon_tournaments.launch.frozen import freeze, prepare

        sandbox = self._sandbox
        self.protections = sandbox.protections
        bot_hash = freeze(source, self._bot_store, match.limits.size)
        return bot_hash, BotSpec(
            entry.name, prepare(self._bot_store, bot_hash, entry.params, match.limits, sandbox)
        )

    @cached_property
    def _sandbox(self) -> Sandbox:
        from doubloon_tournaments.launch.sandbox.detection import choose_sandbox

        sandbox = choose_sandbox("required")
        if sandbox.warning:
            self._observer.warn(sandbox.warning)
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
                    self._observer.warn(
                        f"{other.name} and {bot.name} are the same code, with the same parameters."
                    )
                    break

    def check_unchanged(self) -> None:
        for name, (source, before) in self._watched.items():
            if code_stamp(source) != before:
                raise BadInput(
                    f"The code of {name} changed while it was playing, so the run was stopped. "
                    "Run it again, or use --sandbox to play a frozen copy."
                )
