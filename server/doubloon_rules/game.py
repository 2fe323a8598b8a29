"""The interface that every game implements: whose turn it is, what is legal, and what each seat may know."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random, SystemRandom
from typing import Any, ClassVar, Generic, Self, TypeVar

from doubloon.internal.faults import IllegalMove
from doubloon.internal.view import BaseView, ViewDraft
from doubloon.internal.wire import whole_number
from doubloon_common.errors import BadInput
from doubloon_rules.deals import KEY_SIZE, Deal, Shuffler, StoredShuffles, deal_key, secret_from_seed
from doubloon_rules.settings import as_mapping, read_rules

RulesT = TypeVar("RulesT")
ViewT = TypeVar("ViewT", bound=BaseView)
MoveT = TypeVar("MoveT")
T = TypeVar("T")
LazyEvent = tuple[Any, ...]
"""An event's class followed by its fields. Most events are never read, so they are built only on demand."""

DEFAULT_SEATS = 4


class BaseGame(ABC, Generic[RulesT, ViewT, MoveT]):
    """A game in progress. Its attributes hold only immutable values, so a shallow copy is enough."""

    _rules_type: ClassVar[type[Any]]
    _seat_counts: ClassVar[range]
    # The game's `Ruleset`, which is set when that is registered.
    _ruleset: ClassVar[Any]

    seats: int
    """The number of seats. They are numbered from 0, clockwise."""
    rules: RulesT
    """The variants that this game is played with."""
    round: int
    """The number of the current round, counted from 1."""
    phase: Any
    """The kind of decision that is due."""
    turn: int
    """The seat whose turn it is."""
    legal_moves: tuple[MoveT, ...]
    """The moves that the seat `turn` may make, sorted. It is empty once the game is over."""
    scores: tuple[int, ...]
    """The score of each seat so far."""
    _shuffler: Shuffler
    # The event log. It is None unless the referee runs the game, because a search has no use for events.
    _notes: list[LazyEvent] | None

    def __init__(
        self,
        seats: int | None = None,
        *,
        seed: int | None = None,
        rules: RulesT | Mapping[str, object] | None = None,
    ) -> None:
        """Starts a game with this many seats, or with four by default.

        With a `seed`, the cards are those of the first deal of `doubloon match --seed`. Without one they are
        random. `rules` selects variants, as the game's `Rules` or as a dict. Raises ValueError if the seat
        count or the rules cannot be played.
        """
        seats = self._default_seats() if seats is None else seats
        self._init_state(seats, self._checked_rules(seats, rules), first_deal(seed), None)
        self._start_game()

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return not self.legal_moves

    def apply(self, move: MoveT) -> None:
        """Makes a move for the seat whose turn it is.

        Raises IllegalMove, and changes nothing, if the move is not one of `legal_moves`.
        """
        legal = self.legal_moves
        # Most moves are the very object that was listed, and `is` is much quicker than `==` on cards.
        for listed in legal:
            if listed is move:
                self._apply_legal(move)
                return
        try:
            # Use the listed object, so that an equal value of another type, such as NumPy's 2, is not stored.
            move = legal[legal.index(move)]
        except ValueError:
            raise IllegalMove(self._explain_illegal(move) if legal else "The game is over.") from None
        self._apply_legal(move)

    def copy(self) -> Self:
        """Returns an independent game in the same position, with the same cards to come."""
        clone = object.__new__(type(self))
        clone.__dict__.update(self.__dict__)
        clone._notes = None
        return clone

    @abstractmethod
    def view(self, seat: int) -> ViewT:
        """Returns everything that this seat may know. Raises ValueError if there is no such seat."""

    @classmethod
    @abstractmethod
    def sample(cls, view: ViewT, random: Random) -> Self:
        """Returns a game that is consistent with the view, with the hidden cards drawn using `random`.

        A search bot calls this to get games that it can play forward. Raises ValueError if no game is
        consistent with the view.
        """

    @classmethod
    def from_replay(cls, replay: Mapping[str, Any], move: int | None = None) -> Self:
        """Returns the position just before move number `move` of a stored game, or else its end.

        `replay` is a game file as a dict, such as `Results.replay` returns. Moves count from 1. Raises
        ValueError if it is not a whole game of this kind, or has no such move.
        """
        ruleset, positions = cls._ruleset, []
        try:
            if (replay["game"], replay["rules_version"]) != (ruleset.wire.game, ruleset.version):
                raise BadInput(
                    f"This is not a game of {ruleset.title} by version {ruleset.version} of its rules."
                )
            seats, shuffles = len(replay["seats"]), StoredShuffles(replay["shuffles"])
            game = cls._with_shuffler(seats, cls._checked_rules(seats, replay["rules"]), shuffles, None)
            for name in replay["moves"]:
                positions.append(game.copy())
                game.apply({ruleset.move_name(legal): legal for legal in game.legal_moves}[name])
            is_whole = game.over and list(game.scores) == [seat["score"] for seat in replay["seats"]]
        except (KeyError, TypeError, AttributeError):
            is_whole = False
        if not is_whole:
            raise BadInput("This is not a whole game file. Give the dict from Results.replay or json.load.")
        if move is not None and whole_number(move) not in range(1, len(positions) + 1):
            raise BadInput(f"The moves of this game run from 1 to {len(positions)}, and {move!r} is not one.")
        return game if move is None else positions[move - 1]

    @classmethod
    def _with_shuffler(
        cls, seats: int, rules: RulesT, shuffler: Shuffler, log: list[LazyEvent] | None
    ) -> Self:
        """Starts a game that appends its events to `log`, if given. The seats and rules are not checked."""
        game = object.__new__(cls)
        game._init_state(seats, rules, shuffler, log)
        game._start_game()
        return game

    @classmethod
    def _default_seats(cls, bots: int | None = None) -> int:
        """Returns the allowed seat count nearest to four, or to the number of bots if that is smaller."""
        wanted = DEFAULT_SEATS if bots is None else min(bots, DEFAULT_SEATS)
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
        """Raises BadInput if the rules cannot be played, although each has the right type."""

    def _init_state(self, seats: int, rules: RulesT, shuffler: Shuffler, log: list[LazyEvent] | None) -> None:
        self.seats, self.rules, self._shuffler, self._notes = seats, rules, shuffler, log

    def _emit(self, *event: object) -> None:
        """Logs an event, given as its class followed by its fields."""
        if self._notes is not None:
            self._notes.append(event)

    def _ask(self, phase: Any, seat: int, legal_moves: tuple[MoveT, ...]) -> None:
        """Gives the turn to a seat, which must choose one of these moves."""
        self.phase, self.turn, self.legal_moves = phase, seat, legal_moves

    def _draft_view(self, seat: int) -> ViewDraft:
        """Returns an unfinished view that has the fields common to every game."""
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
    def _start_game(self) -> None:
        """Sets up the first round."""

    @abstractmethod
    def _apply_legal(self, move: MoveT) -> None:
        """Makes a move that is known to be legal, and advances to the next decision."""

    @abstractmethod
    def _explain_illegal(self, move: object) -> str:
        """Returns a message that names the rule that the move breaks, and lists the legal moves."""


def first_deal(seed: int | None) -> Deal:
    """Returns the first deal of a match with this seed, or a random deal if the seed is None."""
    if seed is None:
        return Deal(SystemRandom().randbytes(KEY_SIZE))
    try:
        return Deal(deal_key(secret_from_seed(seed), 1))
    except TypeError:
        raise BadInput(f"The seed must be a whole number, such as 1, or None, and not {seed!r}.") from None


def replace_at(values: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    """Returns a copy of the tuple with `value` at `index`."""
    changed = [*values]
    changed[index] = value
    return tuple(changed)


def without(values: tuple[T, ...], value: T) -> tuple[T, ...]:
    """Returns the cards without the first `value`. Equal cards are one object, so it compares with `is`."""
    rest, index = [*values], 0
    while rest[index] is not value:
        index += 1
    del rest[index]
    return tuple(rest)
