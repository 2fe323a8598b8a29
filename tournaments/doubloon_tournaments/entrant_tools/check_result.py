"""What a check found out about one bot, and what its author can do about it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import show_seconds, show_size
from doubloon_rules.record import Fault
from doubloon_rules.registry import Setup
from doubloon_server.log import LogEntry
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.advice import advice_for
from doubloon_tournaments.store.logs import sdk_warnings

MOST_FINDINGS = 8
NEAR_THE_LIMIT = 0.8

_GENERAL_CURES = {
    FaultKind.ILLEGAL: "Choose among the legal moves that the view lists.",
    FaultKind.EXCEPTION: "Fix the line that the error names.",
    FaultKind.TIMEOUT: "Think less: a view has move_time and time_bank. Load data at start-up, not later.",
    FaultKind.CRASH: "The process must run until the referee ends the stream. Its log may say why it ended.",
    FaultKind.STARTUP: "It did not start every time. Check that it needs nothing from an earlier start.",
    FaultKind.PROTOCOL: "Send one Reply to each Batch, with answers in request order. See referee.proto.",
}
_LINE_OF_CODE = re.compile(r'^  File ".*", line \d+', re.MULTILINE)


class CheckStatus(StrEnum):
    """The verdict on a bot. Only a contest's submissions can be waiting or unchecked."""

    WAITING = "waiting"
    PASSED = "passed"
    FAULTY = "faulty"
    REFUSED = "refused"
    UNCHECKED = "unchecked"


@dataclass
class Finding:
    """Faults that look like one mistake, and the first of them."""

    kind: FaultKind
    message: str
    cure: str
    table: str
    game: int
    move: int
    count: int = 1


@dataclass
class CheckResult:
    """`refusal`, the figures and the findings' kinds can be shown to anyone. The rest is for the author."""

    bot: str
    hash: str | None
    refusal: str | None = None
    """Why a league would list it as failed."""
    failure_details: str = ""
    """The whole of that reason, with its last output or its build's."""
    games: int = 0
    startup_seconds: float | None = None
    slowest_seconds: float | None = None
    peak_memory: int = 0
    warnings: list[str] = field(default_factory=list)
    log: list[LogEntry] = field(default_factory=list)
    """What it printed in the first match in which it faulted, or else in the first of all."""
    results: Path | None = None
    """That match's results folder."""
    faults: dict[FaultKind, int] = field(default_factory=dict)
    """How many there were of each kind."""
    _findings: dict[tuple[str, ...], Finding] = field(default_factory=dict)

    @property
    def status(self) -> CheckStatus:
        return (
            CheckStatus.REFUSED if self.refusal else CheckStatus.FAULTY if self.faults else CheckStatus.PASSED
        )

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings.values())

    def add_fault(self, fault: Fault, setup: Setup, game: int) -> None:
        self.faults[fault.kind] = self.faults.get(fault.kind, 0) + 1
        mistake = (fault.kind, *_LINE_OF_CODE.findall(fault.message)[-1:])
        if mistake in self._findings:
            self._findings[mistake].count += 1
        elif len(self._findings) < MOST_FINDINGS:
            cure = advice_for(fault.kind, fault.message, frozen=True) or _GENERAL_CURES[fault.kind]
            # The message of a bot that died already ends with its cure.
            message = fault.message.removesuffix(cure).rstrip()
            self._findings[mistake] = Finding(
                fault.kind, message, cure, table_in_words(setup), game, fault.move
            )

    def add_warnings(self, limits: Limits) -> None:
        """Of what was no fault here, but may be one on another machine or in a longer run."""
        self.warnings += sdk_warnings(self.log)
        if (self.startup_seconds or 0) > limits.startup_time * NEAR_THE_LIMIT:
            self.warnings.append(
                f"It needs most of the {show_seconds(limits.startup_time)} allowed to start."
            )
        if (self.slowest_seconds or 0) > limits.move_time and FaultKind.TIMEOUT not in self.faults:
            self.warnings.append(
                f"It took over {show_seconds(limits.move_time)} for a move, and drew on its bank. "
                "On a slower machine the bank may run out."
            )
        if self.peak_memory > limits.memory * NEAR_THE_LIMIT and FaultKind.MEMORY not in self.faults:
            self.warnings.append(
                f"It needs most of its {show_size(limits.memory)}, and a league opens more games at once."
            )

    def as_json(self) -> dict[str, Any]:
        slowest, startup = self.slowest_seconds, self.startup_seconds
        return {
            "bot": self.bot,
            "hash": self.hash,
            "status": self.status,
            "reason": self.failure_details or None,
            "games": self.games,
            "startup_ms": None if startup is None else round(startup * 1000, 1),
            "slowest_move_ms": None if slowest is None else round(slowest * 1000, 2),
            "peak_memory_mb": round(self.peak_memory / 1024**2, 1) or None,
            "faults": self.faults,
            "findings": [asdict(finding) for finding in self.findings],
            "warnings": self.warnings,
        }


def table_in_words(setup: Setup) -> str:
    """As in `2 seats, kraken=true`, with the rules spelt as `--rule` takes them."""
    usual = Setup.read(setup.game, setup.seats, {}).as_dict()["rules"]
    variants = [
        f"{key}={','.join(map(str, rule)) if isinstance(rule, list) else str(rule).lower()}"
        for key, rule in setup.as_dict()["rules"].items()
        if rule != usual[key]
    ]
    return ", ".join([f"{setup.seats} seats", *variants])


def verdicts_as_rows(verdicts: Iterable[CheckResult]) -> Iterator[Sequence[object]]:
    columns = ("bot", "status", "games", "startup_ms", "slowest_move_ms", "peak_memory_mb")
    yield *columns, "faults", "reason", "warnings", "hash"
    for verdict in verdicts:
        figures = verdict.as_json()
        reason = verdict.failure_details or " ".join(
            f"{found.kind}: {found.message}" for found in verdict.findings
        )
        faults, warnings = sum(verdict.faults.values()), " ".join(verdict.warnings)
        yield *(figures[column] for column in columns), faults, reason, warnings, verdict.hash
