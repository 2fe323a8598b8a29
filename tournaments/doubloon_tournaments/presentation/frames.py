"""A recorded game as frames, so that a viewer can draw it without knowing a rule.

A frame holds what changed since the one before: under `table` what every seat may know, and under `own`
what only one does. In its lines, `{2}` stands for the name of seat 2.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, TypedDict

from doubloon.internal.events import Forfeited
from doubloon_rules.playback import Playback, Step
from doubloon_rules.record import Record
from doubloon_rules.table import Table, may_see


class ScoreCell(TypedDict):
    """One seat's round on the score sheet."""

    main: str
    note: str
    good: bool | None


def who(seat: int) -> str:
    return f"{{{seat}}}"


class FrameBuilder(ABC):
    """A game's subclass keeps `table` and `own` up to date. Their values are replaced, never changed.

    Every viewer reads `round` and `scores` from the table. The other keys are for the game's own script.
    """

    def __init__(self, record: Record, ghosts: tuple[str, ...] = ()) -> None:
        """`ghosts` names the hands that come after the seats', and belong to nobody."""
        self.seats, self.rules = record.setup.seats, record.setup.rules
        self.table: dict[str, Any] = {"scores": (0,) * self.seats, "faults": (None,) * self.seats}
        self.own: list[dict[str, Any]] = [{} for _ in range(self.seats + len(ghosts))]
        self._record, self._ghosts = record, ghosts
        self._drawn: list[dict[str, Any]] = [{} for _ in (self.table, *self.own)]
        self._frames: list[dict[str, Any]] = []
        self._lines: list[dict[str, Any]] = []
        self._sheet: list[list[ScoreCell]] = []
        self._move = self._heard = 0
        self._event: Any = None

    def build_frames(self) -> dict[str, Any]:
        """The whole game, as JSON holds it."""
        playback = Playback(self._record)
        for step in playback:
            self._catch_up(playback.table)
            self.settle(playback.table.game)
            self.cut()
            self._begin(step)
        self._catch_up(playback.table)
        self._end(playback.table)
        return {"ghosts": self._ghosts, "sheet": self._sheet, "frames": self._frames}

    def chosen(self, step: Step) -> None:  # noqa: B027
        """Shows whatever part of a move no event will tell, such as a sealed bid."""

    @abstractmethod
    def happened(self, event: Any) -> None:
        """Shows an event."""

    def settle(self, game: Any) -> None:  # noqa: B027
        """Fills `own` from each seat's view, once all that a move set off has happened."""

    def say(self, text: str) -> None:
        """What is said of a private event reaches only the seat that may see it."""
        if self._event is None or may_see(None, self._event):
            self._lines.append({"text": text})
        else:
            self.whisper(self._event.seat, text)

    def whisper(self, seat: int, text: str) -> None:
        self._lines.append({"text": text, "only": seat})

    def score(self, cells: Iterable[ScoreCell]) -> None:
        self._sheet.append(list(cells))
        self.table["scored"] = len(self._sheet)

    def cut(self) -> None:
        """Ends the frame, unless nothing has been said in it."""
        if not self._lines:
            return
        table, *own = map(_changes, (self.table, *self.own), self._drawn)
        changed = {str(seat): changes for seat, changes in enumerate(own) if changes}
        self._frames.append({"move": self._move, "lines": self._lines, "table": table, "own": changed})
        self._lines = []

    def _begin(self, step: Step) -> None:
        self._move = step.number
        if step.fault is not None:
            faults = [*self.table["faults"]]
            faults[step.seat] = step.fault.kind
            self.table["faults"] = tuple(faults)
            text = f"{who(step.seat)} forfeits, and a stand-in plays on at random. Fault:"
            self._lines.append({"text": text, "fault": step.fault.kind})
        self.table["turn"] = None
        self.chosen(step)

    def _catch_up(self, table: Table) -> None:
        for event in table.events[self._heard :]:
            if not isinstance(event, Forfeited):
                self._event = event
                self.happened(event)
        self._event, self._heard = None, len(table.events)
        self.table["turn"] = None if table.game.over else table.game.turn

    def _end(self, table: Table) -> None:
        self.cut()
        results = table.record().results
        self.settle(table.game)
        self.table["places"] = [result.place for result in results]
        winners = [who(seat) for seat, result in enumerate(results) if result.wins]
        ending = "wins the game" if len(winners) <= 1 else "share the win"
        self.say(f"{' and '.join(winners) or 'Nobody'} {ending}.")
        self.cut()


def _changes(now: dict[str, Any], drawn: dict[str, Any]) -> dict[str, Any]:
    changes = {key: value for key, value in now.items() if key not in drawn or drawn[key] != value}
    drawn.update(changes)
    return changes
