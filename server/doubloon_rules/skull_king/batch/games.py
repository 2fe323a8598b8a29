"""The flow of many games of Skull King at once. The tests check that it agrees with game.py."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from doubloon.skull_king import Phase, View
from doubloon_rules.batch import Array, groups_of
from doubloon_rules.deals import Shuffler
from doubloon_rules.skull_king import deck
from doubloon_rules.skull_king.batch import rules
from doubloon_rules.skull_king.batch.encoding import (
    ACTIONS,
    CARDS,
    PHASES,
    SUITS,
    encode,
    features,
    index_of,
)
from doubloon_rules.skull_king.batch.random_hands import RandomHands
from doubloon_rules.skull_king.batch.rules import (
    AS_ESCAPE,
    NO_CARD,
    TIGRESS,
    UNDECIDED,
    count_cards,
)
from doubloon_rules.skull_king.batch.sampling import HiddenArrays, sample_hidden
from doubloon_rules.skull_king.batch.state import (
    ADJUST_BID,
    BID,
    CANNONBALL,
    CHOOSE_LEADER,
    DISCARD,
    OVER,
    PLAY,
    WAGER,
    BaseState,
)
from doubloon_rules.skull_king.deck import BENDT_DRAWS, GRAYBEARD
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.scoring import ALLIANCE_POINTS, WAGERS

_LOOT = [card.name for card in CARDS].index("loot")
_NOBODY = -1


class Batch(BaseState):
    """Many games of Skull King, for 2 to 8 seats and with any variants, that are stepped together.

    The attributes show everything, hidden cards and sealed bids included. `observe` shows only what the seat
    to move may know. With two seats, Graybeard has a third hand, and the batch plays his cards itself.

        batch = Batch.sample(view, 1024, rng)
        batch.play_out(rng, until="round")
        print(batch.scores[:, view.seat].mean())
    """

    _sampled: tuple[Game, HiddenArrays, Array] | None = None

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
        for seat, card in view.trick:
            self._add_to_trick(self._rows, np.full(self.size, seat), np.full(self.size, index_of(card)))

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
        unshuffled = np.array([index_of(card) for card in deck.deck(self.rules)], np.uint8)
        order = self._shuffle(rows, round_number)
        piles = unshuffled.take(order[:, : hands * size]).reshape(-1, hands, size)
        self._clear_table(rows)
        self.round[rows], self.cards_dealt[rows], self.hands[rows] = round_number, size, count_cards(piles)
        self.phase[rows], self.turn[rows], self.leader[rows] = BID, 0, (round_number - 1) % self.seats
        self._graybeard[rows, :size] = piles[:, GRAYBEARD]
        if self.rules.pirate_abilities:
            self._set_undealt(rows, unshuffled.take(order[:, hands * size :]))

    def _set_undealt(self, rows: Array, cards: Array) -> None:
        self._undealt[rows], self._next_draws[rows] = count_cards(cards), NO_CARD
        self._next_draws[rows, : cards.shape[1]] = cards[:, :BENDT_DRAWS]

    def _clear_table(self, rows: Array) -> None:
        tallies = self.bids, self.tricks_taken, self.tricks_played, self._bonuses, self._wagers
        cards = self._played, self._not_followed, self._discarded, self._undealt_seen
        games = self._index(rows)
        for values in (*tallies, *cards, self._cannonballs, self._alliances):
            values[games] = 0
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
            self._play(rows, np.where(cards == TIGRESS, AS_ESCAPE, cards))

    def _play(self, rows: Array, cards: Array) -> None:
        seats, held = self.turn[rows], rules.UNDECLARED[cards]
        # One flat index is several times as fast as an index for each axis.
        self.hands.reshape(-1)[(rows * self.hands.shape[1] + seats) * len(CARDS) + held] -= 1
        self._played.reshape(-1)[rows * len(CARDS) + held] += 1
        self._add_to_trick(rows, seats, cards)
        complete = self._position[rows] == self.trick.shape[1]
        if complete.any():
            self._finish_trick(rows[complete])
        self._advance(rows[self.phase[rows] == PLAY])

    def _step_at_random(self, rows: Array, rng: np.random.Generator) -> None:
        """Plays the whole round in one quicker loop if the games are in step, and only cards are to come."""
        tricks_left = self.cards_dealt - self.tricks_played
        in_step = (self.phase == PLAY) & (self._position == 0) & (tricks_left == tricks_left[0])
        if self.seats == 2 or self.rules.pirate_abilities or len(rows) < self.size or not in_step.all():
            super()._step_at_random(rows, rng)
            return
        hands = RandomHands(self.hands)
        self._played += self.hands.sum(axis=1, dtype=np.int8)
        self.hands[:] = 0
        for _ in range(tricks_left[0]):
            for seats in rules.orders_of_play(self.seats)[0].T.take(self.leader, axis=1):
                cards = hands.play(seats, self._suit, rng)
                self._record(rows, cards)
                self._add_to_trick(rows, seats, cards)
            self._finish_trick(rows)
        self._score_round(rows)

    def _add_to_trick(self, rows: Array, seats: Array, cards: Array) -> None:
        games = self._index(rows)
        positions, led, hands = self._position[games], self._suit[games], self.trick.shape[1]
        suit_and_card = led * len(CARDS) + cards
        off_suit = rules.OFF_SUIT.take(suit_and_card).nonzero()[0]
        self._not_followed[rows[off_suit], seats[off_suit], led[off_suit]] = True
        self.trick.reshape(-1)[rows * hands + positions] = cards
        self._position[games], self._suit[games] = positions + 1, rules.NEXT_SUIT.take(suit_and_card)

    def _clear_trick(self, rows: Array) -> None:
        games = self._index(rows)
        self.trick[games], self._position[games], self._suit[games] = NO_CARD, 0, UNDECIDED

    def _finish_trick(self, rows: Array) -> None:
        cards = self.trick.take(rows, axis=0)
        result = rules.judge_tricks(cards)
        winners = self._player(rows, result.position)
        taken = ~result.destroyed & (winners < self.seats)
        games, takers = rows[taken], winners[taken]
        cells = games * self.seats + takers
        self.tricks_taken.reshape(-1)[cells] += 1
        self._bonuses.reshape(-1)[cells] += result.bonus[taken]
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
