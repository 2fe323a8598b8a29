"""The one interface of every game: whose turn it is, what they may do, and what each seat may know."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random, SystemRandom
from typing import Any, ClassVar, Generic, Self, TypeVar

from doubloon.internal.faults import IllegalMove
from doubloon.internal.view import BaseView, ViewDraft
from doubloon.internal.wire import whole_number
from doubloon_common.errors import BadInput
from doubloon_rules.deals import KEY_SIZE, Deal, Shuffler, deal_key, secret_from_seed
from doubloon_rules.settings import as_mapping, read_rules

RulesT = TypeVar("RulesT")
ViewT = TypeVar("ViewT", bound=BaseView)
MoveT = TypeVar("MoveT")
T = TypeVar("T")
Note = tuple[Any, ...]
"""An event's class and then its fields. Most events are never read, so they are not made until then."""

USUAL_SEATS = 4


class BaseGame(ABC, Generic[RulesT, ViewT, MoveT]):
    """A game in progress. Its attributes hold only immutable values, so that a copy is a shallow one."""

    _rules_type: ClassVar[type[Any]]
    _seat_counts: ClassVar[range]

    seats: int
    rules: RulesT
    round: int
    phase: Any
    turn: int
    """The seat to move."""
    legal_moves: tuple[MoveT, ...]
    """What that seat may do, sorted. Empty once the game is over."""
    scores: tuple[int, ...]
    _shuffler: Shuffler
    # Only a refereed game takes notes: a search has no use for them.
    _notes: list[Note] | None

    def __init__(
        self,
        seats: int | None = None,
        *,
        seed: int | None = None,
        rules: RulesT | Mapping[str, object] | None = None,
    ) -> None:
        """With a seed, the cards are those of the first deal of `doubloon match --seed`."""
        seats = self._usual_seats() if seats is None else seats
        self._set_out(seats, self._checked_rules(seats, rules), first_deal(seed), None)
        self._begin()

    @property
    def over(self) -> bool:
        return not self.legal_moves

    def apply(self, move: MoveT) -> None:
        """Make a move for the seat whose turn it is. Raises IllegalMove, and changes nothing, unless it
        is one of `legal_moves`."""
        legal = self.legal_moves
        # Most moves are the very object that was listed, and `is` is much quicker than `==` on cards.
        for listed in legal:
            if listed is move:
                self._make(move)
                return
        try:
            # The listed move, so that an equal of another type, such as NumPy's 2, does not get in.
            move = legal[legal.index(move)]
        except ValueError:
            raise IllegalMove(self._refusal(move) if legal else "The game is over.") from None
        self._make(move)

    def copy(self) -> Self:
        """An independent game in the same position, with the same cards to come."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._notes = None
        return twin

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """All that this seat may know."""

    @classmethod
    @abstractmethod
    def sample(cls, view: ViewT, random: Random) -> Self:
        """One of the games that agree with all that this view's seat has seen, drawn with `random`."""

    @classmethod
    def _refereed(cls, seats: int, rules: RulesT, shuffler: Shuffler, notes: list[Note]) -> Self:
        game = object.__new__(cls)
        game._set_out(seats, rules, shuffler, notes)
        game._begin()
        return game

    @classmethod
    def _usual_seats(cls, bots: int | None = None) -> int:
        """Where nobody chooses: four, or all the bots if they are fewer, as nearly as the game allows."""
        wanted = USUAL_SEATS if bots is None else min(bots, USUAL_SEATS)
        return min(cls._seat_counts, key=lambda seats: abs(seats - wanted))

    @classmethod
    def _checked_rules(cls, seats: int, rules: RulesT | Mapping[str, object] | None) -> RulesT:
        counts = cls._seat_counts
        if whole_number(seats) not in counts:
            raise BadInput(f"A table has {counts[0]} to {counts[-1]} seats, not {seats!r}.")
        checked: RulesT = read_rules(cls._rules_type, as_mapping(rules))
        cls._check_variants(seats, checked)
        return checked

    @classmethod
    def _check_variants(cls, seats: int, rules: RulesT) -> None:
        """Raises BadInput for rules that are each of the right type but cannot be played."""

    def _set_out(self, seats: int, rules: RulesT, shuffler: Shuffler, notes: list[Note] | None) -> None:
        self.seats, self.rules, self._shuffler, self._notes = seats, rules, shuffler, notes

    def _tell(self, *note: object) -> None:
        if self._notes is not None:
            self._notes.append(note)

    def _draft_view(self, seat: int) -> ViewDraft:
        """With the fields that the views of every game have."""
        if not 0 <= seat < self.seats:
            raise ValueError(f"There is no seat {seat}: they run from 0 to {self.seats - 1}.")
        view = ViewDraft()
        view.seat = seat
        view.seats = self.seats
        view.turn = self.turn
        view.rules = self.rules
        view.round = self.round
        view.phase = self.phase
        view.scores = self.scores
        view.legal_moves = self.legal_moves if seat == self.turn else ()
        return view

    @abstractmethod
    def _begin(self) -> None:
        """Set up the first round."""

    @abstractmethod
    def _make(self, move: MoveT) -> None:
        """Make a legal move, and go on to the next decision."""

    @abstractmethod
    def _refusal(self, move: object) -> str:
        """The rule that an illegal move breaks, and the legal moves."""


def first_deal(seed: int | None) -> Deal:
    return Deal(SystemRandom().randbytes(KEY_SIZE) if seed is None else deal_key(secret_from_seed(seed), 1))


def replace_at(values: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    changed = [*values]
    changed[index] = value
    return tuple(changed)


def without(values: tuple[T, ...], value: T) -> tuple[T, ...]:
    """Less the first such card. Equal cards are one object."""
    left, index = [*values], 0
    while left[index] is not value:
        index += 1
    del left[index]
    return tuple(left)
