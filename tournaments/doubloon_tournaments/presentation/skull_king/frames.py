"""Builds the replay viewer's frames for Skull King."""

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
from doubloon_common.formatting import format_count
from doubloon_rules.game import replace_at
from doubloon_rules.playback import Step
from doubloon_rules.record import Record
from doubloon_rules.skull_king.deck import GRAYBEARD, hand_count
from doubloon_rules.skull_king.game import Game
from doubloon_rules.skull_king.ruleset import SkullKingRuleset
from doubloon_tournaments.presentation.frames import FrameBuilder, ScoreCell, name_of
from doubloon_tournaments.presentation.narration import signed
from doubloon_tournaments.presentation.skull_king.explanations import RoundExplainer

_CARD_PHRASES = {
    "escape": "an Escape",
    "loot": "Loot",
    "mermaid": "a Mermaid",
    "pirate": "a Pirate",
    "tigress:escape": "the Tigress as an Escape",
    "tigress:pirate": "the Tigress as a Pirate",
}


class SkullKingFrameBuilder(FrameBuilder):
    """Builds the frames that the `viewer.js` in this folder draws."""

    def __init__(self, record: Record) -> None:
        self._hand_count = hand_count(record.setup.seats)
        super().__init__(record, ("Graybeard",) if self._hand_count > record.setup.seats else ())
        self._phase = Phase.BID
        self._explainer = RoundExplainer(self.rules, self.seats)

    def sync_with_game(self, game: Game) -> None:
        self._phase = game.phase
        for seat in range(self.seats):
            view = game.view(seat)
            playable = _names(card.undeclared for card in view.legal_cards)
            barred = tuple(name for name in _names(view.hand) if name not in playable) if playable else ()
            self.own[seat].update(hand=_names(view.hand), barred=barred)
            self.own[seat].update(discarded=_names(view.discarded), undealt=_names(view.undealt_seen))
        if self._hand_count > self.seats:
            self.own[GRAYBEARD]["hand"] = _names(SkullKingRuleset().graybeard_pile(game))
        self.table["held"] = tuple(len(own["hand"]) for own in self.own)

    def show_move(self, step: Step) -> None:
        seat = step.seat
        if self._phase is Phase.BID:
            self.table["sealed"] = seat + 1
            self.own[seat]["bid"] = step.move
            self.caption(f"{name_of(seat)} seals a bid.")
            self.private_caption(seat, f"It is {step.move}.")
        elif self._phase is Phase.CANNONBALL:
            self.caption(f"{name_of(seat)} chooses between open hand and cannonball.")
            self.private_caption(seat, "It is a cannonball." if step.move else "It is an open hand.")
        elif self._phase is Phase.DISCARD:
            self.caption(f"With Bendt, {name_of(seat)} puts a card out of play.")

    def show_event(self, event: Event) -> None:
        table = self.table
        self._explainer.update(event)
        match event:
            case RoundStarted():
                self._deal(event)
            case BidsShown(bids):
                self.end_frame()
                table["bids"] = bids
                tricks = format_count(self._explainer.cards_dealt, "trick")
                self.caption(f"The bids are shown: {sum(bids)} in all, for {tricks}.")
            case CannonballsShown(cannonballs):
                self.end_frame()
                table["cannonballs"] = cannonballs
                seats = ", ".join(name_of(seat) for seat, chosen in enumerate(cannonballs) if chosen)
                self.caption(f"Cannonballs: {seats or 'none'}.")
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
                self.caption(f"The Loot allies {name_of(seat)} with {name_of(ally)}.")
            case LeaderChosen(seat, leader):
                self.caption(f"With Rosie, {name_of(seat)} gives the lead to {name_of(leader)}.")
            case CardsDrawn(seat, cards):
                self.caption(f"With Bendt, {name_of(seat)} draws {' and '.join(map(_card_phrase, cards))}.")
            case CardDiscarded(_, card):
                self.caption(f"It is {_card_phrase(card)}.")
            case WagerMade(seat, wager):
                table["wagers"] = self._explainer.wagers
                self.caption(f"With the Rascal, {name_of(seat)} wagers {wager}.")
            case UndealtSeen(seat, cards):
                self.caption(
                    f"With Juanita, {name_of(seat)} looks at {format_count(len(cards), 'undealt card')}."
                )
            case BidAdjusted(seat, change, bid):
                table["bids"] = replace_at(table["bids"], seat, bid)
                action = "moves the bid to" if change else "keeps the bid at"
                self.caption(f"With Harry, {name_of(seat)} {action} {bid}.")

    def _deal(self, event: RoundStarted) -> None:
        self.end_frame()
        zeros = (0,) * self._hand_count
        self.table.update(round=event.round, sealed=0, bids=(), taken=zeros)
        self.table.update(bonuses=zeros, wagers=zeros, cannonballs=(), alliances=(), points=())
        self.table.update(trick=(), verdict=None)
        for own in self.own[: self.seats]:
            own["bid"] = None
        cards = format_count(event.cards_dealt, "card")
        self.caption(f"Round {event.round}: {cards} each. {name_of(event.leader)} leads.")

    def _play(self, event: CardPlayed) -> None:
        table, seat = self.table, event.seat
        if seat >= self.seats:
            self.end_frame()
        if table["verdict"]:
            table.update(trick=(), verdict=None)
        self.caption(f"{name_of(seat)} {'plays' if table['trick'] else 'leads'} {_card_phrase(event.card)}.")
        table["trick"] += ((seat, event.card.name),)
        table["held"] = replace_at(table["held"], seat, table["held"][seat] - 1)
        hand = [*self.own[seat]["hand"]]
        hand.remove(event.card.undeclared.name)
        self.own[seat].update(hand=tuple(hand), barred=())

    def _end_trick(self, event: TrickEnded) -> None:
        self.end_frame()
        table, winner = self.table, event.winner
        table.update(verdict={"winner": winner}, bonuses=self._explainer.bonuses)
        if winner is None:
            self.caption(f"Nobody takes the trick. {self._explainer.reason}.")
            return
        table["taken"] = replace_at(table["taken"], winner, table["taken"][winner] + 1)
        self.caption(f"{name_of(winner)} takes the trick{self._explainer.explain_trick(event)}")

    def _score_round(self, event: RoundScored) -> None:
        self.end_frame()
        cells = []
        self.table.update(scores=event.scores, points=event.points, trick=(), verdict=None)
        self.caption("The round is scored.")
        for seat, points in enumerate(event.points):
            bid, tricks = event.bids[seat], event.tricks_taken[seat]
            parts = self._explainer.explain_points(event, seat)
            reasons = ", ".join(f"{_signed(amount)} {reason}" for amount, reason in parts)
            self.caption(f"{name_of(seat)} bid {bid} and took {tricks}: {reasons}.")
            cells.append(ScoreCell(main=_signed(points), note=f"{tricks} of {bid}", good=bid == tricks))
        self.add_score_row(cells)


def _names(cards: Iterable[Card]) -> tuple[str, ...]:
    return tuple([card.name for card in cards])


def _card_phrase(card: Card) -> str:
    """Returns the card as it is named in a sentence, such as "the green 7" or "a Mermaid"."""
    if card.suit is not None:
        return f"the {card.suit} {card.number}"
    if card.name.startswith("pirate:"):
        return f"the Pirate {card.name.removeprefix('pirate:').title()}"
    return _CARD_PHRASES.get(card.name) or f"the {card.name.replace('-', ' ').title()}"


def _signed(points: int) -> str:
    return signed(points).replace("-", "\N{MINUS SIGN}")
