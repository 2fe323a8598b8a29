"""The interface of every game's `Batch`, which steps many games together as NumPy arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import accumulate
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doubloon.internal.faults import IllegalMove
from doubloon.internal.view import BaseView
from doubloon.internal.wire import whole_number
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.deals import KEY_SIZE, Shuffler
from doubloon_rules.game import BaseGame, MoveT, first_deal
from doubloon_rules.ruleset import Ruleset

Array: TypeAlias = NDArray[Any]
GameT = TypeVar("GameT", bound=BaseGame[Any, Any, Any])
ViewT = TypeVar("ViewT", bound=BaseView)

MAX_SIZE = 1_000_000
_NO_ACTION = -1


class BaseBatch(ABC, Generic[GameT, ViewT]):
    """Many games with the same seats and rules. Each array has one row for each game.

    An array that you have read keeps its values when the games go on. Do not write to one.
    """

    _game_type: type[GameT]
    _view_type: ClassVar[type[BaseView]]
    _over_phase: ClassVar[int]

    size: int
    """The number of games."""
    seats: int
    """The number of seats in each game."""
    rules: Any
    """The variants that the games are played with."""
    phase: Array
    """The decision that is due in each game, as an index into `PHASES`."""
    turn: Array
    """The seat whose turn it is in each game."""
    round: Array
    """The current round of each game, counted from 1."""
    scores: Array
    """The scores so far, as games x seats."""
    _legal: Array | None
    # The actions of each step so far, from which `game` rebuilds a position.
    _history: tuple[Array, ...]

    def __init__(
        self, size: int, seats: int | None = None, *, seed: int | None = None, rules: object = None
    ) -> None:
        """Starts `size` games, each with its own cards. The other arguments are those of `Game`."""
        game = self._game_type(seats, rules=rules)
        self._init_state(size, game.seats, game.rules, first_deal(seed).key)
        self._start_games()

    @classmethod
    def sample(cls, view: ViewT, size: int, rng: np.random.Generator) -> Self:
        """Returns `size` games that agree with the view, as `Game.sample` gives them.

        Raises ValueError if no game agrees with the view.
        """
        check_view(view, cls._view_type)
        _check_generator(rng)
        batch = object.__new__(cls)
        batch._init_state(size, view.seats, view.rules, rng.bytes(KEY_SIZE))  # type: ignore[attr-defined]
        batch.turn[:], batch.round[:], batch.scores[:] = view.turn, view.round, view.scores
        batch._fill_from(view, rng)
        return batch

    def __len__(self) -> int:
        return self.size

    @property
    def over(self) -> Array:
        """Whether each game has ended."""
        return np.equal(self.phase, self._over_phase)

    @property
    def legal(self) -> Array:
        """Whether each action is legal, as games x actions. A game that is over has no legal action."""
        if self._legal is None:
            self._legal = self._legal_actions()
            self._legal.flags.writeable = False
        return self._legal

    @abstractmethod
    def observe(self) -> Array:
        """Returns, as games x features, what `encode` gives for the view of each game's seat to move."""

    def apply(self, actions: ArrayLike) -> None:
        """Makes one move in each game. A game that is over ignores its action.

        Raises IllegalMove, and changes nothing, if any other action is not legal.
        """
        self._apply_checked(np.flatnonzero(~self.over), actions)

    def play_out(
        self,
        rng: np.random.Generator,
        until: Literal["round", "game"] = "round",
        policy: Callable[[Self], ArrayLike] | None = None,
    ) -> None:
        """Plays each game to the end of its current round, or to the end of the game.

        Every legal move is equally likely, unless `policy` chooses. It is given this batch, and returns an
        action for each game. The actions of games that have reached their end are ignored.
        """
        if until not in ("round", "game"):
            raise unknown_choice("value of until", until, ("round", "game"))
        if policy is None:
            _check_generator(rng)
        last_round = self.round if until == "round" else np.inf
        self._copy_arrays()
        while (rows := np.flatnonzero(~self.over & (self.round <= last_round))).size:
            if policy is None:
                self._step_at_random(rows, rng)
            else:
                self._apply_checked(rows, policy(self))

    def copy(self) -> Self:
        """Returns an independent batch in the same positions, with the same cards to come."""
        clone = object.__new__(type(self))
        vars(clone).update(vars(self))
        return clone

    def take(self, indices: ArrayLike) -> Self:
        """Returns a batch of copies of these games. Repeat an index to try moves on the same cards."""
        rows, taken = self._rows_at(indices), self.copy()
        vars(taken).update({name: values.take(rows, axis=0) for name, values in self._arrays().items()})
        taken.size, taken._rows, taken._legal = len(rows), np.arange(len(rows)), None
        taken._history = tuple(actions[rows] for actions in self._history)
        return taken

    def game(self, index: int) -> GameT:
        """Returns one of the games as a `Game`, with the same cards to come. This replays its moves."""
        [row] = self._rows_at([index])
        origin = self._origins[row]
        game = self._first_position(origin, _RowShuffler(self._shuffles, origin))
        for actions in self._history:
            if actions[row] != _NO_ACTION:
                game.apply(self._move_of(game.view(game.turn), int(actions[row])))
        return game

    def _init_state(self, size: int, seats: int, rules: Any, key: bytes) -> None:
        _check_size(size)
        self.size, self.seats, self.rules = int(size), seats, rules
        # `_origins` has each game's row in the batch that was created, before any `take`.
        self._rows = self._origins = np.arange(size)
        self.phase, self.turn, self.round = self._zeros(), self._zeros(), self._zeros()
        self.scores = self._zeros(seats)
        self._legal, self._history = None, ()
        self._shuffles = Shuffles(key, self.size, self._shuffle_size())
        self._create_arrays()

    def _rows_at(self, indices: ArrayLike) -> Array:
        """Returns the games that a NumPy index selects. Raises BadInput or IndexError for a wrong one."""
        given = np.atleast_1d(indices)
        if given.ndim > 1 or (given.size and given.dtype.kind not in "iub"):
            raise BadInput(
                "Choose games by whole numbers, or by a list with True or False for each, and not by "
                f"an array of {given.dtype} with the shape {given.shape}."
            )
        try:
            rows: Array = self._rows[given] if given.size else given
        except IndexError as error:
            raise IndexError(f"The games of this batch are 0 to {self.size - 1}: {error}.") from None
        if not rows.size:
            raise BadInput("These indices choose no game, and a batch cannot be empty. Choose at least one.")
        _check_size(len(rows))
        return rows

    def _zeros(self, *shape: int, dtype: type = np.intp) -> Array:
        return np.zeros((self.size, *shape), dtype)

    def _arrays(self) -> dict[str, Array]:
        """Returns the arrays that hold the games' state, by name."""
        state = vars(self).items()
        return {name: value for name, value in state if isinstance(value, np.ndarray) and name != "_legal"}

    def _copy_arrays(self) -> None:
        """Replaces each array by a copy, so that a step changes none that a caller or a clone holds."""
        vars(self).update({name: values.copy() for name, values in self._arrays().items()})

    def _shuffle(self, rows: Array, round_number: int) -> Array:
        """Returns the shuffle of this round for each of these games."""
        return self._shuffles.of_round(round_number).take(self._origins[rows], axis=0)

    def _apply_checked(self, rows: Array, actions: ArrayLike) -> None:
        given, legal = np.asarray(actions), self.legal
        if given.shape != (self.size,) or given.dtype.kind not in "iu":
            raise IllegalMove(
                f"Give one whole number for each of the {self.size} games, and not an array of {given.dtype} "
                f"with the shape {given.shape}. `action_of` turns a move into its number."
            )
        chosen = given[rows].astype(np.intp)
        known = (chosen >= 0) & (chosen < legal.shape[1])
        if not (allowed := known & legal[rows, chosen * known]).all():
            row = rows[allowed.argmin()]
            choices = ", ".join(map(str, np.flatnonzero(legal[row])))
            raise IllegalMove(
                f"Action {given[row]} is not legal in game {row}. The legal ones are {choices}."
            )
        self._copy_arrays()
        self._step(rows, chosen)

    def _step(self, rows: Array, actions: Array) -> None:
        """Makes legal moves in these games, in place."""
        self._record(rows, actions)
        self._apply_legal(rows, actions)

    def _step_at_random(self, rows: Array, rng: np.random.Generator) -> None:
        """Makes a random move in these games. A subclass may make more, up to the end of the round."""
        self._step(rows, random_actions(self.legal, rng)[rows])

    def _record(self, rows: Array, actions: Array) -> None:
        """Adds a step to the history, and forgets the actions that were legal before it."""
        recorded = np.full(self.size, _NO_ACTION, np.int8)
        recorded[self._index(rows)] = actions
        self._history, self._legal = (*self._history, recorded), None

    def _index(self, rows: Array) -> Array | slice:
        """Returns an index for these games. If they are all the games it is a slice, which is faster."""
        return slice(None) if len(rows) == self.size else rows

    def _clockwise(self, count: int) -> Array:
        """Returns, as games x `count`, the seats in clockwise order from the one whose turn it is."""
        orders = (np.arange(count)[:, None] + np.arange(count)) % count
        return orders.take(self.turn, axis=0)

    @abstractmethod
    def _shuffle_size(self) -> int:
        """Returns the most cards that a round shuffles."""

    @abstractmethod
    def _create_arrays(self) -> None:
        """Creates the game's own arrays."""

    @abstractmethod
    def _start_games(self) -> None:
        """Sets up the first round of every game."""

    @abstractmethod
    def _fill_from(self, view: ViewT, rng: np.random.Generator) -> None:
        """Sets every game to the view's position, and draws the hidden cards of each."""

    @abstractmethod
    def _legal_actions(self) -> Array:
        """Computes `legal`."""

    @abstractmethod
    def _apply_legal(self, rows: Array, actions: Array) -> None:
        """Makes moves that are known to be legal, and advances these games to their next decisions."""

    @abstractmethod
    def _first_position(self, row: int, shuffler: Shuffler) -> GameT:
        """Returns one of the games as it was when the batch was created."""

    @abstractmethod
    def _move_of(self, view: ViewT, action: int) -> object:
        """Returns the move that an action stands for."""


class Shuffles:
    """The shuffles of a batch. Each depends only on the key, the round and the game, and not on the moves."""

    def __init__(self, key: bytes, games: int, cards: int) -> None:
        self._seed, self._shape = int.from_bytes(key), (games, cards)
        self._by_round: dict[int, Array] = {}

    def of_round(self, round_number: int) -> Array:
        """Returns, as games x cards, the numbers from 0 in the order of each game's shuffle."""
        if round_number not in self._by_round:
            rng = np.random.default_rng([self._seed, round_number])
            # Sorting random keys, each with its number in the low byte, is faster than `rng.permuted`.
            keys = rng.integers(1 << 32, size=self._shape, dtype=np.uint32) << 8
            keys |= np.arange(self._shape[1], dtype=np.uint32)
            keys.sort(axis=1)
            self._by_round[round_number] = keys.astype(np.uint8)
        return self._by_round[round_number]


@dataclass(frozen=True)
class _RowShuffler:
    """Gives a `Game` the shuffles of one game of a batch."""

    shuffles: Shuffles
    row: int

    def shuffle(self, round_number: int, size: int) -> bytes:
        order = self.shuffles.of_round(round_number)[self.row]
        return bytes(order[order < size])


def check_view(view: object, view_type: type) -> None:
    """Raises BadInput unless this is a view of the right game."""
    if not isinstance(view, view_type):
        raise BadInput(
            f"Give a {_name_of(view_type)}, such as game.view(game.turn), and not a {_name_of(type(view))}."
        )


def _name_of(kind: type) -> str:
    """Returns a class's name with its public module, as in `doubloon.skull.View`."""
    return f"{kind.__module__.partition('._')[0]}.{kind.__name__}".removeprefix("builtins.")


def _check_size(size: int) -> None:
    if not 1 <= (whole_number(size) or 0) <= MAX_SIZE:
        raise BadInput(f"A batch has 1 to {MAX_SIZE:,} games, not {size!r}.")


def _check_generator(rng: object) -> None:
    if not isinstance(rng, np.random.Generator):
        raise BadInput("rng must be a NumPy generator, such as numpy.random.default_rng(1).")


def random_actions(legal: Array, rng: np.random.Generator) -> Array:
    """Returns a random action from each row of `legal`. A row with none gets 0."""
    games, actions = legal.shape
    positions = legal.ravel().nonzero()[0]
    if not positions.size:
        return np.zeros(games, np.intp)
    counts = np.bincount(positions // actions, minlength=games)
    picked = counts.cumsum() - counts + (rng.random(games) * counts).astype(np.intp)
    chosen: Array = positions.take(picked, mode="clip") - np.arange(games) * actions
    chosen[counts == 0] = 0
    return chosen


class Encoding:
    """A game's encoding, for code that works with any game. Raises BadInput if the game has none."""

    def __init__(self, ruleset: Ruleset) -> None:
        name = f"doubloon_rules.{ruleset.wire.field}.batch"
        if not find_spec(name):
            raise BadInput(f"{ruleset.title} has no encoding as arrays. Use its Game and its views instead.")
        module = import_module(name)
        self.version: int = module.ENCODING_VERSION
        self.action_count: int = max(where.stop for where in module.ACTIONS.values())
        self.encode: Callable[[Any], Array] = module.encode
        self.action_of: Callable[[Any, Any], int] = module.action_of
        self.move_of: Callable[[Any, int], Any] = module.move_of

    def legal(self, view: Any) -> Array:
        """Returns whether each action is legal in the view."""
        mask = np.zeros(self.action_count, bool)
        for move in view.legal_moves:
            mask[self.action_of(view, move)] = True
        return mask


def groups_of(values: Array) -> Iterator[tuple[int, Array | slice]]:
    """Yields each of these small whole numbers once, with an index that selects where it occurs."""
    present = np.bincount(values).nonzero()[0].tolist()
    for value in present:
        yield value, slice(None) if len(present) == 1 else (values == value).nonzero()[0]


def find_move(legal_moves: Iterable[MoveT], action: int, action_of: Callable[[MoveT], int]) -> MoveT:
    """Returns the legal move that has this action number. Raises IllegalMove if there is none."""
    moves = {action_of(move): move for move in legal_moves}
    if (number := whole_number(action)) is None or number not in moves:
        raise IllegalMove(f"Action {action} is not legal in this view. The legal ones are {sorted(moves)}.")
    return moves[number]


def slices_of(widths: Mapping[str, int]) -> dict[str, slice]:
    """Returns the slice of each part when parts of these widths are laid end to end."""
    ends = accumulate(widths.values())
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}
