"""A finished game told move by move: whole, or from nothing but what one seat was sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

from doubloon.internal.events import BaseEvent, Forfeited
from doubloon_common.errors import BadInput
from doubloon_rules.playback import Playback, Step
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_tournaments.config.names import find_name, normalized_name
from doubloon_tournaments.presentation.narration import NO_BREAK_SPACE, Heading, Paragraph, Quote, TextTable
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import PastGame


class Passage(NamedTuple):
    move: int | None
    """The number of the move that its first line tells of."""
    lines: Sequence[Paragraph]


class Moment(NamedTuple):
    """A decision that is due, or the game's end, and what the reader has seen since the last."""

    events: Sequence[BaseEvent]
    step: Step | None
    view: Any


def find_seat(game: PastGame, spelt: str) -> int:
    """A number is a seat's, unless there is no such seat and a bot has that name."""
    numbers = [str(seat) for seat in range(len(game.names))]
    if spelt.strip() in numbers:
        return int(spelt)
    if spelt.strip().lstrip("-").isdigit() and normalized_name(spelt) not in map(normalized_name, game.names):
        raise BadInput(f"There is no seat {spelt[:20]}. {seating(game.names)}")
    return game.names.index(find_name(spelt, game.names))


def seating(names: Sequence[str], space: str = " ") -> str:
    return f"Seats: {', '.join(f'{seat}{space}{name}' for seat, name in enumerate(names))}."


def preamble(setup: Setup, names: Sequence[str]) -> list[Paragraph]:
    """Who sits where, and the rules that differ from the base game's, as --rule takes them."""
    base = vars(type(setup.rules)())
    changed = [
        f"{key}={','.join(map(str, rule)) if isinstance(rule, tuple) else str(rule).lower()}"
        for key, rule in vars(setup.rules).items()
        if rule != base[key]
    ]
    return [seating(names, NO_BREAK_SPACE), *([f"Rules: {' '.join(changed)}"] if changed else [])]


def result_lines(
    names: Sequence[str], scores: Sequence[int], places: Sequence[int], forfeits: Sequence[Forfeited]
) -> list[Paragraph]:
    notes = {fault.seat: f"forfeited at move {fault.move} ({fault.kind})" for fault in forfeits}
    rows = [
        (str(places[seat]), names[seat], str(scores[seat]), notes.get(seat, ""))
        for seat in sorted(range(len(places)), key=places.__getitem__)
    ]
    return [Heading("Result"), TextTable([("Place", "", "Score", ""), *rows], "><><")]


def asked_of(seat: int, step: Step) -> bool:
    """Whether the seat's bot was asked for this move. It was for the one at which it forfeited."""
    return step.seat == seat and (step.fault is not None or not step.by_stand_in)


def moments(game: PastGame, seat: int | None) -> Iterator[Moment]:
    playback, told = Playback(game.record), 0
    table = playback.table
    for step in playback:
        if seat is None or asked_of(seat, step):
            view = replace(
                table.game.view(step.seat), move_time=game.clocks.move_time, time_bank=game.clocks.time_bank
            )
            yield Moment(table.events[told:] if seat is None else _sent(table, seat), step, view)
            told = len(table.events)
    yield Moment(table.events[told:] if seat is None else _sent(table, seat), None, None)


def _sent(table: Table, seat: int) -> list[BaseEvent]:
    read = table.setup.ruleset.wire.read_event
    return [event for event in map(read, table.request(seat).events) if event is not None]


def transcript(game: PastGame, seat: int | None) -> Iterator[Passage]:
    record, setup = game.record, game.record.setup
    narrator = PRESENTATIONS[setup.game].narrator(setup.rules, game.names)
    reader = "" if seat is None else f", as {game.names[seat]} saw it"
    title = f"{setup.ruleset.title}: game {game.id} of {game.event}{reader}"
    yield Passage(None, [title, *preamble(setup, game.names)])
    forfeits: list[Forfeited] = []
    number: int | None = None
    lines: list[Paragraph] = []
    for events, step, view in moments(game, seat):
        for event in events:
            if event not in forfeits:
                lines += narrator.tell(event)
                forfeits += [event] if isinstance(event, Forfeited) else []
        if seat is not None and step is not None:
            lines += narrator.reminder(view)
        yield Passage(number, lines)
        if step is None:
            break
        number, lines = step.number, []
        if step.fault is not None:
            forfeits.append(Forfeited(step.seat, step.fault.kind, step.number))
            yield Passage(number, [*narrator.tell(forfeits[-1]), Quote(step.fault.message)])
        if step.fault is None or seat is None:
            lines += narrator.describe_move(view, step.move)
        else:
            number = None
    scores, places = zip(*((result.score, result.place) for result in record.results), strict=True)
    yield Passage(None, result_lines(narrator.names, scores, places, forfeits))


def seat_as_json(game: PastGame, seat: int) -> dict[str, Any]:
    """Each request that the seat was sent, under the SDK's names, and what it answered."""
    record, move_name = game.record, game.record.setup.ruleset.move_name
    requests = []
    for events, step, view in moments(game, seat):
        request: dict[str, Any] = {"events": [{"type": type(e).__name__, **_plain(e)} for e in events]}
        if step is None:
            request["result"] = {
                "scores": [result.score for result in record.results],
                "places": [result.place for result in record.results],
            }
        else:
            request["move"] = step.number
            request["view"] = _plain(view) | {"legal_moves": list(map(move_name, view.legal_moves))}
            request["answer"] = None if step.fault else move_name(step.move)
        requests.append(request)
    return {
        "game": record.setup.game,
        "id": game.id,
        "seat": seat,
        "bot": game.names[seat],
        "fault": fault.as_json() if (fault := record.faults.get(seat)) else None,
        "requests": requests,
    }


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        parts = list(map(_plain, value))
        return dict(zip(value._fields, parts, strict=True)) if hasattr(value, "_fields") else parts
    return value if value is None or isinstance(value, int | float) else str(value)
