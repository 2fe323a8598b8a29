"""What an audit needs to know about a game."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class GameTraits:
    """How to compare the decisions of a game's bots, and how to tell that one plays badly."""

    situation: Callable[[Any], Hashable]
    """Returns the parts of a view that usually decide a move. Two bots are compared in equal situations."""
    style_spread: float
    """How much an honest opponent's style can shift a result, in standard deviations of one game's result."""
    situations_recur: bool = False
    """Whether one bot meets the same situations on different deals, so that a change in its play shows."""
    min_repeats: int = 1
    """How often a bot must meet a situation for its choice to be known. Raise it if bots choose at random."""
    setbacks: Mapping[str, Callable[[Sequence[tuple[int, ...]]], int]] = field(default_factory=dict)
    """Counts from a seat's tally that show bad play better than its score does, by their plural names."""
