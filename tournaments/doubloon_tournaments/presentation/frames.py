"""Turns a recorded game into frames, which the replay viewer can draw without knowing any rules.

A frame holds what changed since the previous one: public state under `table`, and each seat's private state
under `own`. Its `lines` are captions, in which `{2}` stands for the name of seat 2.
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
    """The cell of the score sheet for one seat and one round."""

    main: str
    note: str
    """Smaller text that goes with `main`."""
    good: bool | None
    """Whether the round went well for the seat, or None if it went neither way."""


def name_of(seat: int) -> str:
    """Returns the placeholder that the viewer replaces with the name of this seat."""
    return f"{{{seat}}}"


class FrameBuilder(ABC):
    """Replays a record and collects its frames. Each game has a subclass.

    The subclass keeps `table` and `own` up to date. It must replace their values and never mutate them,
    because frames share those values. Every viewer reads `round` and `scores` from `table`. The other keys
    are for the game's own viewer script.
    """

    def __init__(self, record: Record, ghosts: tuple[str, ...] = ()) -> None:
        """`ghosts` names the hands that belong to no seat, such as Graybeard's. They follow the seats."""
        self.seats, self.rules = record.setup.seats, record.setup.rules
        self.table: dict[str, Any] = {"scores": (0,) * self.seats, "faults": (None,) * self.seats}
        self.own: list[dict[str, Any]] = [{} for _ in range(self.seats + len(ghosts))]
        self._record, self._ghosts = record, ghosts
        self._previous: list[dict[str, Any]] = [{} for _ in (self.table, *self.own)]
        self._frames: list[dict[str, Any]] = []
        self._lines: list[dict[str, Any]] = []
        self._sheet: list[list[ScoreCell]] = []
        self._move = self._events_shown = 0
        self._event: Any = None

    def build_frames(self) -> dict[str, Any]:
        """Returns the frames, the score sheet and the ghosts' names as JSON-compatible values."""
        playback = Playback(self._record)
        for step in playback:
            self._show_new_events(playback.table)
            self.sync_with_game(playback.table.game)
            self.end_frame()
            self._start_move(step)
        self._show_new_events(playback.table)
        self._show_result(playback.table)
        return {"ghosts": self._ghosts, "sheet": self._sheet, "frames": self._frames}

    def show_move(self, step: Step) -> None:  # noqa: B027
        """Shows the part of a move that no event reports, such as a sealed bid."""

    @abstractmethod
    def show_event(self, event: Any) -> None:
        """Updates the state for one of the game's events, and adds its captions."""

    def sync_with_game(self, game: Any) -> None:  # noqa: B027
        """Fills `own` from each seat's view. It is called after all the events of a move are shown."""

    def caption(self, text: str) -> None:
        """Adds a caption to the frame. During a private event, only that event's seat sees it."""
        if self._event is None or may_see(None, self._event):
            self._lines.append({"text": text})
        else:
            self.private_caption(self._event.seat, text)

    def private_caption(self, seat: int, text: str) -> None:
        """Adds a caption that only this seat sees."""
        self._lines.append({"text": text, "only": seat})

    def add_score_row(self, cells: Iterable[ScoreCell]) -> None:
        """Adds a finished round to the score sheet, with one cell for each seat."""
        self._sheet.append(list(cells))
        self.table["scored"] = len(self._sheet)

    def end_frame(self) -> None:
        """Ends the current frame, unless it has no captions yet."""
        if not self._lines:
            return
        table, *own = map(_changes, (self.table, *self.own), self._previous)
        changed = {str(seat): changes for seat, changes in enumerate(own) if changes}
        self._frames.append({"move": self._move, "lines": self._lines, "table": table, "own": changed})
        self._lines = []

    def _start_move(self, step: Step) -> None:
        self._move = step.number
        if step.fault is not None:
            faults = [*self.table["faults"]]
            faults[step.seat] = step.fault.kind
            self.table["faults"] = tuple(faults)
            text = f"{name_of(step.seat)} forfeits, and a stand-in plays on at random. Fault:"
            self._lines.append({"text": text, "fault": step.fault.kind})
        self.table["turn"] = None
        self.show_move(step)

    def _show_new_events(self, table: Table) -> None:
        for event in table.events[self._events_shown :]:
            if not isinstance(event, Forfeited):
                self._event = event
                self.show_event(event)
        self._event, self._events_shown = None, len(table.events)
        self.table["turn"] = None if table.game.over else table.game.turn

    def _show_result(self, table: Table) -> None:
        self.end_frame()
        results = table.record().results
        self.sync_with_game(table.game)
        self.table["places"] = [result.place for result in results]
        winners = [name_of(seat) for seat, result in enumerate(results) if result.wins]
        ending = "wins the game" if len(winners) <= 1 else "share the win"
        self.caption(f"{' and '.join(winners) or 'Nobody'} {ending}.")
        self.end_frame()


def _changes(current: dict[str, Any], previous: dict[str, Any]) -> dict[str, Any]:
    """Returns the entries of `current` that differ from `previous`, and updates `previous` with them."""
    changes = {key: value for key, value in current.items() if key not in previous or previous[key] != value}
    previous.update(changes)
    return changes
