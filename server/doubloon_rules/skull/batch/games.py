"""The flow of many games of Skull at once. The tests check that it agrees with game.py."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from doubloon.skull import Card, Rules, View
from doubloon_rules.batch import Array, BaseBatch, groups_of
from doubloon_rules.deals import Shuffler
from doubloon_rules.skull.batch.encoding import ACTION_COUNT, ACTIONS, PHASES, encode, features, move_of
from doubloon_rules.skull.game import SUCCESSES_TO_WIN, Game
from doubloon_rules.skull.sampling import STARTING_CARD_COUNT, skull_chances

PREPARE, ADD, BID, FLIP, DISCARD, OVER = range(len(PHASES))
_NONE = -1
_KIND_OF_ACTION = np.repeat(np.arange(len(ACTIONS)), [where.stop - where.start for where in ACTIONS.values()])


class Batch(BaseBatch[Game, View]):
    """Many games of Skull, for 2 to 8 seats, that are stepped together.

    The attributes show everything, hidden cards included. `observe` shows only what the seat to move knows.

        batch = Batch.sample(view, 1024, rng)
        batch.apply(numpy.full(1024, action_of(view, move)))
        batch.play_out(rng, until="game")
        print((batch.winner == view.seat).mean())
    """

    _game_type, _view_type, _over_phase = Game, View, OVER
    _move_of = staticmethod(move_of)

    rules: Rules
    cards_owned: Array
    """The number of cards in each seat's hand and stack together, as games x seats."""
    stack_sizes: Array
    """The number of cards that each seat has placed in this round, as games x seats."""
    skull_position: Array
    """Where each seat's skull is, as games x seats, or -1 if the seat has lost it.

    Positions count from 0 at the bottom of the stack. A position from the stack's size up is in the hand.
    """
    bids: Array
    """Each seat's last bid in this round, or 0, as games x seats."""
    passed: Array
    """Whether each seat has passed in this round, as games x seats."""
    turned: Array
    """How many cards have been turned from each stack in this round, as games x seats."""

    @property
    def winner(self) -> Array:
        """The seat that won each game, or -1 until it is over."""
        return np.where(self.over, self.turn, _NONE)

    @property
    def hands(self) -> Array:
        """How many flowers and how many skulls each seat has in its hand, as games x seats x 2."""
        skulls = self.skull_position >= self.stack_sizes
        return np.stack([self.cards_owned - self.stack_sizes - skulls, skulls], axis=2)

    def _shuffle_size(self) -> int:
        return STARTING_CARD_COUNT

    def _create_arrays(self) -> None:
        self.cards_owned, self.stack_sizes, self.skull_position, self.bids, self.turned = (
            self._zeros(self.seats, dtype=np.int8) for _ in range(5)
        )
        self.passed = self._zeros(self.seats, dtype=bool)
        self._flowers_shown, self._skulls_shown = (self._zeros(self.seats, dtype=np.int8) for _ in range(2))
        self._starter, self._high_bidder, self._high_bid, self._on_table = (self._zeros() for _ in range(4))
        self._sampled: tuple[View, Array] | None = None

    # What a seat may do and know

    def _own_cards(self) -> tuple[Array, Array, Array]:
        """Returns the cards owned, the stack size and the skull's position of each game's seat to move."""
        own = self._rows * self.seats + self.turn
        return self.cards_owned.take(own), self.stack_sizes.take(own), self.skull_position.take(own)

    def _legal_actions(self) -> Array:
        legal, phase = self._zeros(ACTION_COUNT, dtype=bool), self.phase
        owned, placed, skull = self._own_cards()
        place, discard = ACTIONS["place"].start, ACTIONS["discard"].start
        legal[:, place] = (phase <= ADD) & (owned - placed > (skull >= placed))
        legal[:, place + 1] = (phase <= ADD) & (skull >= placed)
        most = np.where((phase == ADD) | (phase == BID), self._on_table, 0)
        legal[:, ACTIONS["bid"]] = _UP_TO.take(most, axis=0) & ~_UP_TO.take(self._high_bid, axis=0)
        legal[:, ACTIONS["pass"].start] = phase == BID
        rows = np.flatnonzero(phase == FLIP)[:, None]
        rivals = (self.turn[rows] + np.arange(1, self.seats)) % self.seats
        face_down = self.stack_sizes[rows, rivals] > self.turned[rows, rivals]
        legal[rows, ACTIONS["flip"].start + np.arange(self.seats - 1)] = face_down
        legal[:, discard] = (phase == DISCARD) & (owned > 1)
        legal[:, discard + 1] = phase == DISCARD
        return legal

    def observe(self) -> Array:
        where, seats = features(self.seats), self._clockwise(self.seats)
        owned, placed, skull = self._own_cards()
        in_hand = skull >= placed
        parts = {
            "phase": self.phase[:, None] == np.arange(len(PHASES)),
            "hand": np.column_stack([owned - placed - in_hand, in_hand]),
            "skull_in_stack": np.where(in_hand, _NONE, skull)[:, None] == np.arange(STARTING_CARD_COUNT),
            "high_bid": self._high_bid[:, None],
            "starter": seats == self._starter[:, None],
            "high_bidder": seats == self._high_bidder[:, None],
        }
        clockwise = self._rows[:, None] * self.seats + seats
        parts |= {name: values.take(clockwise) for name, values in self._public_by_seat().items()}
        observed = self._zeros(where["skulls_shown"].stop, dtype=np.int8)
        for name, values in parts.items():
            observed[:, where[name]] = values
        return observed

    def _public_by_seat(self) -> dict[str, Array]:
        """Returns the arrays of games x seats that every seat can see, by their names in `features`."""
        return {
            "scores": self.scores,
            "cards_owned": self.cards_owned,
            "stack_sizes": self.stack_sizes,
            "bids": self.bids,
            "passed": self.passed,
            "turned": self.turned,
            "flowers_shown": self._flowers_shown,
            "skulls_shown": self._skulls_shown,
        }

    # The start

    def _start_games(self) -> None:
        self.cards_owned[:] = STARTING_CARD_COUNT
        self._clear_table(self._rows)
        self._start_round(self._rows, self.turn)

    def _fill_from(self, view: View, rng: np.random.Generator) -> None:
        seen = encode(view)
        for name, values in self._public_by_seat().items():
            values[:] = np.roll(seen[features(self.seats)[name]], view.seat)
        self.phase[:], self._starter[:] = PHASES.index(view.phase), view.starter
        self._high_bid[:], self._on_table[:] = view.high_bid, sum(view.stack_sizes)
        self._high_bidder[:] = _NONE if view.high_bidder is None else view.high_bidder
        own = view.my_stack + view.hand
        self.skull_position[:, view.seat] = own.index(Card.SKULL) if Card.SKULL in own else _NONE
        for seat, chance in skull_chances(view).items():
            turned = [card for owner, card in view.turned if owner == seat]
            face_down = view.stack_sizes[seat] - len(turned)
            hidden = [*range(face_down), *range(view.stack_sizes[seat], view.cards_owned[seat])]
            positions = rng.choice([face_down] if Card.SKULL in turned else hidden or [_NONE], self.size)
            self.skull_position[:, seat] = np.where(rng.random(self.size) < chance, positions, _NONE)
        self._sampled = view, self.skull_position

    def _first_position(self, row: int, shuffler: Shuffler) -> Game:
        if self._sampled is None:
            return Game._with_shuffler(self.seats, self.rules, shuffler, None)
        view, skulls = self._sampled
        hands, stacks = [], []
        for owned, placed, skull in zip(view.cards_owned, view.stack_sizes, skulls[row], strict=True):
            cards = tuple(Card.SKULL if position == skull else Card.FLOWER for position in range(owned))
            hands.append(tuple(sorted(cards[placed:])))
            stacks.append(cards[:placed])
        return Game._with_cards(view, tuple(hands), tuple(stacks), shuffler)

    # The stacks

    def _apply_legal(self, rows: Array, actions: Array) -> None:
        for kind, due in groups_of(_KIND_OF_ACTION[actions]):
            name = list(ACTIONS)[kind]
            _HANDLERS[name](self, rows[due], actions[due] - ACTIONS[name].start)

    def _left_of(self, rows: Array, seats: Array) -> Array:
        """Returns the next seat clockwise that still owns cards and has not passed."""
        seats, searching = seats.copy(), np.arange(len(rows))
        while searching.size:
            seats[searching] = (seats[searching] + 1) % self.seats
            found = rows[searching] * self.seats + seats[searching]
            searching = searching[(self.cards_owned.take(found) == 0) | self.passed.take(found)]
        return seats

    def _start_round(self, rows: Array, starters: Array) -> None:
        self.round[rows] += 1
        self.phase[rows], self.turn[rows], self._starter[rows] = PREPARE, starters, starters

    def _clear_table(self, rows: Array) -> None:
        for values in (self.stack_sizes, self.bids, self.passed, self.turned, self._high_bid, self._on_table):
            values[rows] = 0
        self._high_bidder[rows] = _NONE

    def _place(self, rows: Array, is_skull: Array) -> None:
        seats = self.turn[rows]
        placed, skull = self.stack_sizes[rows, seats], self.skull_position[rows, seats]
        # A skull that stays in the hand must stay above the stack.
        self.skull_position[rows, seats] = np.where(is_skull, placed, skull + (skull == placed))
        self.stack_sizes[rows, seats] += 1
        self._on_table[rows] += 1
        self.turn[rows] = seats = self._left_of(rows, seats)
        self.phase[rows] = np.where(self.stack_sizes[rows, seats] > 0, ADD, PREPARE)

    # The bidding

    def _bid(self, rows: Array, choices: Array) -> None:
        self.bids[rows, self.turn[rows]] = self._high_bid[rows] = choices + 1
        self._high_bidder[rows] = self.turn[rows]
        self._continue_bidding(rows)

    def _pass(self, rows: Array, _: Array) -> None:
        self.passed[rows, self.turn[rows]] = True
        self._continue_bidding(rows)

    def _continue_bidding(self, rows: Array) -> None:
        self.phase[rows], self.turn[rows] = BID, self._left_of(rows, self.turn[rows])
        ended = (self.turn[rows] == self._high_bidder[rows]) | (self._high_bid[rows] == self._on_table[rows])
        rows = rows[ended]
        self.turn[rows] = challengers = self._high_bidder[rows]
        self._turn_cards(
            rows, challengers, np.minimum(self._high_bid[rows], self.stack_sizes[rows, challengers])
        )

    # The attempt

    def _flip(self, rows: Array, choices: Array) -> None:
        self._turn_cards(rows, (self.turn[rows] + choices + 1) % self.seats, 1)

    def _turn_cards(self, rows: Array, seats: Array, count: Array | int) -> None:
        """Turns up to `count` cards of each of these stacks, and stops at a skull."""
        face_down = self.stack_sizes[rows, seats] - self.turned[rows, seats]
        skull = self.skull_position[rows, seats]
        failed = (skull < face_down) & (skull >= face_down - count)
        turned = np.where(failed, face_down - skull, count).astype(np.int8)
        self.turned[rows, seats] += turned
        self._flowers_shown[rows, seats] += turned - failed
        self._skulls_shown[rows, seats] += failed
        own_skull = failed & (seats == self.turn[rows])
        self.phase[rows] = np.where(own_skull, DISCARD, FLIP)
        met = rows[~failed & (self.turned[rows].sum(axis=1) == self._high_bid[rows])]
        self.scores[met, self.turn[met]] += 1
        losing = rows[failed & ~own_skull]
        self._remove_card(losing, self._loses_skull(losing))
        self._end_round(np.concatenate([met, losing]))

    # The aftermath

    def _loses_skull(self, rows: Array) -> Array:
        """Returns whether the card that each challenger loses at random is its skull, which sorts last."""
        owned = self.cards_owned[rows, self.turn[rows]]
        orders = np.zeros((len(rows), STARTING_CARD_COUNT), np.uint8)
        for round_number, due in groups_of(self.round[rows]):
            orders[due] = self._shuffle(rows[due], round_number)
        lost = orders[np.arange(len(rows)), (orders < owned[:, None]).argmax(axis=1)]
        is_last: Array = lost == owned - 1
        return is_last

    def _discard(self, rows: Array, is_skull: Array) -> None:
        self._remove_card(rows, is_skull == 1)
        self._end_round(rows)

    def _remove_card(self, rows: Array, is_skull: Array) -> None:
        self.cards_owned[rows, self.turn[rows]] -= 1
        self.skull_position[rows[is_skull], self.turn[rows[is_skull]]] = _NONE

    def _end_round(self, rows: Array) -> None:
        self._clear_table(rows)
        self.skull_position[rows] = np.minimum(self.skull_position[rows], 0)
        challengers = self.turn[rows]
        next_seats = self._left_of(rows, challengers)
        self.turn[rows] = seats = np.where(self.cards_owned[rows, challengers] > 0, challengers, next_seats)
        over = (self.scores[rows, seats] == SUCCESSES_TO_WIN) | (self._left_of(rows, seats) == seats)
        self.phase[rows[over]] = OVER
        self._start_round(rows[~over], seats[~over])


_BID_COUNT = ACTIONS["bid"].stop - ACTIONS["bid"].start
_UP_TO = np.tri(_BID_COUNT + 1, _BID_COUNT, -1, dtype=bool)
"""For each number, which bids are at most that number."""
_HANDLERS: dict[str, Callable[[Batch, Array, Array], None]] = {
    "place": Batch._place,
    "bid": Batch._bid,
    "pass": Batch._pass,
    "flip": Batch._flip,
    "discard": Batch._discard,
}
