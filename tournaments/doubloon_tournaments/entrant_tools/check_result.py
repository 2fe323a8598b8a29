"""The result of checking one bot, with advice for its author."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import format_seconds, format_size
from doubloon_rules.record import Fault
from doubloon_rules.registry import Setup
from doubloon_server.launcher import GRPC, LINES
from doubloon_server.log import LogEntry
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.advice import advice_for
from doubloon_tournaments.replay.transcript import changed_rules
from doubloon_tournaments.store.logs import sdk_warnings

MAX_FINDINGS = 8
WARNING_FRACTION = 0.8

_DEFAULT_ADVICE = {
    FaultKind.ILLEGAL: "Choose among the legal moves that the view lists.",
    FaultKind.EXCEPTION: "Fix the line that the error names.",
    FaultKind.TIMEOUT: "Think within the view's move_time and time_bank, and load data at start-up.",
    FaultKind.CRASH: "The process must run until the referee ends the stream. Its log may say why it ended.",
    FaultKind.STARTUP: "It did not start every time. Check that it needs nothing from an earlier start.",
    FaultKind.PROTOCOL: "Send one Reply to each Batch, with answers in request order. See referee.proto.",
}
_LINES_ADVICE = _DEFAULT_ADVICE | {
    FaultKind.ILLEGAL: "Answer with the move of one of the request's `legal` lines.",
    FaultKind.EXCEPTION: "Fix what made it answer `fail`.",
    FaultKind.TIMEOUT: "Answer within the request's move_time and time_bank, and flush the line.",
    FaultKind.CRASH: "The process must run until its standard input ends. Its log may say why it ended.",
    FaultKind.PROTOCOL: "Print one line for each `go` and `end`, and everything else to standard error.",
}
_TRACEBACK_LINE = re.compile(r'^  File ".*", line \d+', re.MULTILINE)


class CheckStatus(StrEnum):
    """The verdict on a bot. Only a contest's submissions can be waiting or unchecked."""

    WAITING = "waiting"
    PASSED = "passed"
    FAULTY = "faulty"
    REFUSED = "refused"
    UNCHECKED = "unchecked"


@dataclass
class Finding:
    """A group of faults that appear to have one cause. The fields describe the first of them.

    The field names are keys in the output of `check --json`.
    """

    kind: FaultKind
    message: str
    cure: str
    """Advice on how to fix the fault."""
    table: str
    """The seats and variants, as `describe_setup` gives them."""
    game: int
    move: int
    count: int = 1


@dataclass
class CheckResult:
    """What a check found out about one bot.

    `refusal`, the measurements and the kinds of the findings can be shown to anyone. The rest is private to
    the bot's author.
    """

    bot: str
    hash: str | None
    refusal: str | None = None
    """The reason why a league would list the bot as failed, if it would."""
    failure_details: str = ""
    """The same reason in full, with the last output of the bot or its build."""
    games: int = 0
    startup_seconds: float | None = None
    slowest_seconds: float | None = None
    peak_memory: int = 0
    warnings: list[str] = field(default_factory=list)
    log: list[LogEntry] = field(default_factory=list)
    """The bot's output in the first match in which it faulted, or else in its first match."""
    results: Path | None = None
    """The results folder of the match that `log` comes from."""
    faults: dict[FaultKind, int] = field(default_factory=dict)
    """The number of faults of each kind."""
    protocol: str = GRPC
    """The protocol that the bot speaks, which the advice depends on."""
    _findings: dict[tuple[str, ...], Finding] = field(default_factory=dict)

    @property
    def status(self) -> CheckStatus:
        """Whether the bot was refused, faulted or passed."""
        if self.refusal:
            return CheckStatus.REFUSED
        return CheckStatus.FAULTY if self.faults else CheckStatus.PASSED

    @property
    def findings(self) -> list[Finding]:
        """The faults, grouped by their kind and the line of code that raised them."""
        return list(self._findings.values())

    def add_fault(self, fault: Fault, setup: Setup, game: int) -> None:
        """Counts a fault, and adds it to a matching finding or starts a new one."""
        self.faults[fault.kind] = self.faults.get(fault.kind, 0) + 1
        key = (fault.kind, *_TRACEBACK_LINE.findall(fault.message)[-1:])
        if key in self._findings:
            self._findings[key].count += 1
        elif len(self._findings) < MAX_FINDINGS:
            advice = advice_for(fault.kind, fault.message, frozen=True, protocol=self.protocol)
            advice = advice or (_LINES_ADVICE if self.protocol == LINES else _DEFAULT_ADVICE)[fault.kind]
            # If the bot's process died, the message already ends with the advice.
            message = fault.message.removesuffix(advice).rstrip()
            table = describe_setup(setup)
            self._findings[key] = Finding(fault.kind, message, advice, table, game, fault.move)

    def add_warnings(self, limits: Limits) -> None:
        """Warns about what caused no fault here, but might on another machine or in a longer run."""
        self.warnings += sdk_warnings(self.log)
        if (self.startup_seconds or 0) > limits.startup_time * WARNING_FRACTION:
            self.warnings.append(f"It needs most of the {format_seconds(limits.startup_time)} start-up time.")
        if (self.slowest_seconds or 0) > limits.move_time and FaultKind.TIMEOUT not in self.faults:
            self.warnings.append(
                f"It took over {format_seconds(limits.move_time)} for a move, and used its time bank. "
                "On a slower machine the bank may run out."
            )
        if self.peak_memory > limits.memory * WARNING_FRACTION and FaultKind.MEMORY not in self.faults:
            self.warnings.append(
                f"It needs most of its {format_size(limits.memory)}, and a league opens more games at once."
            )

    def as_json(self) -> dict[str, Any]:
        """Returns this bot's entry in the output of `check --json`."""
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


def describe_setup(setup: Setup) -> str:
    """Returns text such as `2 seats, kraken=true`, with the variants written as `--rule` takes them."""
    variants = changed_rules(setup.rules, Setup.read(setup.game, setup.seats, {}).rules)
    return ", ".join([f"{setup.seats} seats", *variants])


def results_as_rows(results: Iterable[CheckResult]) -> Iterator[Sequence[object]]:
    """Yields the header and the rows of `check --csv`."""
    columns = ("bot", "status", "games", "startup_ms", "slowest_move_ms", "peak_memory_mb")
    yield *columns, "faults", "reason", "warnings", "hash"
    for result in results:
        fields = result.as_json()
        messages = " ".join(f"{finding.kind}: {finding.message}" for finding in result.findings)
        reason = result.failure_details or messages
        faults, warnings = sum(result.faults.values()), " ".join(result.warnings)
        yield *(fields[column] for column in columns), faults, reason, warnings, result.hash
