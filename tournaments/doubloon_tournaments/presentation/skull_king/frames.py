"""The frames of a game of Skull King."""

from __future__ import annotations

from collections.abc import Iterable

from doubloon.skull_king import (
    AllianceMade,
    BidAdjusted,
    BidsShown,
    CannonballsShown,
    Card,
    CardDiscarded,
    CardPlayed,
    CardsDrawn,
    Event,
    LeaderChosen,
    Phase,
    RoundScored,
    RoundStarted,
    TrickEnded,
    UndealtSeen,
    WagerMade,
)
from doubloon_common.formatting import counted
from doubloon_rules.game import replace_at
from doubloon_rules.playback import Step
from doubloon_rules.record import Record
from doubloon_rules.skull_king.deck import GRAYBEARD, hand_count
from doubloon_rules.skull_king.game import Game
from doubloon_tournaments.presentation.frames import FrameBuilder, ScoreCell, who
from doubloon_tournaments.presentation.narration import signed
from doubloon_tournaments.presentation.skull_king.explanations import RoundExplainer

_SPOKEN = {
    "escape": "an Escape",
    "loot": "Loot",
    "mermaid": "a Mermaid",
    "pirate": "a Pirate",
    "tigress:escape": "the Tigress as an Escape",
    "tigress:pirate": "the Tigress as a Pirate",
}


class SkullKingFrameBuilder(FrameBuilder):
    def __init__(self, record: Record) -> None:
        self._hands = hand_count(record.setup.seats)
        super().__init__(record, ("Graybeard",) if self._hands > record.setup.seats else ())
        self._phase = Phase.BID
        self._round = RoundExplainer(self.rules, self.seats)

    def settle(self, game: Game) -> None:
        self._phase = game.phase
        for seat in range(self.seats):
            view = game.view(seat)
            playable = _names(card.undeclared for card in view.legal_cards)
            barred = tuple(name for name in _names(view.hand) if name not in playable) if playable else ()
            self.own[seat].update(hand=_names(view.hand), barred=barred)
            self.own[seat].update(discarded=_names(view.discarded), undealt=_names(view.undealt_seen))
        if self._hands > self.seats:
            self.own[GRAYBEARD]["hand"] = _names(game._hands[GRAYBEARD])
        self.table["held"] = tuple(len(own["hand"]) for own in self.own)

    def chosen(self, step: Step) -> None:
        seat = step.seat
        if self._phase is Phase.BID:
            self.table["sealed"] = seat + 1
            self.own[seat]["bid"] = step.move
            self.say(f"{who(seat)} seals a bid.")
            self.whisper(seat, f"It is {step.move}.")
        elif self._phase is Phase.CANNONBALL:
            self.say(f"{who(seat)} chooses between open hand and cannonball.")
            self.whisper(seat, "It is a cannonball." if step.move else "It is an open hand.")
        elif self._phase is Phase.DISCARD:
            self.say(f"With Bendt, {who(seat)} puts a card out of play.")

    def happened(self, event: Event) -> None:
        table = self.table
        self._round.note(event)
        match event:
            case RoundStarted():
                self._deal(event)
            case BidsShown(bids):
                self.cut()
                table["bids"] = bids
                tricks = counted(self._round.cards_dealt, "trick")
                self.say(f"The bids are shown: {sum(bids)} in all, for {tricks}.")
            case CannonballsShown(cannonballs):
                self.cut()
                table["cannonballs"] = cannonballs
                loaded = ", ".join(who(seat) for seat, chosen in enumerate(cannonballs) if chosen)
                self.say(f"Cannonballs: {loaded or 'none'}.")
            case CardPlayed():
                self._play(event)
            case TrickEnded():
                self._end_trick(event)
            case RoundScored():
                self._score_round(event)
            case _:
                self._show_variant(event)

    def _show_variant(self, event: Event) -> None:
        table = self.table
        match event:
            case AllianceMade(seat, ally):
                table["alliances"] += ((seat, ally),)
                self.say(f"The Loot allies {who(seat)} with {who(ally)}.")
            case LeaderChosen(seat, leader):
                self.say(f"With Rosie, {who(seat)} gives the lead to {who(leader)}.")
            case CardsDrawn(seat, cards):
                self.say(f"With Bendt, {who(seat)} draws {' and '.join(map(_spoken, cards))}.")
            case CardDiscarded(_, card):
                self.say(f"It is {_spoken(card)}.")
            case WagerMade(seat, wager):
                table["wagers"] = self._round.wagers
                self.say(f"With the Rascal, {who(seat)} wagers {wager}.")
            case UndealtSeen(seat, cards):
                self.say(f"With Juanita, {who(seat)} looks at {counted(len(cards), 'undealt card')}.")
            case BidAdjusted(seat, change, bid):
                table["bids"] = replace_at(table["bids"], seat, bid)
                self.say(
                    f"With Harry, {who(seat)} {'moves the bid to' if change else 'keeps the bid at'} {bid}."
                )

    def _deal(self, event: RoundStarted) -> None:
        self.cut()
        zeros = (0,) * self._hands
        self.table.update(round=event.round, sealed=0, bids=(), taken=zeros)
        self.table.update(bonuses=zeros, wagers=zeros, cannonballs=(), alliances=(), points=())
        self.table.update(trick=(), verdict=None)
        for own in self.own[: self.seats]:
            own["bid"] = None
        self.say(
            f"Round {event.round}: {counted(event.cards_dealt, 'card')} each. {who(event.leader)} leads."
        )

    def _play(self, event: CardPlayed) -> None:
        table, seat = self.table, event.seat
        if seat >= self.seats:
            self.cut()
        if table["verdict"]:
            table.update(trick=(), verdict=None)
        self.say(f"{who(seat)} {'plays' if table['trick'] else 'leads'} {_spoken(event.card)}.")
        table["trick"] += ((seat, event.card.name),)
        table["held"] = replace_at(table["held"], seat, table["held"][seat] - 1)
        hand = [*self.own[seat]["hand"]]
        hand.remove(event.card.undeclared.name)
        self.own[seat].update(hand=tuple(hand), barred=())

    def _end_trick(self, event: TrickEnded) -> None:
        self.cut()
        table, winner = self.table, event.winner
        table.update(verdict={"winner": winner}, bonuses=self._round.bonuses)
        if winner is None:
            self.say(f"Nobody takes the trick. {self._round.reason}.")
            return
        table["taken"] = replace_at(table["taken"], winner, table["taken"][winner] + 1)
        self.say(f"{who(winner)} takes the trick{self._round.taking(event)}")

    def _score_round(self, event: RoundScored) -> None:
        self.cut()
        cells = []
        self.table.update(scores=event.scores, points=event.points, trick=(), verdict=None)
        self.say("The round is scored.")
        for seat, (bid, tricks, points) in enumerate(
            zip(event.bids, event.tricks_taken, event.points, strict=True)
        ):
            told = ", ".join(f"{_signed(amount)} {why}" for amount, why in self._round.points(event, seat))
            self.say(f"{who(seat)} bid {bid} and took {tricks}: {told}.")
            cells.append(ScoreCell(main=_signed(points), note=f"{tricks} of {bid}", good=bid == tricks))
        self.score(cells)


def _names(cards: Iterable[Card]) -> tuple[str, ...]:
    return tuple([card.name for card in cards])


def _spoken(card: Card) -> str:
    if card.suit is not None:
        return f"the {card.suit} {card.number}"
    if card.name.startswith("pirate:"):
        return f"the Pirate {card.name.removeprefix('pirate:').title()}"
    return _SPOKEN.get(card.name) or f"the {card.name.replace('-', ' ').title()}"


def _signed(points: int) -> str:
    return signed(points).replace("-", "\N{MINUS SIGN}")
