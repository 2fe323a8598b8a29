"""Describes a game in terminal text, for `replay` and for a human seat.

A narrator hides nothing itself: its caller passes it only what the reader may know.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from doubloon.internal.events import BaseEvent, Forfeited

MAX_NAME_WIDTH = 15
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
"""A space at which no line is broken."""


class TextTable(NamedTuple):
    """Rows of text that are printed in aligned columns."""

    rows: Sequence[Sequence[str]]
    alignment: str
    """One character for each column: `<` aligns it left and `>` aligns it right."""
    aligned_with: Sequence[Sequence[str]] = ()
    """Rows that are printed at other times. They widen the columns, so that separate tables line up."""


class Heading(NamedTuple):
    """A line that starts a section, such as a round."""

    text: str


class Menu(NamedTuple):
    """The list of choices that a person is offered."""

    items: Sequence[str]


class Quote(NamedTuple):
    """Text from a bot, such as a traceback, which is printed without wrapping."""

    text: str


Paragraph = str | TextTable | Heading | Menu | Quote


class Choice(NamedTuple):
    """A legal move, with its label in the menu."""

    move: Any
    label: str
    number: int | None = None
    """The menu number that the move must have, if any. For example, typing 2 must bid 2."""


class Narrator(ABC):
    """Describes one game, whose events it must be given in order from the start. Each game has a subclass."""

    def __init__(self, rules: Any, names: Sequence[str]) -> None:
        self.rules = rules
        self.seats = len(names)
        self.names = [_shorten_name(name, seat) for seat, name in enumerate(names)]

    def describe_event(self, event: BaseEvent) -> list[Paragraph]:
        """Returns the description of the next event."""
        if isinstance(event, Forfeited):
            return [f"{self.names[event.seat]} forfeits ({event.kind}). A stand-in plays on at random."]
        return self._describe_game_event(event)

    @abstractmethod
    def _describe_game_event(self, event: Any) -> list[Paragraph]:
        """Returns the description of an event that is specific to the game."""

    def describe_move(self, view: Any, move: Any) -> list[Paragraph]:
        """Describes a move that the reader knows of. Call it before the move's events, which may hide it."""
        return []

    def reminder(self, view: Any) -> list[Paragraph]:
        """Returns a reminder of the seat's hand, at decisions where a reader would have lost track of it."""
        return []

    @abstractmethod
    def describe_position(self, view: Any) -> list[Paragraph]:
        """Describes the position, with everything that a person needs to make the decision."""

    @abstractmethod
    def question(self, view: Any) -> str:
        """Returns a sentence that asks for the decision."""

    def choices(self, view: Any) -> list[Choice]:
        """Returns a labelled choice for each legal move."""
        return [self._choice(view, move) for move in view.legal_moves]

    def _choice(self, view: Any, move: Any) -> Choice:
        return Choice(move, str(move))

    def _marked_name(self, view: Any, seat: int) -> str:
        return ("> " if seat == view.seat else "  ") + self.names[seat]


def signed(points: int) -> str:
    """Returns the number with its sign, or "0" for zero."""
    return f"{points:+}" if points else "0"


def _shorten_name(name: str, seat: int) -> str:
    """Shortens a long name, and appends the seat number because long names often differ only at the end."""
    return name if len(name) <= MAX_NAME_WIDTH else f"{name[: MAX_NAME_WIDTH - 2]}~{seat}"
