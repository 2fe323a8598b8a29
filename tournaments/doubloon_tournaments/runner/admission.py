"""Admits bots to a league. Each is frozen, built and started once, or else listed as failed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.log import LogEntry
from doubloon_server.sitting_spec import BotReport, BotSpec
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze, prepare
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.startup_check import start_once
from doubloon_tournaments.store import Store, StoredBot


@dataclass(frozen=True)
class Admission:
    """The outcome of admitting one bot. `bot.failure` is set if the bot cannot play."""

    bot: StoredBot
    report: BotReport
    """The report of the bot's test start, or of its build if that failed."""

    @property
    def failure_details(self) -> str:
        """What the author needs in order to fix a failure. Unlike `bot.failure`, this text is private."""
        failure = self.report.failure
        return failure.message if failure else "".join(entry.text for entry in self.report.log)


@dataclass(frozen=True)
class Admitter:
    """Freezes, builds and test-starts bots under one competition's rules, limits and sandbox."""

    setup: Setup
    limits: Limits
    bot_store: Path
    sandbox: Sandbox

    def spec_of(self, bot: StoredBot) -> BotSpec:
        """Builds a frozen bot, unless that has been done, and returns how a sitting starts it."""
        assert bot.hash is not None
        return BotSpec(bot.name, prepare(self.bot_store, bot.hash, bot.params, self.limits, self.sandbox))

    def admit(
        self, entries: Sequence[Entry], pool: Pool, first_id: int = 0, segment: int = 1
    ) -> list[Admission]:
        """Returns an Admission for each entry, in order. The bots get ids from `first_id` upwards."""
        admissions: dict[int, Admission] = {}
        bots: dict[int, StoredBot] = {}
        specs: dict[int, BotSpec] = {}
        for bot_id, entry in enumerate(entries, first_id):
            bot = StoredBot(
                bot_id, entry.name, segment, None, entry.owner, entry.house, entry.params, entry.source_text
            )
            try:
                bot = replace(bot, hash=freeze(self._source(entry), self.bot_store, self.limits.size))
                bots[bot_id], specs[bot_id] = bot, self.spec_of(bot)
            except BotRefused as refusal:
                admissions[bot_id] = _failed_admission(bot, refusal)
        for bot_id, report in start_once(specs, self.setup, self.limits.clocks, pool).items():
            fault = report.failure
            failure = f"It did not start. {fault.message.splitlines()[0]}" if fault else None
            admissions[bot_id] = Admission(replace(bots[bot_id], failure=failure), report)
        return [admissions[bot_id] for bot_id in sorted(admissions)]

    def _source(self, entry: Entry) -> Source:
        try:
            return entry.source(self.setup.game)
        except BadInput as error:
            raise BotRefused("Its file or folder is missing, or is a broken link.", str(error)) from None


def _failed_admission(bot: StoredBot, refusal: BotRefused) -> Admission:
    log = [LogEntry(None, None, f"{refusal}\n{refusal.log}".rstrip() + "\n")]
    return Admission(replace(bot, failure=str(refusal)), BotReport(log, None, 0, None))


def store_admissions(store: Store, admissions: Sequence[Admission]) -> None:
    """Stores the bots, with their logs and start-up times. Call this in a transaction."""
    store.add_bots(admission.bot for admission in admissions)
    for admission in admissions:
        store.add_bot_report(admission.bot.id, admission.report)
