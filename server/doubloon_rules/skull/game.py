"""The flow of a game of Skull: stacking, bidding, turning cards, and losing a card to a skull."""

from __future__ import annotations

from functools import cache
from random import Random

from doubloon.skull import (
    Bid,
    BidMade,
    Call,
    Card,
    CardLost,
    CardPlaced,
    CardTurned,
    ChallengeEnded,
    Discard,
    Flip,
    LostCardSeen,
    Move,
    Passed,
    PastRound,
    Phase,
    Place,
    RoundStarted,
    Rules,
    Turned,
    View,
)
from doubloon.skull.wire import BIDS, DISCARDS, FLIPS, PASS, PLACES
from doubloon_rules.deals import KEY_SIZE, Deal, Shuffler
from doubloon_rules.game import BaseGame, replace_at, without
from doubloon_rules.skull.sampling import Stacks, sample_cards
from doubloon_rules.skull.validation import explain_illegal

STARTING_CARDS = (Card.FLOWER, Card.FLOWER, Card.FLOWER, Card.SKULL)
SUCCESSES_TO_WIN = 2


@cache
def _place_moves(hand: tuple[Card, ...]) -> tuple[Move, ...]:
    return tuple(PLACES[card] for card in dict.fromkeys(hand))


class Game(BaseGame[Rules, View, Move]):
    """A game of Skull for 2 to 8 seats, which you can step through, copy and search.

    A move is a `Place`, `Bid`, `Pass`, `Flip` or `Discard`. A seat's score is its number of successful
    challenges.

        game = Game(seats=4, seed=1)
        while not game.over:
            game.apply(random.choice(game.legal_moves))
        print(game.winner)
    """

    _rules_type = Rules
    _seat_counts = range(2, 9)

    phase: Phase
    """The kind of decision that is due."""
    winner: int | None
    """The seat that won, or None until the game is over."""
    # Each seat's remaining cards, whether they are in its hand or on its stack.
    _owned: Stacks
    _calls: tuple[Call, ...]
    _past_rounds: tuple[PastRound, ...]
    _past_stacks: tuple[Stacks, ...]

    @classmethod
    def sample(cls, view: View, random: Random) -> Game:
        shuffler = Deal(random.randbytes(KEY_SIZE))
        return cls._with_cards(view, *sample_cards(view, random), shuffler)

    @classmethod
    def _with_cards(cls, view: View, hands: Stacks, stacks: Stacks, shuffler: Shuffler) -> Game:
        """Returns the game in the view's position in which the seats have these hands and stacks."""
        game = object.__new__(cls)
        game._init_state(view.seats, view.rules, shuffler, None)
        game.round, game.scores, game._starter = view.round, view.scores, view.starter
        game._past_rounds, game._past_stacks = view.past_rounds, ()
        game._calls, game._turned = view.calls, view.turned
        game.winner = view.turn if view.phase is Phase.OVER else None
        game._hands, game._stacks = hands, stacks
        game._owned = tuple([tuple(sorted(hand + stack)) for hand, stack in zip(hands, stacks, strict=True)])
        game._restore_turn(view)
        return game

    def _restore_turn(self, view: View) -> None:
        """Sets the phase, turn and legal moves of a sampled game. The moves depend on the sampled cards."""
        if view.calls:
            self._high: Call = max(view.calls, key=lambda call: call.number)
        if view.phase is Phase.BID:
            # Take the last call back and make it again, which finds the next seat and its legal moves.
            self._calls, (self.turn, number) = view.calls[:-1], view.calls[-1]
            self._call(number)
        elif view.phase is Phase.FLIP:
            self._continue_attempt()
        elif view.phase is Phase.DISCARD:
            self._fail(own_skull=True)
        elif view.phase is Phase.OVER:
            self._ask(Phase.OVER, view.turn, ())
        else:
            self._ask_for_card(view.turn)

    def view(self, seat: int) -> View:
        view = self._draft_view(seat)
        view.starter = self._starter
        view.hand = self._hands[seat]
        view.my_stack = self._stacks[seat]
        view.stack_sizes = tuple(map(len, self._stacks))
        view.cards_owned = tuple(map(len, self._owned))
        view.calls = self._calls
        view.turned = self._turned
        view.past_rounds = self._past_rounds
        return view.finish(View)

    def _explain_illegal(self, move: object) -> str:
        return explain_illegal(self.view(self.turn), move)

    def _apply_legal(self, move: Move) -> None:
        if isinstance(move, Place):
            self._place(move.card)
        elif isinstance(move, Bid):
            self._call(move.number)
        elif isinstance(move, Flip):
            self._flip(move.seat)
        elif isinstance(move, Discard):
            self._lose_card(move.card)
        else:
            self._call(0)

    def _left_of(self, seat: int, passed: tuple[int, ...] = ()) -> int:
        """Returns the next seat clockwise that still owns cards and is not in `passed`."""
        while True:
            seat = (seat + 1) % self.seats
            if self._owned[seat] and seat not in passed:
                return seat

    # The stacks

    def _start_game(self) -> None:
        self.round, self.scores, self.winner = 0, (0,) * self.seats, None
        self._owned = (STARTING_CARDS,) * self.seats
        self._past_rounds = self._past_stacks = ()
        self._start_round(0)

    def _start_round(self, starter: int) -> None:
        self.round += 1
        self._starter = starter
        self._emit(RoundStarted, self.round, starter)
        self._clear_table()
        self._ask_for_card(starter)

    def _clear_table(self) -> None:
        self._hands = self._owned
        self._stacks: Stacks = ((),) * self.seats
        self._calls = ()
        self._turned: tuple[Turned, ...] = ()

    def _ask_for_card(self, seat: int) -> None:
        places = _place_moves(self._hands[seat])
        if self._stacks[seat]:
            self._ask(Phase.ADD, seat, places + BIDS[1 : self._cards_on_table() + 1])
        else:
            self._ask(Phase.PREPARE, seat, places)

    def _place(self, card: Card) -> None:
        seat = self.turn
        self._hands = replace_at(self._hands, seat, without(self._hands[seat], card))
        self._stacks = replace_at(self._stacks, seat, (*self._stacks[seat], card))
        self._emit(CardPlaced, seat)
        self._ask_for_card(self._left_of(seat))

    def _cards_on_table(self) -> int:
        return sum(map(len, self._stacks))

    # The bidding

    def _call(self, number: int) -> None:
        """Makes a bid, or passes if `number` is 0."""
        seat = self.turn
        self._calls += (Call(seat, number),)
        if number:
            self._high = self._calls[-1]
            self._emit(BidMade, seat, number)
        else:
            self._emit(Passed, seat)
        next_seat = self._left_of(seat, tuple([call.seat for call in self._calls if not call.number]))
        max_bid = self._cards_on_table()
        if next_seat == self._high.seat or number == max_bid:
            self._continue_attempt()
        else:
            self._ask(Phase.BID, next_seat, (*BIDS[self._high.number + 1 : max_bid + 1], PASS))

    # The attempt

    def _count_face_down(self, seat: int) -> int:
        return len(self._stacks[seat]) - [turned.seat for turned in self._turned].count(seat)

    def _continue_attempt(self) -> None:
        """Succeeds if the bid is met. Otherwise turns the challenger's own card, or asks for a rival's."""
        challenger, bid = self._high
        if len(self._turned) == bid:
            self._succeed()
        elif self._count_face_down(challenger):
            self._flip(challenger)
        else:
            flips = [FLIPS[seat] for seat in range(self.seats) if self._count_face_down(seat)]
            self._ask(Phase.FLIP, challenger, tuple(flips))

    def _flip(self, seat: int) -> None:
        card = self._stacks[seat][self._count_face_down(seat) - 1]
        self._turned += (Turned(seat, card),)
        self._emit(CardTurned, seat, card)
        if card is Card.SKULL:
            self._fail(own_skull=seat == self._high.seat)
        else:
            self._continue_attempt()

    # The aftermath

    def _succeed(self) -> None:
        challenger = self._high.seat
        self.scores = replace_at(self.scores, challenger, self.scores[challenger] + 1)
        self._emit(ChallengeEnded, challenger, True)
        self._end_round(winner=challenger if self.scores[challenger] == SUCCESSES_TO_WIN else None)

    def _fail(self, *, own_skull: bool) -> None:
        challenger = self._high.seat
        owned = self._owned[challenger]
        self._emit(ChallengeEnded, challenger, False)
        if own_skull:
            self._ask(Phase.DISCARD, challenger, tuple([DISCARDS[card] for card in dict.fromkeys(owned)]))
        else:
            self._lose_card(owned[self._shuffler.shuffle(self.round, len(owned))[0]])

    def _lose_card(self, card: Card) -> None:
        challenger = self._high.seat
        self._owned = replace_at(self._owned, challenger, without(self._owned[challenger], card))
        self._emit(CardLost, challenger, len(self._owned[challenger]))
        self._emit(LostCardSeen, challenger, card)
        still_in = [seat for seat, cards in enumerate(self._owned) if cards]
        self._end_round(winner=still_in[0] if len(still_in) == 1 else None)

    def _end_round(self, winner: int | None) -> None:
        challenger = self._high.seat
        stack_sizes = tuple(map(len, self._stacks))
        self._past_rounds += (PastRound(self._starter, stack_sizes, self._calls, self._turned),)
        self._past_stacks += (self._stacks,)
        if winner is None:
            self._start_round(challenger if self._owned[challenger] else self._left_of(challenger))
        else:
            self.winner = winner
            self._clear_table()
            self._ask(Phase.OVER, winner, ())
