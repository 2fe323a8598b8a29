"""The result of a tuning, as JSON and as sentences."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doubloon_common.shell import shell_command
from doubloon_tournaments.ratings.elo import Rating


@dataclass(frozen=True)
class TuningResult:
    """The parameters that a search chose, and how they did against the defaults on fresh deals."""

    bot: str
    params: dict[str, float]
    games: int
    final_games: int
    gain: Rating
    folder: Path
    first_fault: tuple[Path, str] | None
    """The results folder and the bot of the first fault, or None if no bot faulted."""

    def as_json(self) -> dict[str, Any]:
        """Returns the output of `tune --json`."""
        elos = {"elo": self.gain.elo, "elo_low": self.gain.low, "elo_high": self.gain.high}
        rounded = {key: None if elo is None else round(elo, 1) for key, elo in elos.items()}
        return {"params": self.params, "games": self.games, "final_games": self.final_games, **rounded}

    def summary(self) -> str:
        """Returns the parameters, their gain, and what to do with them."""
        low, high = self.gain.low, self.gain.high
        ends = [
            f"{side} {round(end):+}" for side, end in (("above", low), ("below", high)) if end is not None
        ]
        interval = f"with 95% confidence, {' and '.join(ends)}" if ends else "too few games for an interval"
        if low is not None and low > 0:
            flags = (("--param", f"{self.bot}.{key}={value}") for key, value in self.params.items())
            advice = f"Put that in the bot, or play it with {shell_command(*sum(flags, ()))}"
        elif high is not None and high < 0:
            advice = "The defaults are better, so keep them. Narrower ranges around them may find a gain."
        else:
            advice = "That could be luck. More --games or narrower ranges may find a clear gain."
        return (
            f"The search chose {format_params(self.params)}.\n"
            f"Gain over the defaults in {self.final_games:,} games on fresh deals: "
            f"{round(self.gain.elo):+} Elo ({interval}).\n{advice}"
        )


def format_params(params: dict[str, float]) -> str:
    """Returns parameters as in `daring=-0.25, work=900`."""
    return ", ".join(f"{key}={json.dumps(value)}" for key, value in params.items())
