"""The `Ruleset` interface: what the referee needs to know about a game, apart from how it is played."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any, ClassVar, Protocol

from doubloon.internal.wire import Wire
from doubloon_rules.game import BaseGame


class ViewEncoder(Protocol):
    """Serializes views. Each table has its own encoder, and passes it views in the order of play."""

    def encode(self, view: Any) -> bytes:
        """Returns the view as the game's serialized view message."""


class Ruleset(ABC):
    """One version of one game's rules, with the means to store its moves and rank its seats."""

    title: ClassVar[str]
    """The game's name as it is shown to people."""
    version: ClassVar[int]
    """The version of the rules, which is stored with each game. Increase it when a change would give stored
    moves a different result, and keep the old rules registered for the games that were played under them."""
    wire: ClassVar[Wire]
    """Converts the game's rules, moves and events to and from protocol messages."""
    game: ClassVar[type[BaseGame[Any, Any, Any]]]
    view_encoder: ClassVar[type[ViewEncoder]]
    tally_columns: ClassVar[tuple[str, ...]]
    """The name of each number in a row of `tally`."""
    judge: Callable[[object], dict[str, object]] | None = None
    """Answers a rule question. Question and answer are JSON values. Raises BadInput for a bad question."""

    @property
    def rules_type(self) -> type[Any]:
        """The game's `Rules` dataclass."""
        return self.game._rules_type

    @property
    def seat_counts(self) -> range:
        """The numbers of seats that the game can be played with."""
        return self.game._seat_counts

    def default_seats(self, bots: int | None = None) -> int:
        """Returns the default seat count, which is lower if there are too few `bots` to fill it."""
        return self.game._default_seats(bots)

    def check_tables(self) -> Mapping[int, Mapping[str, object]]:
        """Returns the tables that `doubloon check` plays, as rules by seat count.

        Together they cover every situation that a bot can meet. The default table comes first.
        """
        return {seats: {} for seats in (self.default_seats(), self.seat_counts[0], self.seat_counts[-1])}

    @abstractmethod
    def move_code(self, move: Any) -> int:
        """Returns the byte that stores a move. Only moves that can be legal together need distinct codes."""

    def move_name(self, move: Any) -> str:
        """Returns the move's name in game files. A name never changes, since old files must stay readable."""
        return str(move)

    @abstractmethod
    def estimated_moves(self, seats: int, rules: Any) -> int:
        """Returns roughly how many moves a long game has. It is used to size work and to estimate times."""

    def ranking_scores(self, game: Any) -> Sequence[int]:
        """Returns the number by which each seat of a finished game is ranked. Higher is better."""
        scores: Sequence[int] = game.scores
        return scores

    def large_margin(self, seats: int, rules: Any) -> int | None:
        """Returns the points that are at stake in one large round, or None if margins do not measure skill.

        `compare --by score` needs it as the scale of the scores, and charges it for a forfeit.
        """
        return None

    def contenders(self, game: Any) -> Set[int]:
        """Returns the seats of a finished game that can win, and that ratings compare with every other seat.

        Two seats outside this set are not compared with each other, unless one of them faulted.
        """
        return set(range(game.seats))

    @abstractmethod
    def tally(self, game: Any, seat: int) -> Sequence[tuple[int, ...]]:
        """Returns a seat's statistics in a finished game: one row of `tally_columns` for each round."""
