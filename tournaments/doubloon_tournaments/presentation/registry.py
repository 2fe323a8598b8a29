"""Where each game's presentation is registered."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from doubloon_rules.registry import Setup
from doubloon_tournaments.presentation.frames import FrameBuilder
from doubloon_tournaments.presentation.narration import Narrator
from doubloon_tournaments.presentation.rules_guide import RulesGuide
from doubloon_tournaments.presentation.skull.frames import SkullFrameBuilder
from doubloon_tournaments.presentation.skull.narration import SkullNarrator
from doubloon_tournaments.presentation.skull.rules_guide import skull_guide
from doubloon_tournaments.presentation.skull.statistics import skull_statistics
from doubloon_tournaments.presentation.skull_king.frames import SkullKingFrameBuilder
from doubloon_tournaments.presentation.skull_king.narration import SkullKingNarrator
from doubloon_tournaments.presentation.skull_king.rules_guide import skull_king_guide
from doubloon_tournaments.presentation.skull_king.statistics import skull_king_statistics
from doubloon_tournaments.presentation.statistics import Rounds, Statistics


@dataclass(frozen=True)
class Presentation:
    """The ways in which a game is shown."""

    narrator: type[Narrator]
    """Describes a game in the terminal, for `replay` and for a human seat."""
    frame_builder: type[FrameBuilder]
    """Turns a recorded game into the frames that the game's viewer script draws."""
    statistics: Callable[[Rounds], Statistics]
    """Summarizes a bot's play for its page in a report."""
    rules_guide: Callable[[Setup], RulesGuide]
    """Says which cards and which parts of the game's docs a contest's page of rules shows."""
    head_to_head_note: str = ""
    """Says which seats of a game are not compared with each other, if there are any."""


PRESENTATIONS = {
    "skull-king": Presentation(
        SkullKingNarrator, SkullKingFrameBuilder, skull_king_statistics, skull_king_guide
    ),
    "skull": Presentation(
        SkullNarrator,
        SkullFrameBuilder,
        skull_statistics,
        skull_guide,
        "Skull does not rank its losers, so a game compares two bots only if one of them won or forfeited.",
    ),
}


def viewer_script(game: str) -> Path:
    """Returns the script that draws this game's frames in the browser."""
    return Path(__file__).with_name(game.replace("-", "_")) / "viewer.js"
