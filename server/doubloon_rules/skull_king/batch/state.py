"""The arrays that hold many games of Skull King, and what a seat may do and know in each."""

from __future__ import annotations

import numpy as np

from doubloon.skull_king import Phase, Rules, View
from doubloon_rules.batch import Array, BaseBatch
from doubloon_rules.skull_king import deck
from doubloon_rules.skull_king.batch import rules
from doubloon_rules.skull_king.batch.encoding import (
    ACTION_COUNT,
    ACTIONS,
    CARDS,
    MAX_LEAD,
    PHASES,
    POINTS_PER_UNIT,
    SUITS,
    features,
    move_of,
    rule_flags,
)
from doubloon_rules.skull_king.batch.rules import (
    AS_ESCAPE,
    AS_PIRATE,
    NO_CARD,
    TIGRESS,
)
from doubloon_rules.skull_king.deck import BENDT_DRAWS, GRAYBEARD
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.validation import MAX_HAND_SIZE

BID, PLAY, CANNONBALL, CHOOSE_LEADER, DISCARD, WAGER, ADJUST_BID, OVER = range(len(PHASES))


def _actions_by_phase() -> Array:
    """Returns the actions that a position may allow, in a row for each phase and number of cards dealt."""
    allowed = np.zeros((len(PHASES), MAX_HAND_SIZE + 1, ACTION_COUNT), bool)
    for index, phase in enumerate(PHASES[:OVER]):
        allowed[index, :, ACTIONS.get(phase, ACTIONS["card"])] = True
    allowed[BID, :, ACTIONS[Phase.BID]] = np.tri(MAX_HAND_SIZE + 1, dtype=bool)
    allowed[PLAY, :, TIGRESS] = allowed[DISCARD, :, [AS_ESCAPE, AS_PIRATE]] = False
    return allowed.reshape(-1, ACTION_COUNT)


_ACTIONS_BY_PHASE = _actions_by_phase()


class BaseState(BaseBatch[Game, View]):
    """The positions of many games. `Batch` adds the moves that lead from one position to the next."""

    _game_type, _view_type, _over_phase = Game, View, OVER
    _move_of = staticmethod(move_of)

    rules: Rules
    cards_dealt: Array
    """The number of cards that each seat was dealt in each game's current round."""
    hands: Array
    """How many of each card each seat holds, as games x seats x `CARDS`."""
    bids: Array
    """The bids, as games x seats. A bid that is yet to be made is 0."""
    tricks_taken: Array
    """The tricks taken in this round, as games x seats."""
    tricks_played: Array
    """The number of finished tricks in each game's current round."""
    leader: Array
    """The seat that leads each game's current trick."""
    trick: Array
    """The current trick in order of play, as games x seats. It holds indices into `CARDS`, and then -1."""

    def _shuffle_size(self) -> int:
        return len(deck.deck(self.rules))

    def _create_arrays(self) -> None:
        seats, hands, cards = self.seats, deck.hand_count(self.seats), len(CARDS)
        self.cards_dealt, self.tricks_played, self.leader = self._zeros(), self._zeros(), self._zeros()
        self.bids, self.tricks_taken = self._zeros(seats), self._zeros(seats)
        self.hands, self.trick = self._zeros(hands, cards, dtype=np.int8), self._zeros(hands)
        self._position, self._suit = self._zeros(), self._zeros()
        self._bonuses, self._wagers = self._zeros(seats), self._zeros(seats)
        self._cannonballs = self._zeros(seats, dtype=bool)
        # For each seat, how many of its Loot cards each seat took.
        self._alliances = self._zeros(seats, seats, dtype=np.int8)
        self._played = self._zeros(cards, dtype=np.int8)
        self._not_followed = self._zeros(hands, len(SUITS), dtype=bool)
        # Graybeard's card for each trick of the round.
        self._graybeard = self._zeros(MAX_HAND_SIZE, dtype=np.int8)
        self._undealt, self._discarded, self._undealt_seen = (
            self._zeros(cards, dtype=np.int8) for _ in range(3)
        )
        self._next_draws, self._discards_due = self._zeros(BENDT_DRAWS), self._zeros()
        self._bendt_seat, self._juanita_seat = self._zeros(), self._zeros()

    def _player(self, rows: Array, positions: Array | int) -> Array:
        """Returns the seat that plays at this position of each game's trick."""
        first_leaders = (self.round[rows] - 1) % 2 if self.seats == 2 else 0
        hands = self.trick.shape[1]
        seats: Array = rules.orders_of_play(self.seats).take(
            (first_leaders * hands + self.leader[rows]) * hands + positions
        )
        return seats

    def _own_hands(self) -> Array:
        """Returns the hand of each game's seat to move. `take` is several times as fast as indexing."""
        own = self._rows * self.hands.shape[1] + self.turn
        hands: Array = self.hands.reshape(-1, len(CARDS)).take(own, axis=0)
        return hands

    def _legal_actions(self) -> Array:
        legal: Array = _ACTIONS_BY_PHASE.take(self.phase * (MAX_HAND_SIZE + 1) + self.cards_dealt, axis=0)
        legal[:, ACTIONS["card"]] &= rules.playable_cards(self._own_hands(), self._suit)
        if self.rules.pirate_abilities:
            legal[:, ACTIONS[Phase.CHOOSE_LEADER]][:, self.seats :] = False
            bids, lower = self.bids[self._rows, self.turn], ACTIONS[Phase.ADJUST_BID].start
            legal[:, lower] &= bids > 0
            legal[:, lower + 2] &= bids < self.cards_dealt
        return legal

    def observe(self) -> Array:
        rows, turn, where = self._rows, self.turn, features(self.seats)
        seats = self._clockwise(self.seats)
        hands = seats if self.seats > 2 else np.column_stack([seats, np.full(self.size, GRAYBEARD)])

        def by_seat(values: Array) -> Array:
            return values[rows[:, None], seats]

        parts = {
            "phase": self.phase[:, None] == np.arange(len(PHASES)),
            "rules": np.array([rule_flags(self.rules)]),
            "round": self.round,
            "rounds_left": len(self.rules.rounds) - self.round,
            "cards_dealt": self.cards_dealt,
            "tricks_left": self.cards_dealt - self.tricks_played,
            "hand": self._own_hands(),
            "played": self._played,
            "discarded": self._discarded * (self._bendt_seat == turn)[:, None],
            "undealt_seen": self._undealt_seen * (self._juanita_seat == turn)[:, None],
            "suit_to_follow": self._suit[:, None] == np.arange(len(SUITS)),
            "not_followed": self._not_followed[rows[:, None], hands],
            "leader": hands == self.leader[:, None],
            "bids": by_seat(self.bids) * (self.phase != BID)[:, None],
            "tricks_taken": by_seat(self.tricks_taken),
            "cannonballs": by_seat(self._cannonballs) * (self.phase != CANNONBALL)[:, None],
            "wagers": by_seat(self._wagers) // POINTS_PER_UNIT,
            "lead": np.clip(
                (self.scores[rows, turn, None] - by_seat(self.scores)) // POINTS_PER_UNIT, -MAX_LEAD, MAX_LEAD
            ),
        }
        observed = self._zeros(where["lead"].stop, dtype=np.int8)
        for name, values in parts.items():
            observed[:, where[name]] = values.reshape(len(values), -1)
        games, positions = np.nonzero(self.trick != NO_CARD)
        players = self._player(games, positions)
        relative = np.where(players < self.seats, (players - turn[games]) % self.seats, players)
        observed[games, where["trick"].start + relative * len(CARDS) + self.trick[games, positions]] = 1
        return observed
