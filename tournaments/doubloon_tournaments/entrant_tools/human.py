"""A seat for a person: an SDK bot that shows the table and asks for moves. It sees only what any bot sees."""

from __future__ import annotations

import re
from collections.abc import Sequence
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
from doubloon_tournaments.replay.transcript import preamble, result_paragraphs


class Console(Protocol):
    """The display and keyboard of the person who is playing."""

    def show(self, paragraphs: Sequence[Paragraph]) -> None:
        """Displays the paragraphs."""

    def ask(self, prompt: str) -> str:
        """Returns the line that the person types. Raises Stopped if the person quits."""


class InvalidChoice(ValueError):
    """The typed text does not identify exactly one choice. The message tells the person what to do."""


def play_human_seat(match: Match, name: str, address: str, token: str, console: Console) -> None:
    """Connects to the referee as the bot `name`, and lets the person play the match's games in turn."""
    ruleset = match.setup.ruleset
    game_numbers = count(1)

    class HumanBot(BaseBot):
        _wire = ruleset.wire

        def __init__(self) -> None:
            number = next(game_numbers)
            names = [match.entries[bot].name for bot in match.schedule.seating(number - 1)]
            self._narrator = PRESENTATIONS[match.setup.game].narrator(match.setup.rules, names)
            self._forfeits: list[Forfeited] = []
            title = f"{ruleset.title}, game {number} of {match.schedule.games}. You are {name}."
            console.show([Heading(title), *preamble(match.setup, names)])
            if number == 1:
                console.show(["Answer with a choice's number, or enough of its name. Ctrl-C stops."])

        def observe(self, event: BaseEvent) -> None:
            if isinstance(event, Forfeited):
                self._forfeits.append(event)
            console.show(self._narrator.describe_event(event))

        def _decide(self, view: Any) -> Any:
            console.show(["", *self._narrator.describe_position(view), "", self._narrator.question(view)])
            move = _ask_for_move(number_choices(self._narrator.choices(view)), console)
            console.show(["", *self._narrator.describe_move(view, move)])
            return move

        def game_over(self, result: Result) -> None:
            paragraphs = result_paragraphs(self._narrator.names, result.scores, result.places, self._forfeits)
            console.show([*paragraphs, ""])

    try:
        play({match.setup.game: HumanBot}, address, token, {}, games_at_once=1, stop_on=(Stopped,))
    except SystemExit as error:
        raise MachineFailure(str(error).removeprefix("doubloon: ")) from None


def _ask_for_move(menu: dict[int, Choice], console: Console) -> Any:
    listed = Menu([f"{number:2}) {choice.label}" for number, choice in menu.items()])
    prompt = "Your choice: " if len(menu) > 1 else "Press Enter: "
    console.show([listed])
    while True:
        try:
            return parse_choice(menu, console.ask(prompt)).move
        except InvalidChoice as error:
            console.show([str(error), listed])


def number_choices(choices: Sequence[Choice]) -> dict[int, Choice]:
    """Returns the choices by menu number.

    A bid keeps its own number, and the rest get the free ones from 1.
    """
    taken = {choice.number for choice in choices}
    free = (number for number in count(1) if number not in taken)
    menu = {next(free) if choice.number is None else choice.number: choice for choice in choices}
    return dict(sorted(menu.items()))


def parse_choice(menu: dict[int, Choice], typed: str) -> Choice:
    """Returns the choice that was typed: by number, by name, or by word prefixes that fit no other choice.

    Raises InvalidChoice if the text fits none of the choices, or several.
    """
    typed = typed.strip()[:200]
    words, choices = _words(typed), list(menu.values())
    if not words:
        if len(choices) == 1 and not typed:
            return choices[0]
        raise InvalidChoice("Type the number or the name of one of these:")
    number = re.fullmatch(r"(-?\d+)[).]?", typed)
    if number and int(number[1]) in menu:
        return menu[int(number[1])]
    # A bare number that is not in the menu is more likely a typo than part of a card's name.
    matching = [] if number else [choice for choice in choices if _matches_label(words, _words(choice.label))]
    for candidates in (
        [choice for choice in matching if _words(choice.label) == words],
        [choice for choice in matching if _words(choice.label)[-len(words) :] == words],
        matching,
    ):
        if len(candidates) == 1:
            return candidates[0]
    if matching:
        labels = " or ".join(choice.label for choice in matching)
        raise InvalidChoice(f"{typed[:40]!r} could be {labels}. Which?")
    if words in (["q"], ["quit"], ["exit"], ["stop"]):
        raise InvalidChoice("Ctrl-C stops. To play on, choose one of these:")
    raise InvalidChoice(f"{typed[:40]!r} is not one of your choices:")


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text.casefold())


def _matches_label(typed: Sequence[str], label: Sequence[str]) -> bool:
    """Returns whether each typed word begins a word of the label, in order. A number must match in full."""
    rest = iter(label)
    return all(
        any(word == part if part.isdigit() else word.startswith(part) for word in rest) for part in typed
    )
