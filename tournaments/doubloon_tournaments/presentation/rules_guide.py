"""What a contest's page of rules needs to know about a game."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class RulesGuide:
    """How to present a game's page of the docs for one table size and choice of variants."""

    summary: str
    """The length of a game and the variants, in a sentence or two."""
    cards: Sequence[tuple[str, str]]
    """The name and the caption of each card to picture."""
    is_card: Callable[[str], bool]
    """Returns whether a word is the name of a card that the viewer's script can draw."""
    left_out: Sequence[str] = ()
    """Patterns for the headings, and the first cells of table rows, that do not apply."""
