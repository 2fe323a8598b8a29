"""What an audit finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

MAX_GAMES_LISTED = 8


@dataclass(frozen=True)
class Finding:
    """One lead, with its evidence."""

    kind: Literal["same_code", "similar_code", "same_play", "throws_games"]
    bots: tuple[str, ...]
    """The bots' names. In `throws_games`, the first bot seems to lose on purpose for one of the others."""
    evidence: str
    results: Path | None = None
    """The results folder that has the games, or None if the finding is about code."""
    games: tuple[int, ...] = ()
    """The ids of some games to look at."""

    def as_json(self) -> dict[str, Any]:
        """Returns the fields that `--json` prints."""
        return vars(self) | {"results": self.results and str(self.results)}


@dataclass
class Audit:
    """The outcome of an audit."""

    bots: int
    games: int
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences that say what could not be examined."""

    def as_json(self) -> dict[str, Any]:
        """Returns the object that `--json` prints."""
        return vars(self) | {"findings": [finding.as_json() for finding in self.findings]}
