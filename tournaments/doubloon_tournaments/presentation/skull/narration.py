"""Describes a game of Skull in terminal text."""

from __future__ import annotations

from collections.abc import Sequence

from doubloon.skull import (
    Bid,
    BidMade,
    Card,
    CardLost,
    CardPlaced,
    CardTurned,
    ChallengeEnded,
    Discard,
    Event,
    Flip,
    LostCardSeen,
    Move,
    Passed,
    Phase,
    Place,
    RoundStarted,
    Rules,
    View,
)
from doubloon_common.formatting import format_count
from doubloon_rules.skull.game import STARTING_CARDS, SUCCESSES_TO_WIN
from doubloon_tournaments.presentation.narration import Choice, Heading, Narrator, Paragraph, TextTable


class SkullNarrator(Narrator):
    """The narrator for Skull. It tracks the cards and successes from the events that it is given."""

    def __init__(self, rules: Rules, names: Sequence[str]) -> None:
        super().__init__(rules, names)
        self._owned = [len(STARTING_CARDS)] * self.seats
        self._successes = [0] * self.seats
        # The card that is about to be placed, if the reader knows it.
        self._known_card: Card | None = None
        self._clear_table()

    def _clear_table(self) -> None:
        self._on_table = self._challenger = self._bid = 0
        self._turned: list[int] = []

    # Moves and events

    def describe_move(self, view: View, move: Move) -> list[Paragraph]:
        self._known_card = move.card if isinstance(move, Place) else None
        return []

    def _describe_game_event(self, event: Event) -> list[Paragraph]:
        names = self.names
        match event:
            case RoundStarted(number, starter):
                self._clear_table()
                return [Heading(f"Round {number}: {names[starter]} starts")]
            case CardPlaced(seat):
                card, self._known_card = self._known_card, None
                self._on_table += 1
                return [f"{names[seat]} places a {card or 'card'}"]
            case BidMade(seat, number):
                self._challenger, self._bid = seat, number
                return [f"{names[seat]} bids {number} of {self._on_table}"]
            case Passed(seat):
                return [f"{names[seat]} passes"]
            case CardTurned(seat, card):
                self._turned.append(seat)
                whose = "their own" if seat == self._challenger else f"{names[seat]}'s"
                count = f"{len(self._turned)} of {self._bid}"
                return [f"{names[self._challenger]} turns {whose} {card} ({count})"]
            case ChallengeEnded(seat, success):
                return [self._describe_success(seat) if success else self._describe_failure(seat)]
            case CardLost(seat, left):
                self._owned[seat] = left
                return [self._describe_loss(seat, left)]
            case LostCardSeen(seat, card):
                return [f"It was a {card}, as only {names[seat]} knows."]
        raise ValueError(f"Skull has no description for {event!r}.")

    def _describe_success(self, seat: int) -> str:
        self._successes[seat] += 1
        more = SUCCESSES_TO_WIN - self._successes[seat]
        return f"{self.names[seat]} succeeds, and {f'needs {more} more to win' if more else 'wins the game'}."

    def _describe_failure(self, seat: int) -> str:
        cost = "must choose a card to lose" if self._turned[-1] == seat else "loses a card at random"
        return f"{self.names[seat]} fails, and {cost}."

    def _describe_loss(self, seat: int, left: int) -> str:
        if left:
            return f"{self.names[seat]} has {format_count(left, 'card')} left."
        still_in = [name for name, owned in zip(self.names, self._owned, strict=True) if owned]
        ending = f" {still_in[0]} is the last one in, and wins the game." if len(still_in) == 1 else ""
        return f"{self.names[seat]} has no cards left, and is out.{ending}"

    # Decisions

    def reminder(self, view: View) -> list[Paragraph]:
        return [f"(holding {', '.join(view.hand)})"] if view.phase is Phase.PREPARE else []

    def describe_position(self, view: View) -> list[Paragraph]:
        calls = {seat: str(number or "pass") for seat, number in view.calls}
        rows = [("", "Successes", "Cards", "Bid", "Stack, top last")]
        for seat, owned in enumerate(view.cards_owned):
            counts = str(view.scores[seat]), str(owned or "out"), calls.get(seat, "")
            rows.append((self._marked_name(view, seat), *counts, _format_stack(view, seat)))
        return [TextTable(rows, "<>>><"), f"Hand: {', '.join(view.hand) or 'empty'}"]

    def question(self, view: View) -> str:
        on_table = f"the {sum(view.stack_sizes)} cards on the table"
        match view.phase:
            case Phase.PREPARE:
                return "Place a card face down."
            case Phase.ADD:
                return f"{'Place another card, or bid' if view.hand else 'Bid'} to turn some of {on_table}."
            case Phase.BID:
                return f"The bid is {view.high_bid} of {on_table}. Raise, or pass."
            case Phase.FLIP:
                return (
                    f"{format_count(view.high_bid - len(view.turned), 'more card')} to turn. Whose is next?"
                )
        return "You turned your own skull. Which card do you give up for good?"

    def _choice(self, view: View, move: Move) -> Choice:
        match move:
            case Place(card):
                return Choice(move, f"place {card}")
            case Bid(number):
                return Choice(move, f"bid {number}", number)
            case Flip(seat):
                return Choice(move, f"flip {self.names[seat]}")
            case Discard(card):
                return Choice(move, f"discard {card}")
        return Choice(move, "pass")


def _format_stack(view: View, seat: int) -> str:
    """Returns a seat's stack from bottom to top, with the face-down cards in brackets."""
    turned = [card for owner, card in view.turned if owner == seat]
    face_down = view.stack_sizes[seat] - len(turned)
    hidden = view.my_stack[:face_down] if seat == view.seat else "?" * face_down
    return " ".join([*(f"[{card}]" for card in hidden), *reversed(turned)])
