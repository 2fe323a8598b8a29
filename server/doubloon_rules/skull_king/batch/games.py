"""The flow of many games of Skull King at once. It follows game.py, and the tests hold it to that."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from doubloon.skull_king import Phase, Rules, View
from doubloon_rules.batch import Array, BaseBatch, groups_of
from doubloon_rules.deals import Shuffler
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
    encode,
    features,
    index_of,
    move_of,
    rule_flags,
)
from doubloon_rules.skull_king.batch.rules import NO_CARD, NO_SUIT, UNDECIDED, count_cards
from doubloon_rules.skull_king.batch.sampling import HiddenArrays, sample_hidden
from doubloon_rules.skull_king.deck import BENDT_DRAWS, GRAYBEARD
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.scoring import ALLIANCE_POINTS, WAGERS
from doubloon_rules.skull_king.validation import MAX_HAND_SIZE

BID, PLAY, CANNONBALL, CHOOSE_LEADER, DISCARD, WAGER, ADJUST_BID, OVER = range(len(PHASES))
_TIGRESS, _AS_ESCAPE, _AS_PIRATE = map(
    index_of, (deck.TIGRESS, deck.TIGRESS_AS_ESCAPE, deck.TIGRESS_AS_PIRATE)
)
_LOOT = [card.name for card in CARDS].index("loot")
_NOBODY = -1


def _actions_by_phase() -> Array:
    """Returns the actions that a position may allow, in a row for each phase and number of cards dealt."""
    allowed = np.zeros((len(PHASES), MAX_HAND_SIZE + 1, ACTION_COUNT), bool)
    for index, phase in enumerate(PHASES[:OVER]):
        allowed[index, :, ACTIONS.get(phase, ACTIONS["card"])] = True
    allowed[BID, :, ACTIONS[Phase.BID]] = np.tri(MAX_HAND_SIZE + 1, dtype=bool)
    allowed[PLAY, :, _TIGRESS] = allowed[DISCARD, :, [_AS_ESCAPE, _AS_PIRATE]] = False
    return allowed.reshape(-1, ACTION_COUNT)


_ACTIONS_BY_PHASE = _actions_by_phase()


class Batch(BaseBatch[Game, View]):
    """Many games of Skull King, for 2 to 8 seats and with any variants, that are stepped together.

    The attributes show everything, hidden cards and sealed bids included. `observe` shows only what the seat
    to move may know. With two seats, Graybeard has a third hand, and the batch plays his cards itself.

        batch = Batch.sample(view, 1024, rng)
        batch.play_out(rng, until="round")
        print(batch.scores[:, view.seat].mean())
    """

    _game_type, _over_phase = Game, OVER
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
        self._sampled: tuple[Game, HiddenArrays, Array] | None = None

    # What a seat may do and know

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

    # The start

    def _start_games(self) -> None:
        self._deal(self._rows, 1)

    def _fill_from(self, view: View, rng: np.random.Generator) -> None:
        public, sampler = Game._read_view(view)
        hidden, seats, seen = sample_hidden(sampler, self.size, rng), self.seats, encode(view)
        self._clear_table(self._rows)
        self.phase[:], self.cards_dealt[:] = PHASES.index(view.phase), view.cards_dealt
        self.leader[:], self.tricks_played[:] = view.leader, len(view.past_tricks)
        self.bids[:], self._wagers[:] = view.bids or 0, view.wagers or 0
        self._cannonballs[:] = view.cannonballs or False
        self.tricks_taken[:], self._bonuses[:] = public._tricks_taken, public._bonuses
        for seat, taker in public._alliances:
            self._alliances[:, seat, taker] += 1
        self._played[:] = seen[features(seats)["played"]]
        not_followed = seen[features(seats)["not_followed"]].reshape(-1, len(SUITS))
        self._not_followed[:] = [*np.roll(not_followed[:seats], view.seat, axis=0), *not_followed[seats:]]
        for _, card in view.trick:
            self._add_to_trick(self._rows, np.full(self.size, index_of(card)))

        self.hands = np.stack([count_cards(hand) for hand in hidden.hands], axis=1)
        if seats == 2:
            pile = hidden.hands[GRAYBEARD]
            self._graybeard[:, view.cards_dealt - pile.shape[1] : view.cards_dealt] = pile
        if self.rules.pirate_abilities:
            self._set_undealt(self._rows, hidden.undealt)
            self._discarded, self._undealt_seen = (
                count_cards(hidden.discarded),
                count_cards(hidden.undealt_seen),
            )
            self._discards_due[:] = hidden.drawn.shape[1] - hidden.discarded.shape[1]
            self._bendt_seat[:] = _NOBODY if sampler.bendt_seat is None else sampler.bendt_seat
            self._juanita_seat[:] = _NOBODY if sampler.juanita_seat is None else sampler.juanita_seat

        # The sealed choices of the seats before this one are drawn as in `Game.sample`.
        sealed, shape = self._zeros(0), (self.size, view.turn)
        if view.phase is Phase.BID:
            sealed = self.bids[:, : view.turn] = rng.binomial(view.cards_dealt, 1 / len(hidden.hands), shape)
        elif view.phase is Phase.CANNONBALL:
            sealed = self._cannonballs[:, : view.turn] = rng.random(shape) < 0.5
        elif view.phase is Phase.PLAY:
            self._advance(self._rows)
        self._sampled = public, hidden, sealed

    def _first_position(self, row: int, shuffler: Shuffler) -> Game:
        if self._sampled is None:
            return Game._with_shuffler(self.seats, self.rules, shuffler, None)
        public, hidden, sealed = self._sampled
        game = public._with_hidden_cards(hidden.of_game(row, self.seats), shuffler)
        game._sealed = tuple(sealed[row].tolist())
        return game

    # The deal and the bids

    def _apply_legal(self, rows: Array, actions: Array) -> None:
        for phase, due in groups_of(self.phase[rows]):
            first_action = ACTIONS.get(PHASES[phase], ACTIONS["card"]).start
            _HANDLERS[phase](self, rows[due], actions[due] - first_action)

    def _deal(self, rows: Array, round_number: int) -> None:
        size, hands = deck.cards_dealt(self.rules, self.seats, round_number), self.hands.shape[1]
        unshuffled = np.array([index_of(card) for card in deck.deck(self.rules)])
        cards = unshuffled.take(self._shuffle(rows, round_number))
        piles = cards[:, : hands * size].reshape(-1, hands, size)
        self._clear_table(rows)
        self.round[rows], self.cards_dealt[rows], self.hands[rows] = round_number, size, count_cards(piles)
        self.phase[rows], self.turn[rows], self.leader[rows] = BID, 0, (round_number - 1) % self.seats
        self._graybeard[rows, :size] = piles[:, GRAYBEARD]
        if self.rules.pirate_abilities:
            self._set_undealt(rows, cards[:, hands * size :])

    def _set_undealt(self, rows: Array, cards: Array) -> None:
        self._undealt[rows], self._next_draws[rows] = count_cards(cards), NO_CARD
        self._next_draws[rows, : cards.shape[1]] = cards[:, :BENDT_DRAWS]

    def _clear_table(self, rows: Array) -> None:
        tallies = self.bids, self.tricks_taken, self.tricks_played, self._bonuses, self._wagers
        cards = self._played, self._not_followed, self._discarded, self._undealt_seen
        for values in (*tallies, *cards, self._cannonballs, self._alliances):
            values[rows] = 0
        self._bendt_seat[rows] = self._juanita_seat[rows] = _NOBODY
        self._clear_trick(rows)

    def _add_sealed_choice(self, rows: Array, choices: Array, values: Array) -> Array:
        """Stores the choices of the seats to move, and returns the games in which all have now chosen."""
        choices[rows, self.turn[rows]] = values
        self.turn[rows] += 1
        finished: Array = rows[self.turn[rows] == self.seats]
        return finished

    def _bid(self, rows: Array, bids: Array) -> None:
        shown = self._add_sealed_choice(rows, self.bids, bids)
        if self.rules.cannonball:
            self.phase[shown], self.turn[shown] = CANNONBALL, 0
        else:
            self._advance(shown)

    def _choose_cannonball(self, rows: Array, fired: Array) -> None:
        self._advance(self._add_sealed_choice(rows, self._cannonballs, fired))

    # The tricks

    def _player(self, rows: Array, positions: Array | int) -> Array:
        """Returns the seat that plays at this position of each game's trick."""
        first_leaders = (self.round[rows] - 1) % 2 if self.seats == 2 else 0
        hands = self.trick.shape[1]
        seats: Array = rules.orders_of_play(self.seats).take(
            (first_leaders * hands + self.leader[rows]) * hands + positions
        )
        return seats

    def _advance(self, rows: Array) -> None:
        """Moves on to the next card of the trick, or scores the round after its last trick."""
        ended = self.tricks_played[rows] == self.cards_dealt[rows]
        if ended.any():
            self._score_round(rows[ended])
            rows = rows[~ended]
        self.phase[rows], self.turn[rows] = PLAY, self._player(rows, self._position[rows])
        if self.seats == 2 and (rows := rows[self.turn[rows] == GRAYBEARD]).size:
            # Graybeard plays his top card, and his Tigress is an Escape.
            cards = self._graybeard[rows, self.tricks_played[rows]]
            self._play(rows, np.where(cards == _TIGRESS, _AS_ESCAPE, cards))

    def _play(self, rows: Array, cards: Array) -> None:
        seats, held, led, suits = (
            self.turn[rows],
            rules.UNDECLARED[cards],
            self._suit[rows],
            rules.SUIT[cards],
        )
        # One flat index is several times as fast as an index for each axis.
        self.hands.reshape(-1)[(rows * self.hands.shape[1] + seats) * len(CARDS) + held] -= 1
        self._played.reshape(-1)[rows * len(CARDS) + held] += 1
        off_suit = np.flatnonzero((led < NO_SUIT) & (suits < NO_SUIT) & (suits != led))
        self._not_followed[rows[off_suit], seats[off_suit], led[off_suit]] = True
        self._add_to_trick(rows, cards)
        complete = self._position[rows] == self.trick.shape[1]
        if complete.any():
            self._finish_trick(rows[complete])
        self._advance(rows[self.phase[rows] == PLAY])

    def _add_to_trick(self, rows: Array, cards: Array) -> None:
        positions, suits = self._position[rows], self._suit[rows]
        self.trick.put(rows * self.trick.shape[1] + positions, cards)
        self._position[rows] = positions + 1
        self._suit[rows] = np.where(suits == UNDECIDED, rules.SUIT_IF_LED[cards], suits)

    def _clear_trick(self, rows: Array) -> None:
        self.trick[rows], self._position[rows], self._suit[rows] = NO_CARD, 0, UNDECIDED

    def _finish_trick(self, rows: Array) -> None:
        cards = self.trick[rows]
        result = rules.judge_tricks(cards)
        winners = self._player(rows, result.position)
        taken = ~result.destroyed & (winners < self.seats)
        games, takers = rows[taken], winners[taken]
        self.tricks_taken[games, takers] += 1
        self._bonuses[games, takers] += result.bonus[taken]
        if self.rules.loot:
            with_loot, positions = np.nonzero(cards[taken] == _LOOT)
            allies, looted = self._player(games[with_loot], positions), takers[with_loot]
            self._alliances[games[with_loot], allies, looted] += allies != looted
        self.leader[rows] = winners
        self.tricks_played[rows] += 1
        self._clear_trick(rows)
        if self.rules.pirate_abilities:
            self.turn[games] = takers
            self._use_abilities(games, cards[taken, result.position[taken]])

    # The pirates' abilities

    def _use_abilities(self, rows: Array, cards: Array) -> None:
        """Starts the ability of each card that took a trick, for the seat whose turn it now is."""
        self.phase[rows[cards == index_of(deck.HARRY)]] = ADJUST_BID
        cards = np.where(self.tricks_played[rows] < self.cards_dealt[rows], cards, NO_CARD)
        self.phase[rows[cards == index_of(deck.ROSIE)]] = CHOOSE_LEADER
        self.phase[rows[cards == index_of(deck.RASCAL)]] = WAGER
        shown = rows[cards == index_of(deck.JUANITA)]
        self._juanita_seat[shown], self._undealt_seen[shown] = self.turn[shown], self._undealt[shown]
        for draws in self._next_draws.T:
            drawing = rows[(cards == index_of(deck.BENDT)) & (draws[rows] != NO_CARD)]
            self.phase[drawing], self._bendt_seat[drawing] = DISCARD, self.turn[drawing]
            self.hands[drawing, self.turn[drawing], draws[drawing]] += 1
            self._undealt[drawing, draws[drawing]] -= 1
            self._discards_due[drawing] += 1

    def _choose_leader(self, rows: Array, steps: Array) -> None:
        self.leader[rows] = (self.turn[rows] + steps) % self.seats
        self._advance(rows)

    def _discard(self, rows: Array, cards: Array) -> None:
        self.hands[rows, self.turn[rows], cards] -= 1
        self._discarded[rows, cards] += 1
        self._discards_due[rows] -= 1
        self._advance(rows[self._discards_due[rows] == 0])

    def _wager(self, rows: Array, choices: Array) -> None:
        self._wagers[rows, self.turn[rows]] = np.take(WAGERS, choices)
        self._advance(rows)

    def _adjust_bid(self, rows: Array, choices: Array) -> None:
        self.bids[rows, self.turn[rows]] += choices - 1
        self._advance(rows)

    # The scores

    def _score_round(self, rows: Array) -> None:
        bids, taken, cards = self.bids[rows], self.tricks_taken[rows], self.cards_dealt[rows, None]
        bonuses, fired, exact = self._bonuses[rows], self._cannonballs[rows], bids == taken
        points = rules.bid_points(self.rules.scoring, cards, bids, taken, bonuses, fired)
        points += np.where(exact, 1, -1) * self._wagers[rows]
        if self.rules.loot:
            paid = self._alliances[rows] * exact[:, :, None] * exact[:, None, :]
            points += ALLIANCE_POINTS * (paid.sum(axis=1) + paid.sum(axis=2))
        self.scores[rows] += points
        for finished, due in groups_of(self.round[rows]):
            games = rows[due]
            if finished < len(self.rules.rounds):
                self._deal(games, finished + 1)
            else:
                self.phase[games], self.turn[games] = OVER, 0


_HANDLERS: dict[int, Callable[[Batch, Array, Array], None]] = {
    BID: Batch._bid,
    PLAY: Batch._play,
    CANNONBALL: Batch._choose_cannonball,
    CHOOSE_LEADER: Batch._choose_leader,
    DISCARD: Batch._discard,
    WAGER: Batch._wager,
    ADJUST_BID: Batch._adjust_bid,
}
