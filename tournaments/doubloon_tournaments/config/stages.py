"""The settings of a league's later stages, as `[[stages]]` gives them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from doubloon_tournaments.files.toml import Section

DEFAULT_GAMES_PER_BOT = 1000
MAX_GAMES_PER_BOT = 100_000_000
MAX_STAGES = 20
"""The most stages that a file may add to the first."""
MIN_KEEP, MAX_KEEP = 2, 500


@dataclass(frozen=True)
class Stage:
    """A stage after the first: who goes on to it, how long it is, and which games its ratings count."""

    keep: int | None
    """How many of the bots that hold a rank go on. With None, all bots play, house bots included."""
    games_per_bot: int
    """With `settle`, this is the most that is played."""
    settle: int | None = None
    """The stage ends once the order of this many first places is 95% sure."""
    carry: bool = True
    """Whether the games of earlier stages still count."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Stage:
        """Reads the stage's stored fields. Raises TypeError or ValueError if they are damaged."""
        keep, settle = (None if stored[key] is None else int(stored[key]) for key in ("keep", "settle"))
        return cls(keep, int(stored["games_per_bot"]), settle, bool(stored["carry"]))


def read_stages(parent: Section) -> tuple[Stage, ...]:
    """Returns the stages in a league file or a contest's `[finals]`. Raises BadInput for a mistake."""
    sections = parent.sections("stages", MAX_STAGES)
    stages: list[Stage] = []
    for section in sections:
        section.check_keys(("keep", "games_per_bot", "settle", "carry"))
        keep = section.number("keep", MIN_KEEP, MAX_KEEP)
        if keep is None:
            raise section.error(
                "stages", "A stage needs the number of bots that go on to it, as in keep = 8."
            )
        if stages and keep > (before := stages[-1].keep or keep):
            message = (
                f"keep is {keep}, but the stage before keeps only {before}. List the largest stage first."
            )
            raise section.error("keep", message)
        games = section.number("games_per_bot", 1, MAX_GAMES_PER_BOT) or DEFAULT_GAMES_PER_BOT
        settle = section.number("settle", 1, keep)
        stages.append(Stage(keep, games, settle, section.get("carry", bool) is not False))
    return tuple(stages)
