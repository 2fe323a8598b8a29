"""Lets bots into a league. Each is frozen, built and started once, or else listed as failed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from doubloon_rules.errors import BadInput
from doubloon_rules.games import Setup
from doubloon_server.launcher import Launcher
from doubloon_server.log import LogEntry
from doubloon_server.plan import ChairReport
from doubloon_tournaments.entries import Entry
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze, prepare
from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.limits import Limits
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.runner.probe import start_once
from doubloon_tournaments.store import Bot, Store


@dataclass(frozen=True)
class Applicant:
    bot: Bot
    report: ChairReport
    """Of its one start; or of its build, if it got no further."""

    @property
    def trouble(self) -> str:
        """All that its author needs to mend a failure. Unlike the bot's `failure`, this is private."""
        return (
            self.report.absence.message if self.report.absence else "".join(e.text for e in self.report.log)
        )


@dataclass(frozen=True)
class Gate:
    setup: Setup
    limits: Limits
    shelf: Path
    sandbox: Sandbox

    def launcher(self, bot: Bot) -> Launcher:
        assert bot.hash is not None
        return prepare(self.shelf, bot.hash, bot.params, self.limits, self.sandbox)

    def admit(
        self, entries: Sequence[Entry], pool: Pool, first_id: int = 0, stage: int = 1
    ) -> list[Applicant]:
        applicants: dict[int, Applicant] = {}
        bots: dict[int, Bot] = {}
        launchers: dict[int, Launcher] = {}
        for number, entry in enumerate(entries, first_id):
            bot = Bot(number, entry.name, stage, None, entry.owner, entry.house, entry.params, entry.word)
            try:
                bot = replace(bot, hash=freeze(self._source(entry), self.shelf, self.limits.size))
                bots[number], launchers[number] = bot, self.launcher(bot)
            except BotRefused as refusal:
                applicants[number] = _refused(bot, refusal)
        for number, report in start_once(launchers, self.setup, self.limits.clocks, pool).items():
            failure = (
                f"It did not start. {report.absence.message.splitlines()[0]}" if report.absence else None
            )
            applicants[number] = Applicant(replace(bots[number], failure=failure), report)
        return [applicants[number] for number in sorted(applicants)]

    def _source(self, entry: Entry) -> Source:
        try:
            return entry.source(self.setup.game)
        except BadInput as error:
            raise BotRefused("It is not there, or is a link to nothing.", str(error)) from None


def _refused(bot: Bot, refusal: BotRefused) -> Applicant:
    log = [LogEntry(None, None, f"{refusal}\n{refusal.log}".rstrip() + "\n")]
    return Applicant(replace(bot, failure=str(refusal)), ChairReport(log, None, 0, None))


def enrol(store: Store, applicants: Sequence[Applicant]) -> None:
    """Call in a transaction."""
    store.add_bots(applicant.bot for applicant in applicants)
    for applicant in applicants:
        store.add_chair_report(applicant.bot.id, applicant.report)
