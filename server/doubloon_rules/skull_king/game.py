"""The flow of a game of Skull King: dealing, bidding, playing the tricks and scoring each round."""

from __future__ import annotations

from functools import lru_cache
from operator import add, attrgetter, itemgetter
from random import Random
from typing import Any

from doubloon.skull_king import (
    AllianceMade,
    BidAdjusted,
    BidsShown,
    CannonballsShown,
    Card,
    CardDiscarded,
    CardPlayed,
    CardsDrawn,
    HandDealt,
    Kind,
    LeaderChosen,
    Move,
    Phase,
    Play,
    RoundScored,
    RoundStarted,
    Rules,
    TrickEnded,
    UndealtSeen,
    View,
    WagerMade,
)
from doubloon.skull_king.wire import PLAYS
from doubloon_rules.deals import KEY_SIZE, Deal, Shuffler
from doubloon_rules.game import BaseGame, replace_at, without
from doubloon_rules.skull_king.deck import (
    BENDT,
    BENDT_DRAWS,
    HARRY,
    JUANITA,
    RASCAL,
    ROSIE,
    TIGRESS,
    TIGRESS_AS_ESCAPE,
    cards_dealt,
    deck,
    hand_count,
    in_order,
)
from doubloon_rules.skull_king.sampling import CardSampler, HiddenCards
from doubloon_rules.skull_king.scoring import WAGERS, SheetLine, round_score
from doubloon_rules.skull_king.tricks import judge_trick, legal_cards, order_of_play, suit_to_follow
from doubloon_rules.skull_king.validation import check_variants, explain_illegal

# These are looked up once, because they are needed for every card that is played.
_PLAY, _CARD = Phase.PLAY, attrgetter("card")


class Game(BaseGame[Rules, View, Move]):
    """A game of Skull King for 2 to 8 seats, which you can step through, copy and search.

    A move is the value that a bot's method for the current `phase` would return: a `Card` to play or discard,
    a bool for the cannonball, and otherwise an int. With two seats, the game plays Graybeard's cards itself.

        game = Game(seats=4, seed=1, rules={"kraken": True})
        while not game.over:
            game.apply(random.choice(game.legal_moves))
        print(game.scores)
    """

    _rules_type = Rules
    _seat_counts = range(2, 9)
    _check_variants = staticmethod(check_variants)

    phase: Phase
    """The kind of decision that is due."""
    # The score sheet: for each finished round, one line for each seat.
    _sheet: tuple[tuple[SheetLine, ...], ...]

    @classmethod
    def sample(cls, view: View, random: Random) -> Game:
        (public_game, sampler), shuffler = cls._read_view(view), Deal(random.randbytes(KEY_SIZE))
        game = public_game._with_hidden_cards(sampler.sample(random), shuffler)
        if view.phase is Phase.BID:
            # The sealed bids are binomial. Uniform bids would add up to several times the number of tricks.
            share, cards = 1 / hand_count(view.seats), range(view.cards_dealt)
            game._sealed = tuple([sum([random.random() < share for _ in cards]) for _ in range(view.turn)])
        elif view.phase is Phase.CANNONBALL:
            game._sealed = tuple([random.random() < 0.5 for _ in range(view.turn)])
        return game

    def _with_hidden_cards(self, hidden: HiddenCards, shuffler: Shuffler) -> Game:
        """Returns a copy of a game from `_read_view` that has these cards, but no sealed choices yet."""
        game = self.copy()
        game._shuffler = shuffler
        game._hands, game._undealt, game._drawn, game._discarded, game._undealt_seen = hidden
        if game.phase is Phase.PLAY:
            game._advance()
        elif game.phase is Phase.DISCARD:
            game._ask_for_discard(game.turn)
        return game

    @classmethod
    @lru_cache(maxsize=8)
    def _read_view(cls, view: View) -> tuple[Game, CardSampler]:
        """Returns a game with only the view's public state, and a sampler for the hidden cards.

        The result is cached because a search samples one view many times.
        """
        game, sampler, winning_play = object.__new__(cls), CardSampler(view), None
        game._init_state(view.seats, view.rules, Deal(b""), None)
        game.round, game.scores, game._cards_dealt = view.round, view.scores, view.cards_dealt
        game._sheet = ()
        game._clear_table()
        for trick in view.past_tricks:
            game._trick = trick
            winning_play = game._finish_trick()
        game._give_lead(view.leader)
        game._trick = view.trick
        game._bendt_seat, game._juanita_seat = sampler.bendt_seat, sampler.juanita_seat
        game._bids, game._cannonballs, game._wagers = view.bids, view.cannonballs, view.wagers
        if winning_play and view.phase in (Phase.CHOOSE_LEADER, Phase.WAGER, Phase.ADJUST_BID):
            game._use_ability(winning_play)
        else:
            sealed = {Phase.BID: tuple(range(view.cards_dealt + 1)), Phase.CANNONBALL: (False, True)}
            game._ask(view.phase, view.turn, sealed.get(view.phase, ()))
        return game, sampler

    def view(self, seat: int) -> View:
        has_bendt = seat == self._bendt_seat
        view = self._draft_view(seat)
        view.cards_dealt = self._cards_dealt
        view.hand = self._hands[seat]
        view.leader = self._order[0]
        view.bids = self._bids
        view.cannonballs = self._cannonballs
        view.wagers = self._wagers
        view.tricks_taken = self._tricks_taken
        view.trick = self._trick
        view.past_tricks = self._past_tricks
        view.drawn = self._drawn if has_bendt else ()
        view.discarded = self._discarded if has_bendt else ()
        view.undealt_seen = self._undealt_seen if seat == self._juanita_seat else ()
        return view.finish(View)

    def _explain_illegal(self, move: object) -> str:
        return explain_illegal(self.view(self.turn), move)

    def _apply_legal(self, move: Any) -> None:
        if self.phase is _PLAY:
            self._play(move)
        else:
            _HANDLERS[self.phase](self, move)

    # The deal and the bids

    def _start_game(self) -> None:
        self.scores = (0,) * self.seats
        self._sheet = ()
        self._deal(1)

    def _deal(self, round_number: int) -> None:
        self.round = round_number
        self._cards_dealt = size = cards_dealt(self.rules, self.seats, round_number)
        unshuffled = deck(self.rules)
        cards = itemgetter(*self._shuffler.shuffle(round_number, len(unshuffled)))(unshuffled)
        piles = [cards[hand * size : (hand + 1) * size] for hand in range(hand_count(self.seats))]
        # Graybeard's pile is not sorted, because he plays it from the top.
        self._hands = (*map(in_order, piles[: self.seats]), *piles[self.seats :])
        self._undealt = cards[len(piles) * size :]
        self._clear_table()
        self._emit(RoundStarted, round_number, size, self._order[0])
        for seat in range(self.seats):
            self._emit(HandDealt, seat, self._hands[seat])
        self._ask(Phase.BID, 0, tuple(range(size + 1)))

    def _clear_table(self) -> None:
        self._sealed: tuple[Any, ...] = ()
        self._bids: tuple[int, ...] = ()
        self._cannonballs: tuple[bool, ...] = ()
        self._wagers: tuple[int, ...] = ()
        self._tricks_taken = self._bonuses = (0,) * self.seats
        self._alliances: tuple[tuple[int, int], ...] = ()
        self._trick: tuple[Play, ...] = ()
        self._past_tricks: tuple[tuple[Play, ...], ...] = ()
        self._bendt_seat: int | None = None
        self._juanita_seat: int | None = None
        self._drawn: tuple[Card, ...] = ()
        self._discarded: tuple[Card, ...] = ()
        self._undealt_seen: tuple[Card, ...] = ()
        self._give_lead((self.round - 1) % self.seats)

    def _add_sealed_choice(self, choice: int) -> tuple[Any, ...]:
        """Stores a seat's sealed choice. Returns all the choices if it was the last, and otherwise ()."""
        self._sealed += (choice,)
        if len(self._sealed) < self.seats:
            self.turn += 1
            return ()
        shown, self._sealed = self._sealed, ()
        return shown

    def _bid(self, bid: int) -> None:
        self._bids = self._add_sealed_choice(bid)
        if self._bids:
            self._emit(BidsShown, self._bids)
            if self.rules.cannonball:
                self._ask(Phase.CANNONBALL, 0, (False, True))
            else:
                self._advance()

    def _choose_cannonball(self, cannonball: bool) -> None:
        self._cannonballs = self._add_sealed_choice(cannonball)
        if self._cannonballs:
            self._emit(CannonballsShown, self._cannonballs)
            self._advance()

    # The tricks

    def _give_lead(self, leader: int) -> None:
        self._order = order_of_play(self.seats, leader, (self.round - 1) % self.seats)

    def _advance(self) -> None:
        """Moves on to the next card of the trick, or scores the round after its last trick."""
        if len(self._past_tricks) == self._cards_dealt:
            self._score_round()
            return
        trick = self._trick
        self.turn = seat = self._order[len(trick)]
        hand = self._hands[seat]
        if seat < self.seats:
            # Most tricks are led with a numbered card, whose suit saves the call to `suit_to_follow`.
            suit = trick[0].card.suit or suit_to_follow(map(_CARD, trick)) if trick else None
            self.phase, self.legal_moves = _PLAY, legal_cards(hand, suit)
        else:
            # Graybeard plays his top card, and his Tigress is an Escape.
            self._play(TIGRESS_AS_ESCAPE if hand[0] is TIGRESS else hand[0])

    def _play(self, card: Card) -> None:
        seat = self.turn
        hands = [*self._hands]
        hands[seat] = without(hands[seat], card.undeclared)
        self._hands = tuple(hands)
        self._trick += (PLAYS[seat][card._code],)
        self._emit(CardPlayed, seat, card)
        if len(self._trick) == len(self._order):
            winning_play = self._finish_trick()
            if winning_play and self.rules.pirate_abilities and self._use_ability(winning_play):
                return
        self._advance()

    def _finish_trick(self) -> Play | None:
        """Awards the completed trick. Returns the winning play, or None if Graybeard or nobody took it."""
        trick, self._trick = self._trick, ()
        self._past_tricks += (trick,)
        result = judge_trick([*map(_CARD, trick)])
        winning_play = None if result.winner is None else trick[result.winner]
        self._give_lead(trick[result.next_leader].seat)
        self._emit(TrickEnded, winning_play.seat if winning_play else None, self._order[0], result.bonus)
        if winning_play is None or winning_play.seat >= self.seats:
            return None
        taker = winning_play.seat
        self._tricks_taken = replace_at(self._tricks_taken, taker, self._tricks_taken[taker] + 1)
        if result.bonus:
            self._bonuses = replace_at(self._bonuses, taker, self._bonuses[taker] + result.bonus)
        if self.rules.loot:
            for seat, card in trick:
                if card.kind is Kind.LOOT and seat != taker:
                    self._alliances += ((seat, taker),)
                    self._emit(AllianceMade, seat, taker)
        return winning_play

    # The pirates' abilities

    def _use_ability(self, winning_play: Play) -> bool:
        """Starts the ability of the card that took a trick. Returns whether its seat now has to decide."""
        seat, card = winning_play
        if card is HARRY:
            changes = [change for change in (-1, 0, 1) if 0 <= self._bids[seat] + change <= self._cards_dealt]
            self._ask(Phase.ADJUST_BID, seat, tuple(changes))
        elif len(self._past_tricks) == self._cards_dealt:
            return False
        elif card is ROSIE:
            self._ask(Phase.CHOOSE_LEADER, seat, tuple(range(self.seats)))
        elif card is RASCAL:
            self._ask(Phase.WAGER, seat, WAGERS)
        elif card is BENDT and self._undealt:
            self._bendt_seat, self._drawn = seat, in_order(self._undealt[:BENDT_DRAWS])
            self._undealt = self._undealt[BENDT_DRAWS:]
            self._hands = replace_at(self._hands, seat, in_order(self._hands[seat] + self._drawn))
            self._emit(CardsDrawn, seat, self._drawn)
            self._ask_for_discard(seat)
        else:
            if card is JUANITA:
                self._juanita_seat, self._undealt_seen = seat, in_order(self._undealt)
                self._emit(UndealtSeen, seat, self._undealt_seen)
            return False
        return True

    def _choose_leader(self, leader: int) -> None:
        self._give_lead(leader)
        self._emit(LeaderChosen, self.turn, leader)
        self._advance()

    def _ask_for_discard(self, seat: int) -> None:
        self._ask(Phase.DISCARD, seat, tuple(dict.fromkeys(self._hands[seat])))

    def _discard(self, card: Card) -> None:
        seat = self.turn
        self._hands = replace_at(self._hands, seat, without(self._hands[seat], card))
        self._discarded += (card,)
        self._emit(CardDiscarded, seat, card)
        if len(self._discarded) < len(self._drawn):
            self._ask_for_discard(seat)
        else:
            self._advance()

    def _wager(self, wager: int) -> None:
        self._wagers = replace_at((0,) * self.seats, self.turn, wager)
        self._emit(WagerMade, self.turn, wager)
        self._advance()

    def _adjust_bid(self, change: int) -> None:
        self._bids = replace_at(self._bids, self.turn, self._bids[self.turn] + change)
        self._emit(BidAdjusted, self.turn, change, self._bids[self.turn])
        self._advance()

    # The scores

    def _score_round(self) -> None:
        lines = tuple([self._sheet_line(seat) for seat in range(self.seats)])
        self._sheet += (lines,)
        points = tuple([line.points for line in lines])
        self.scores = tuple(map(add, self.scores, points))
        self._emit(RoundScored, self.round, self._bids, self._tricks_taken, points, self.scores)
        if self.round < len(self.rules.rounds):
            self._deal(self.round + 1)
        else:
            self._ask(Phase.OVER, 0, ())

    def _sheet_line(self, seat: int) -> SheetLine:
        bids, taken = self._bids, self._tricks_taken
        alliances = 0
        for one, other in self._alliances:
            alliances += seat in (one, other) and bids[one] == taken[one] and bids[other] == taken[other]
        points = round_score(
            self.rules.scoring,
            cards_dealt=self._cards_dealt,
            bid=bids[seat],
            tricks=taken[seat],
            bonus=self._bonuses[seat],
            cannonball=bool(self._cannonballs) and self._cannonballs[seat],
            wager=self._wagers[seat] if self._wagers else 0,
            alliances=alliances,
        )
        return SheetLine(self._cards_dealt, bids[seat], taken[seat], self._bonuses[seat], points)


_HANDLERS: dict[Phase, Any] = {
    Phase.BID: Game._bid,
    Phase.CANNONBALL: Game._choose_cannonball,
    Phase.CHOOSE_LEADER: Game._choose_leader,
    Phase.DISCARD: Game._discard,
    Phase.WAGER: Game._wager,
    Phase.ADJUST_BID: Game._adjust_bid,
}
