"""The course of a game of Skull: stack, bid, turn the cards, and pay for a skull."""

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
from doubloon_rules.deals import KEY_SIZE, Deal
from doubloon_rules.game import BaseGame, replace_at, without
from doubloon_rules.skull.sampling import Stacks, sample_cards
from doubloon_rules.skull.validation import refusal

STARTING_CARDS = (Card.FLOWER, Card.FLOWER, Card.FLOWER, Card.SKULL)
SUCCESSES_TO_WIN = 2


@cache
def _places(hand: tuple[Card, ...]) -> tuple[Move, ...]:
    return tuple(PLACES[card] for card in dict.fromkeys(hand))


class Game(BaseGame[Rules, View, Move]):
    """A game of Skull."""

    _rules_type = Rules
    _seat_counts = range(2, 9)

    phase: Phase
    winner: int | None
    """None until the game is over."""
    _owned: Stacks
    _calls: tuple[Call, ...]
    _past_rounds: tuple[PastRound, ...]
    _past_stacks: tuple[Stacks, ...]

    @classmethod
    def sample(cls, view: View, random: Random) -> Game:
        game = object.__new__(cls)
        game._set_out(view.seats, view.rules, Deal(random.randbytes(KEY_SIZE)), None)
        game.round, game.scores, game._starter = view.round, view.scores, view.starter
        game._past_rounds, game._past_stacks = view.past_rounds, ()
        game._calls, game._turned = view.calls, view.turned
        game.winner = view.turn if view.phase is Phase.OVER else None
        game._hands, game._stacks = hands, stacks = sample_cards(view, random)
        game._owned = tuple([tuple(sorted(hand + stack)) for hand, stack in zip(hands, stacks, strict=True)])
        game._ask_again(view)
        return game

    def _ask_again(self, view: View) -> None:
        """Lists the legal moves of a sampled game, which depend on the cards of the seat to move."""
        if view.calls:
            self._high: Call = max(view.calls, key=lambda call: call.number)
        if view.phase is Phase.BID:
            self._calls, (self.turn, number) = view.calls[:-1], view.calls[-1]
            self._call(number)
        elif view.phase is Phase.FLIP:
            self._attempt()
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

    def _refusal(self, move: object) -> str:
        return refusal(self.view(self.turn), move)

    def _make(self, move: Move) -> None:
        if isinstance(move, Place):
            self._place(move.card)
        elif isinstance(move, Bid):
            self._call(move.number)
        elif isinstance(move, Flip):
            self._flip(move.seat)
        elif isinstance(move, Discard):
            self._lose(move.card)
        else:
            self._call(0)

    def _ask(self, phase: Phase, seat: int, legal_moves: tuple[Move, ...]) -> None:
        self.phase, self.turn, self.legal_moves = phase, seat, legal_moves

    def _left_of(self, seat: int, passed: tuple[int, ...] = ()) -> int:
        """The next seat that is still in, and has not passed."""
        while True:
            seat = (seat + 1) % self.seats
            if self._owned[seat] and seat not in passed:
                return seat

    # The stacks

    def _begin(self) -> None:
        self.round, self.scores, self.winner = 0, (0,) * self.seats, None
        self._owned = (STARTING_CARDS,) * self.seats
        self._past_rounds = self._past_stacks = ()
        self._start_round(0)

    def _start_round(self, starter: int) -> None:
        self.round += 1
        self._starter = starter
        self._tell(RoundStarted, self.round, starter)
        self._clear_table()
        self._ask_for_card(starter)

    def _clear_table(self) -> None:
        self._hands = self._owned
        self._stacks: Stacks = ((),) * self.seats
        self._calls = ()
        self._turned: tuple[Turned, ...] = ()

    def _ask_for_card(self, seat: int) -> None:
        places = _places(self._hands[seat])
        if self._stacks[seat]:
            self._ask(Phase.ADD, seat, places + BIDS[1 : self._cards_on_table() + 1])
        else:
            self._ask(Phase.PREPARE, seat, places)

    def _place(self, card: Card) -> None:
        seat = self.turn
        self._hands = replace_at(self._hands, seat, without(self._hands[seat], card))
        self._stacks = replace_at(self._stacks, seat, (*self._stacks[seat], card))
        self._tell(CardPlaced, seat)
        self._ask_for_card(self._left_of(seat))

    def _cards_on_table(self) -> int:
        return sum(map(len, self._stacks))

    # The bidding

    def _call(self, number: int) -> None:
        seat = self.turn
        self._calls += (Call(seat, number),)
        if number:
            self._high = self._calls[-1]
            self._tell(BidMade, seat, number)
        else:
            self._tell(Passed, seat)
        following = self._left_of(seat, tuple([call.seat for call in self._calls if not call.number]))
        most = self._cards_on_table()
        if following == self._high.seat or number == most:
            self._attempt()
        else:
            self._ask(Phase.BID, following, (*BIDS[self._high.number + 1 : most + 1], PASS))

    # The attempt

    def _face_down(self, seat: int) -> int:
        return len(self._stacks[seat]) - [turned.seat for turned in self._turned].count(seat)

    def _attempt(self) -> None:
        challenger, bid = self._high
        if len(self._turned) == bid:
            self._succeed()
        elif self._face_down(challenger):
            self._flip(challenger)
        else:
            flips = [FLIPS[seat] for seat in range(self.seats) if self._face_down(seat)]
            self._ask(Phase.FLIP, challenger, tuple(flips))

    def _flip(self, seat: int) -> None:
        card = self._stacks[seat][self._face_down(seat) - 1]
        self._turned += (Turned(seat, card),)
        self._tell(CardTurned, seat, card)
        if card is Card.SKULL:
            self._fail(own_skull=seat == self._high.seat)
        else:
            self._attempt()

    # The aftermath

    def _succeed(self) -> None:
        challenger = self._high.seat
        self.scores = replace_at(self.scores, challenger, self.scores[challenger] + 1)
        self._tell(ChallengeEnded, challenger, True)
        self._end_round(winner=challenger if self.scores[challenger] == SUCCESSES_TO_WIN else None)

    def _fail(self, *, own_skull: bool) -> None:
        challenger = self._high.seat
        owned = self._owned[challenger]
        self._tell(ChallengeEnded, challenger, False)
        if own_skull:
            self._ask(Phase.DISCARD, challenger, tuple([DISCARDS[card] for card in dict.fromkeys(owned)]))
        else:
            self._lose(owned[self._shuffler.shuffle(self.round, len(owned))[0]])

    def _lose(self, card: Card) -> None:
        challenger = self._high.seat
        self._owned = replace_at(self._owned, challenger, without(self._owned[challenger], card))
        self._tell(CardLost, challenger, len(self._owned[challenger]))
        self._tell(LostCardSeen, challenger, card)
        still_in = [seat for seat, cards in enumerate(self._owned) if cards]
        self._end_round(winner=still_in[0] if len(still_in) == 1 else None)

    def _end_round(self, winner: int | None) -> None:
        challenger = self._high.seat
        self._past_rounds += (
            PastRound(self._starter, tuple(map(len, self._stacks)), self._calls, self._turned),
        )
        self._past_stacks += (self._stacks,)
        if winner is None:
            self._start_round(challenger if self._owned[challenger] else self._left_of(challenger))
        else:
            self.winner = winner
            self._clear_table()
            self._ask(Phase.OVER, winner, ())
