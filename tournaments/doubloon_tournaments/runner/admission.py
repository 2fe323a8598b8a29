"""Lets bots into a league. Each is frozen, built and started once, or else listed as failed."""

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
    bot: StoredBot
    report: BotReport
    """Of its one start; or of its build, if it got no further."""

    @property
    def failure_details(self) -> str:
        """All that its author needs to mend a failure. Unlike the bot's `failure`, this is private."""
        return (
            self.report.failure.message if self.report.failure else "".join(e.text for e in self.report.log)
        )


@dataclass(frozen=True)
class Admitter:
    setup: Setup
    limits: Limits
    bot_store: Path
    sandbox: Sandbox

    def spec_of(self, bot: StoredBot) -> BotSpec:
        """Builds a frozen bot, unless that has been done, and returns how a sitting starts it."""
        assert bot.hash is not None
        return BotSpec(bot.name, prepare(self.bot_store, bot.hash, bot.params, self.limits, self.sandbox))

    def admit(
        self, entries: Sequence[Entry], pool: Pool, first_id: int = 0, stage: int = 1
    ) -> list[Admission]:
        admissions: dict[int, Admission] = {}
        bots: dict[int, StoredBot] = {}
        specs: dict[int, BotSpec] = {}
        for number, entry in enumerate(entries, first_id):
            bot = StoredBot(
                number, entry.name, stage, None, entry.owner, entry.house, entry.params, entry.word
            )
            try:
                bot = replace(bot, hash=freeze(self._source(entry), self.bot_store, self.limits.size))
                bots[number], specs[number] = bot, self.spec_of(bot)
            except BotRefused as refusal:
                admissions[number] = _refused(bot, refusal)
        for number, report in start_once(specs, self.setup, self.limits.clocks, pool).items():
            failure = (
                f"It did not start. {report.failure.message.splitlines()[0]}" if report.failure else None
            )
            admissions[number] = Admission(replace(bots[number], failure=failure), report)
        return [admissions[number] for number in sorted(admissions)]

    def _source(self, entry: Entry) -> Source:
        try:
            return entry.source(self.setup.game)
        except BadInput as error:
            raise BotRefused("It is not there, or is a link to nothing.", str(error)) from None


def _refused(bot: StoredBot, refusal: BotRefused) -> Admission:
    log = [LogEntry(None, None, f"{refusal}\n{refusal.log}".rstrip() + "\n")]
    return Admission(replace(bot, failure=str(refusal)), BotReport(log, None, 0, None))


def store_admissions(store: Store, admissions: Sequence[Admission]) -> None:
    """Call in a transaction."""
    store.add_bots(admission.bot for admission in admissions)
    for admission in admissions:
        store.add_bot_report(admission.bot.id, admission.report)
