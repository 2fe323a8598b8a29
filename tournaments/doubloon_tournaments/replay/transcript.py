"""Describes a finished game move by move, either in full or from only what one seat was sent."""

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
from doubloon_tournaments.replay.game_file import RecordedGame


class TranscriptEntry(NamedTuple):
    """The paragraphs that describe one move and its consequences, or the game's start or result."""

    move: int | None
    """The number of the move that the first paragraph describes, if it describes one."""
    paragraphs: Sequence[Paragraph]


class DecisionPoint(NamedTuple):
    """A decision to be made, with the events since the previous one.

    At the game's end only `events` is set.
    """

    events: Sequence[BaseEvent]
    step: Step | None
    view: Any


def find_seat(game: RecordedGame, text: str) -> int:
    """Returns the seat that `--seat` names, or raises BadInput.

    A number means that seat, unless there is no such seat and a bot has the number as its name.
    """
    numbers = [str(seat) for seat in range(len(game.names))]
    if text.strip() in numbers:
        return int(text)
    if text.strip().lstrip("-").isdigit() and normalized_name(text) not in map(normalized_name, game.names):
        raise BadInput(f"There is no seat {text[:20]}. {describe_seats(game.names)}")
    return game.names.index(find_name(text, game.names))


def describe_seats(names: Sequence[str], space: str = " ") -> str:
    """Returns text such as `Seats: 0 ann, 1 bob.`, with `space` between each number and its name."""
    return f"Seats: {', '.join(f'{seat}{space}{name}' for seat, name in enumerate(names))}."


def changed_rules(rules: object, defaults: object) -> list[str]:
    """Returns the rules that differ from the defaults, each as the `KEY=VALUE` that `--rule` takes."""
    return [
        f"{key}={','.join(map(str, rule)) if isinstance(rule, tuple) else str(rule).lower()}"
        for key, rule in vars(rules).items()
        if rule != getattr(defaults, key)
    ]


def preamble(setup: Setup, names: Sequence[str]) -> list[Paragraph]:
    """Returns the paragraphs that say who sits where, and which rules differ from the base game's."""
    changed = changed_rules(setup.rules, type(setup.rules)())
    return [describe_seats(names, NO_BREAK_SPACE), *([f"Rules: {' '.join(changed)}"] if changed else [])]


def result_paragraphs(
    names: Sequence[str], scores: Sequence[int], places: Sequence[int], forfeits: Sequence[Forfeited]
) -> list[Paragraph]:
    """Returns a heading and a table of the final places, scores and forfeits."""
    notes = {fault.seat: f"forfeited at move {fault.move} ({fault.kind})" for fault in forfeits}
    rows = [
        (str(places[seat]), names[seat], str(scores[seat]), notes.get(seat, ""))
        for seat in sorted(range(len(places)), key=places.__getitem__)
    ]
    return [Heading("Result"), TextTable([("Place", "", "Score", ""), *rows], "><><")]


def was_asked(seat: int, step: Step) -> bool:
    """Returns whether the seat's bot was asked for this move.

    That includes the move at which it forfeited.
    """
    return step.seat == seat and (step.fault is not None or not step.by_stand_in)


def decision_points(game: RecordedGame, seat: int | None) -> Iterator[DecisionPoint]:
    """Yields each decision of the seat, or of every seat if `seat` is None, and then the game's end."""
    playback, events_seen = Playback(game.record), 0
    table = playback.table
    for step in playback:
        if seat is None or was_asked(seat, step):
            view = replace(
                table.game.view(step.seat), move_time=game.clocks.move_time, time_bank=game.clocks.time_bank
            )
            yield DecisionPoint(_new_events(table, seat, events_seen), step, view)
            events_seen = len(table.events)
    yield DecisionPoint(_new_events(table, seat, events_seen), None, None)


def _new_events(table: Table, seat: int | None, seen: int) -> Sequence[BaseEvent]:
    """Returns the events in the seat's next request or, with no seat, all after the first `seen`."""
    if seat is None:
        return table.events[seen:]
    read = table.setup.ruleset.wire.read_event
    return [event for event in map(read, table.request(seat).events) if event is not None]


def transcript(game: RecordedGame, seat: int | None) -> Iterator[TranscriptEntry]:
    """Yields the game's description, as the seat saw it, or with nothing hidden if `seat` is None."""
    record, setup = game.record, game.record.setup
    narrator = PRESENTATIONS[setup.game].narrator(setup.rules, game.names)
    viewpoint = "" if seat is None else f", as {game.names[seat]} saw it"
    title = f"{setup.ruleset.title}: game {game.id} of {game.competition}{viewpoint}"
    yield TranscriptEntry(None, [title, *preamble(setup, game.names)])
    forfeits: list[Forfeited] = []
    number: int | None = None
    paragraphs: list[Paragraph] = []
    for events, step, view in decision_points(game, seat):
        for event in events:
            if event not in forfeits:
                paragraphs += narrator.describe_event(event)
                forfeits += [event] if isinstance(event, Forfeited) else []
        if seat is not None and step is not None:
            paragraphs += narrator.reminder(view)
        yield TranscriptEntry(number, paragraphs)
        if step is None:
            break
        number, paragraphs = step.number, []
        if step.fault is not None:
            forfeits.append(Forfeited(step.seat, step.fault.kind, step.number))
            yield TranscriptEntry(number, [*narrator.describe_event(forfeits[-1]), Quote(step.fault.message)])
        if step.fault is None or seat is None:
            paragraphs += narrator.describe_move(view, step.move)
        else:
            number = None
    scores, places = zip(*((result.score, result.place) for result in record.results), strict=True)
    yield TranscriptEntry(None, result_paragraphs(narrator.names, scores, places, forfeits))


def seat_as_json(game: RecordedGame, seat: int) -> dict[str, Any]:
    """Returns each request that the seat was sent, with the SDK's field names, and the seat's answer."""
    record, move_name = game.record, game.record.setup.ruleset.move_name
    requests = []
    for events, step, view in decision_points(game, seat):
        request: dict[str, Any] = {"events": [{"type": type(e).__name__, **_to_json(e)} for e in events]}
        if step is None:
            request["result"] = {
                "scores": [result.score for result in record.results],
                "places": [result.place for result in record.results],
            }
        else:
            request["move"] = step.number
            request["view"] = _to_json(view) | {"legal_moves": list(map(move_name, view.legal_moves))}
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


def _to_json(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        parts = list(map(_to_json, value))
        return dict(zip(value._fields, parts, strict=True)) if hasattr(value, "_fields") else parts
    return value if value is None or isinstance(value, int | float) else str(value)
