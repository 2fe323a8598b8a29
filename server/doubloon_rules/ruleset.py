"""What the referee needs to know of a game, beyond how it is played."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, ClassVar, Protocol

from doubloon.internal.wire import Wire
from doubloon_rules.game import BaseGame


class ViewEncoder(Protocol):
    """Each table has one, and hands it views in the order of play."""

    def write(self, view: Any) -> bytes:
        """The game's view message, serialized."""


class Ruleset(ABC):
    title: ClassVar[str]
    version: ClassVar[int]
    """Stored with each game. Raise it when a change would give old moves another result, and
    keep the old rules for the games that were stored with them."""
    wire: ClassVar[Wire]
    game: ClassVar[type[BaseGame[Any, Any, Any]]]
    writer: ClassVar[type[ViewEncoder]]
    tally_columns: ClassVar[tuple[str, ...]]
    """A name for each number in a row of `tally`."""
    judge: Callable[[object], dict[str, object]] | None = None
    """Answers a rule question, both as JSON holds them. Raises BadInput for a bad question."""

    @property
    def seat_counts(self) -> range:
        return self.game._seat_counts

    def usual_seats(self, bots: int | None = None) -> int:
        return self.game._usual_seats(bots)

    def check_tables(self) -> Mapping[int, Mapping[str, object]]:
        """Rules by seat count: a few tables that hold all that a bot can meet, the usual one first."""
        return {seats: {} for seats in (self.usual_seats(), self.seat_counts[0], self.seat_counts[-1])}

    @abstractmethod
    def move_code(self, move: Any) -> int:
        """The byte that stores a move. It need only tell apart the moves that are legal together."""

    def move_name(self, move: Any) -> str:
        """The same in words, for game files. Old files must stay readable, so a name never changes."""
        return str(move)

    @abstractmethod
    def most_moves(self, seats: int, rules: Any) -> int:
        """About how many decisions a long game has, for planning."""

    def merits(self, game: Any) -> Sequence[int]:
        """What a finished game's seats are placed by: more is better."""
        scores: Sequence[int] = game.scores
        return scores

    def contenders(self, game: Any) -> Set[int]:
        """The seats that can win, and that are compared with every other. Two seats outside this set
        did not compete with each other, unless one of them faulted."""
        return set(range(game.seats))

    @abstractmethod
    def tally(self, game: Any, seat: int) -> Sequence[tuple[int, ...]]:
        """A row of `tally_columns` for each round of a finished game."""
