"""A person's seat: an SDK bot that shows the table and asks. It knows only what any bot is sent."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, Protocol

from doubloon.internal.bot import BaseBot
from doubloon.internal.client import play
from doubloon.internal.events import BaseEvent, Forfeited, Result
from doubloon_common.errors import MachineFailure
from doubloon_common.stop import Stopped
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.presentation.narration import Choice, Heading, Menu, Paragraph
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.transcript import preamble, result_lines


class Console(Protocol):
    def show(self, lines: Sequence[Paragraph]) -> None: ...

    def ask(self, prompt: str) -> str:
        """A typed line. Raises Stopped when the person leaves."""


class Slip(ValueError):
    """What was typed is not one choice."""


def take_seat(match: Match, name: str, address: str, token: str, console: Console) -> None:
    """Plays all of the match's games, one after the other."""
    ruleset = match.setup.ruleset
    seatings = enumerate(_seatings(match), 1)

    class Person(BaseBot):
        _wire = ruleset.wire

        def __init__(self) -> None:
            number, names = next(seatings)
            self._narrator = PRESENTATIONS[match.setup.game].narrator(match.setup.rules, names)
            self._forfeits: list[Forfeited] = []
            title = f"{ruleset.title}, game {number} of {match.schedule.games}. You are {name}."
            console.show([Heading(title), *preamble(match.setup, names)])
            if number == 1:
                console.show(["Answer with a choice's number, or enough of its name. Ctrl-C stops."])

        def observe(self, event: BaseEvent) -> None:
            if isinstance(event, Forfeited):
                self._forfeits.append(event)
            console.show(self._narrator.tell(event))

        def _decide(self, view: Any) -> Any:
            console.show(["", *self._narrator.table(view), "", self._narrator.question(view)])
            move = _choose(numbered(self._narrator.choices(view)), console)
            console.show(["", *self._narrator.describe_move(view, move)])
            return move

        def game_over(self, result: Result) -> None:
            lines = result_lines(self._narrator.names, result.scores, result.places, self._forfeits)
            console.show([*lines, ""])

    try:
        play({match.setup.game: Person}, address, token, {}, at_once=1, stop_on=(Stopped,))
    except SystemExit as lost:
        raise MachineFailure(str(lost).removeprefix("doubloon: ")) from None


def _seatings(match: Match) -> Iterator[list[str]]:
    for game in range(match.schedule.games):
        yield [match.entries[bot].name for bot in match.schedule.seating(game)]


def _choose(menu: dict[int, Choice], console: Console) -> Any:
    listed = Menu([f"{number:2}) {choice.label}" for number, choice in menu.items()])
    prompt = "Your choice: " if len(menu) > 1 else "Press Enter: "
    console.show([listed])
    while True:
        try:
            return pick(menu, console.ask(prompt)).move
        except Slip as slip:
            console.show([str(slip), listed])


def numbered(choices: Sequence[Choice]) -> dict[int, Choice]:
    """From 1, around the choices that have numbers of their own."""
    taken = {choice.number for choice in choices}
    free = (number for number in count(1) if number not in taken)
    menu = {next(free) if choice.number is None else choice.number: choice for choice in choices}
    return dict(sorted(menu.items()))


def pick(menu: dict[int, Choice], typed: str) -> Choice:
    """By its number, its name, or the beginnings of words that fit no other choice."""
    typed = typed.strip()[:200]
    words, choices = _words(typed), list(menu.values())
    if not words:
        if len(choices) == 1 and not typed:
            return choices[0]
        raise Slip("Type the number or the name of one of these:")
    number = re.fullmatch(r"(-?\d+)[).]?", typed)
    if number and int(number[1]) in menu:
        return menu[int(number[1])]
    # A bare number that is not in the menu is more likely a slip than half of a card's name.
    fitting = [] if number else [choice for choice in choices if _fits(words, _words(choice.label))]
    for rivals in (
        [choice for choice in fitting if _words(choice.label) == words],
        [choice for choice in fitting if _words(choice.label)[-len(words) :] == words],
        fitting,
    ):
        if len(rivals) == 1:
            return rivals[0]
    if fitting:
        raise Slip(f"{typed[:40]!r} could be {' or '.join(choice.label for choice in fitting)}. Which?")
    if words in (["q"], ["quit"], ["exit"], ["stop"]):
        raise Slip("Ctrl-C stops. To play on, choose one of these:")
    raise Slip(f"{typed[:40]!r} is not one of your choices:")


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text.casefold())


def _fits(typed: Sequence[str], label: Sequence[str]) -> bool:
    """Each typed word begins a word of the label, in order. A number must be whole: 1 is not 14."""
    rest = iter(label)
    return all(
        any(word == part if part.isdigit() else word.startswith(part) for word in rest) for part in typed
    )
