"""A game in words, for a replay or a person at the table. It is told only what its reader may know."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from doubloon.internal.events import BaseEvent, Forfeited

LONGEST_NAME = 15
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
"""A space at which no line is broken."""


class TextTable(NamedTuple):
    rows: Sequence[Sequence[str]]
    alignment: str
    """A `<` or a `>` for each column."""
    aligned_with: Sequence[Sequence[str]] = ()
    """Rows that are told at other times. They only widen the columns."""


class Heading(NamedTuple):
    text: str


class Menu(NamedTuple):
    items: Sequence[str]


class Quote(NamedTuple):
    """A bot's own text, such as a traceback, which wrapping would spoil."""

    text: str


Paragraph = str | TextTable | Heading | Menu | Quote


class Choice(NamedTuple):
    """A legal move as a person is offered it."""

    move: Any
    label: str
    number: int | None = None
    """Its number in the menu, where any other would mislead: 2 must be the bid of 2."""


class Narrator(ABC):
    """Follows one game from its start."""

    def __init__(self, rules: Any, names: Sequence[str]) -> None:
        self.rules = rules
        self.seats = len(names)
        self.names = [_short(name, seat) for seat, name in enumerate(names)]

    def tell(self, event: BaseEvent) -> list[Paragraph]:
        if isinstance(event, Forfeited):
            return [f"{self.names[event.seat]} forfeits ({event.kind}). A stand-in plays on at random."]
        return self._tell(event)

    @abstractmethod
    def _tell(self, event: Any) -> list[Paragraph]:
        """One of the game's own events."""

    def describe_move(self, view: Any, move: Any) -> list[Paragraph]:
        """A move that the reader knows of, before its events, which may keep some of it secret."""
        return []

    def reminder(self, view: Any) -> list[Paragraph]:
        """What the seat held as it chose, where a reader would have lost track."""
        return []

    @abstractmethod
    def table(self, view: Any) -> list[Paragraph]:
        """All that a person needs for a decision."""

    @abstractmethod
    def question(self, view: Any) -> str:
        """What is asked, in a sentence."""

    def choices(self, view: Any) -> list[Choice]:
        return [self._choice(view, move) for move in view.legal_moves]

    def _choice(self, view: Any, move: Any) -> Choice:
        return Choice(move, str(move))

    def _marked_name(self, view: Any, seat: int) -> str:
        return ("> " if seat == view.seat else "  ") + self.names[seat]


def signed(points: int) -> str:
    return f"{points:+}" if points else "0"


def _short(name: str, seat: int) -> str:
    """Long names often differ only at their ends, so the seat's number stands in for that."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 2]}~{seat}"
