"""The course of a game of Skull King: deal, bid, play the tricks, score, and deal again."""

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
from doubloon_rules.deals import KEY_SIZE, Deal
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
from doubloon_rules.skull_king.sampling import Evidence
from doubloon_rules.skull_king.scoring import WAGERS, SheetLine, round_score
from doubloon_rules.skull_king.tricks import judge_trick, legal_cards, order_of_play, suit_to_follow
from doubloon_rules.skull_king.validation import check_variants, refusal

# Looked up once, since every card played needs them.
_PLAY, _CARD = Phase.PLAY, attrgetter("card")


class Game(BaseGame[Rules, View, Move]):
    """A game of Skull King. A move is what the bot's method for the `phase` would return."""

    _rules_type = Rules
    _seat_counts = range(2, 9)

    phase: Phase
    _sheet: tuple[tuple[SheetLine, ...], ...]

    @classmethod
    def sample(cls, view: View, random: Random) -> Game:
        public, evidence = cls._read_view(view)
        game = public.copy()
        game._shuffler = Deal(random.randbytes(KEY_SIZE))
        game._hands, game._undealt, game._drawn, game._discarded, game._undealt_seen = evidence.sample(random)
        if view.phase is Phase.BID:
            # Bids that were equally likely would ask for several times the tricks that there are.
            share, cards = 1 / hand_count(view.seats), range(view.cards_dealt)
            game._sealed = tuple([sum([random.random() < share for _ in cards]) for _ in range(view.turn)])
        elif view.phase is Phase.CANNONBALL:
            game._sealed = tuple([random.random() < 0.5 for _ in range(view.turn)])
        elif view.phase is Phase.PLAY:
            game._go_on()
        elif view.phase is Phase.DISCARD:
            game._ask_for_discard(view.turn)
        return game

    @classmethod
    @lru_cache(maxsize=8)
    def _read_view(cls, view: View) -> tuple[Game, Evidence]:
        """Returns a game with only the view's public state, and what the view proves about the hidden cards.

        The result is cached because a search samples one view many times.
        """
        game, evidence, taking = object.__new__(cls), Evidence(view), None
        game._set_out(view.seats, view.rules, Deal(b""), None)
        game.round, game.scores, game._cards_dealt = view.round, view.scores, view.cards_dealt
        game._sheet = ()
        game._clear_table()
        for trick in view.past_tricks:
            game._trick = trick
            taking = game._gather_trick()
        game._give_lead(view.leader)
        game._trick, game._bendt_seat, game._juanita_seat = (
            view.trick,
            evidence.bendt_seat,
            evidence.juanita_seat,
        )
        game._bids, game._cannonballs, game._wagers = view.bids, view.cannonballs, view.wagers
        if taking and view.phase in (Phase.CHOOSE_LEADER, Phase.WAGER, Phase.ADJUST_BID):
            game._use_ability(taking)
        else:
            sealed = {Phase.BID: tuple(range(view.cards_dealt + 1)), Phase.CANNONBALL: (False, True)}
            game._ask(view.phase, view.turn, sealed.get(view.phase, ()))
        return game, evidence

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

    @classmethod
    def _check_variants(cls, seats: int, rules: Rules) -> None:
        check_variants(seats, rules)

    def _refusal(self, move: object) -> str:
        return refusal(self.view(self.turn), move)

    def _make(self, move: Any) -> None:
        if self.phase is _PLAY:
            self._play(move)
        else:
            _HANDLERS[self.phase](self, move)

    def _ask(self, phase: Phase, seat: int, legal_moves: tuple[Move, ...]) -> None:
        self.phase, self.turn, self.legal_moves = phase, seat, legal_moves

    # The deal and the bids

    def _begin(self) -> None:
        self.scores = (0,) * self.seats
        self._sheet = ()
        self._deal(1)

    def _deal(self, round_number: int) -> None:
        self.round = round_number
        self._cards_dealt = size = cards_dealt(self.rules, self.seats, round_number)
        unshuffled = deck(self.rules)
        cards = itemgetter(*self._shuffler.shuffle(round_number, len(unshuffled)))(unshuffled)
        piles = [cards[hand * size : (hand + 1) * size] for hand in range(hand_count(self.seats))]
        # Graybeard's pile stays as it was dealt.
        self._hands = (*map(in_order, piles[: self.seats]), *piles[self.seats :])
        self._undealt = cards[len(piles) * size :]
        self._clear_table()
        self._tell(RoundStarted, round_number, size, self._order[0])
        for seat in range(self.seats):
            self._tell(HandDealt, seat, self._hands[seat])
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

    def _seal(self, choice: int) -> tuple[Any, ...]:
        """Takes a sealed choice. Gives them all once the last is in, and until then none."""
        self._sealed += (choice,)
        if len(self._sealed) < self.seats:
            self.turn += 1
            return ()
        shown, self._sealed = self._sealed, ()
        return shown

    def _bid(self, bid: int) -> None:
        self._bids = self._seal(bid)
        if self._bids:
            self._tell(BidsShown, self._bids)
            if self.rules.cannonball:
                self._ask(Phase.CANNONBALL, 0, (False, True))
            else:
                self._go_on()

    def _choose_cannonball(self, cannonball: bool) -> None:
        self._cannonballs = self._seal(cannonball)
        if self._cannonballs:
            self._tell(CannonballsShown, self._cannonballs)
            self._go_on()

    # The tricks

    def _give_lead(self, leader: int) -> None:
        self._order = order_of_play(self.seats, leader, (self.round - 1) % self.seats)

    def _go_on(self) -> None:
        """To the next card, or after the last trick to the scores."""
        if len(self._past_tricks) == self._cards_dealt:
            self._score_round()
            return
        trick = self._trick
        self.turn = seat = self._order[len(trick)]
        hand = self._hands[seat]
        if seat < self.seats:
            # Most tricks are led with a number, which settles the suit at a glance.
            suit = trick[0].card.suit or suit_to_follow(map(_CARD, trick)) if trick else None
            self.phase, self.legal_moves = _PLAY, legal_cards(hand, suit)
        else:
            self._play(TIGRESS_AS_ESCAPE if hand[0] is TIGRESS else hand[0])

    def _play(self, card: Card) -> None:
        seat = self.turn
        hands = [*self._hands]
        hands[seat] = without(hands[seat], card.undeclared)
        self._hands = tuple(hands)
        self._trick += (PLAYS[seat][card._code],)
        self._tell(CardPlayed, seat, card)
        if len(self._trick) == len(self._order):
            taking = self._gather_trick()
            if taking and self.rules.pirate_abilities and self._use_ability(taking):
                return
        self._go_on()

    def _gather_trick(self) -> Play | None:
        """Returns the play that took it, if a seat's did."""
        trick, self._trick = self._trick, ()
        self._past_tricks += (trick,)
        verdict = judge_trick([*map(_CARD, trick)])
        taking = None if verdict.winner is None else trick[verdict.winner]
        self._give_lead(trick[verdict.next_leader].seat)
        self._tell(TrickEnded, taking.seat if taking else None, self._order[0], verdict.bonus)
        if taking is None or taking.seat >= self.seats:
            return None
        taker = taking.seat
        self._tricks_taken = replace_at(self._tricks_taken, taker, self._tricks_taken[taker] + 1)
        if verdict.bonus:
            self._bonuses = replace_at(self._bonuses, taker, self._bonuses[taker] + verdict.bonus)
        if self.rules.loot:
            for seat, card in trick:
                if card.kind is Kind.LOOT and seat != taker:
                    self._alliances += ((seat, taker),)
                    self._tell(AllianceMade, seat, taker)
        return taking

    # The pirates' abilities

    def _use_ability(self, taking: Play) -> bool:
        """Returns whether it puts a question to the seat."""
        seat, card = taking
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
            self._tell(CardsDrawn, seat, self._drawn)
            self._ask_for_discard(seat)
        else:
            if card is JUANITA:
                self._juanita_seat, self._undealt_seen = seat, in_order(self._undealt)
                self._tell(UndealtSeen, seat, self._undealt_seen)
            return False
        return True

    def _choose_leader(self, leader: int) -> None:
        self._give_lead(leader)
        self._tell(LeaderChosen, self.turn, leader)
        self._go_on()

    def _ask_for_discard(self, seat: int) -> None:
        self._ask(Phase.DISCARD, seat, tuple(dict.fromkeys(self._hands[seat])))

    def _discard(self, card: Card) -> None:
        seat = self.turn
        self._hands = replace_at(self._hands, seat, without(self._hands[seat], card))
        self._discarded += (card,)
        self._tell(CardDiscarded, seat, card)
        if len(self._discarded) < len(self._drawn):
            self._ask_for_discard(seat)
        else:
            self._go_on()

    def _wager(self, wager: int) -> None:
        self._wagers = replace_at((0,) * self.seats, self.turn, wager)
        self._tell(WagerMade, self.turn, wager)
        self._go_on()

    def _adjust_bid(self, change: int) -> None:
        self._bids = replace_at(self._bids, self.turn, self._bids[self.turn] + change)
        self._tell(BidAdjusted, self.turn, change, self._bids[self.turn])
        self._go_on()

    # The scores

    def _score_round(self) -> None:
        lines = tuple([self._sheet_line(seat) for seat in range(self.seats)])
        self._sheet += (lines,)
        points = tuple([line.points for line in lines])
        self.scores = tuple(map(add, self.scores, points))
        self._tell(RoundScored, self.round, self._bids, self._tricks_taken, points, self.scores)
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
