"""Describes a game of Skull King in terminal text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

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
    HandDealt,
    LeaderChosen,
    Move,
    Phase,
    RoundScored,
    RoundStarted,
    Rules,
    TrickEnded,
    UndealtSeen,
    View,
    WagerMade,
)
from doubloon_common.formatting import format_count
from doubloon_rules.skull_king.deck import GRAYBEARD
from doubloon_rules.skull_king.tricks import suit_to_follow
from doubloon_tournaments.presentation.narration import (
    NO_BREAK_SPACE,
    Choice,
    Heading,
    Narrator,
    Paragraph,
    TextTable,
    signed,
)
from doubloon_tournaments.presentation.skull_king.explanations import RoundExplainer

_WIDEST_LABEL = "Trick 10"
_QUESTIONS = {
    Phase.BID: "How many tricks will you take?",
    Phase.CANNONBALL: "Cannonball? It pays 15 a card, not 10, but nothing unless the bid is exact.",
    Phase.CHOOSE_LEADER: "Rosie: who leads the next trick?",
    Phase.DISCARD: "Bendt: which card goes out of play?",
    Phase.WAGER: "The Rascal: how much do you wager on an exact bid?",
    Phase.ADJUST_BID: "Harry: do you change your bid?",
}


class SkullKingNarrator(Narrator):
    """The narrator for Skull King. It explains each trick and each round's points."""

    rules: Rules

    def __init__(self, rules: Rules, names: Sequence[str]) -> None:
        super().__init__(rules, names)
        if self.seats == 2:
            self.names.append("Graybeard")
        self._round = RoundExplainer(rules, self.seats)
        self._bids_described = 0

    # Moves and events

    def describe_move(self, view: View, move: Move) -> list[Paragraph]:
        name = self.names[view.seat]
        if view.phase is Phase.BID:
            self._bids_described += 1
            return [f"{name} bids {move}"]
        if view.phase is Phase.CANNONBALL:
            return [f"{name} chooses {'a cannonball' if move else 'an open hand'}"]
        return []

    def _describe_game_event(self, event: Event) -> list[Paragraph]:
        names = self.names
        self._round.update(event)
        match event:
            case RoundStarted(number, cards_dealt, leader):
                self._bids_described = 0
                each = f"{format_count(cards_dealt, 'card')} each"
                return [Heading(f"Round {number} of {len(self.rules.rounds)}: {each}, {names[leader]} leads")]
            case HandDealt(seat, cards):
                all_names = [(name, "") for name in names]
                return [TextTable([(names[seat], _format_cards(cards))], "<<", all_names)]
            case BidsShown(bids):
                return self._describe_bids(bids)
            case CannonballsShown(cannonballs):
                choosers = [names[seat] for seat, chosen in enumerate(cannonballs) if chosen]
                return [f"Cannonballs: {', '.join(choosers) or 'none'}."]
            case CardPlayed(seat, card):
                label = f"Trick {self._round.tricks_played + 1}" if len(self._round.trick) == 1 else ""
                widest = [(_WIDEST_LABEL, name, "") for name in names]
                return [TextTable([(label, names[seat], str(card))], "<<<", widest)]
            case TrickEnded():
                return [_indented(self._describe_trick(event))]
            case RoundScored():
                return ["", self._score_sheet(event)]
        return [_indented(self._describe_variant_event(event))]

    def _describe_bids(self, bids: tuple[int, ...]) -> list[Paragraph]:
        total = f"{sum(bids)} bid in all, for {format_count(self._round.cards_dealt, 'trick')}."
        if self._bids_described == self.seats:
            return [total]
        each = ", ".join(f"{self.names[seat]}{NO_BREAK_SPACE}{bid}" for seat, bid in enumerate(bids))
        return [f"Bids: {each}.", total]

    def _describe_trick(self, event: TrickEnded) -> str:
        if event.winner is not None:
            return f"{self.names[event.winner]} takes it{self._round.explain_trick(event)}"
        more = self._round.tricks_played < self._round.cards_dealt
        lead = f" {self.names[event.next_leader]} leads." if more else ""
        return f"Nobody takes it. {self._round.reason}.{lead}"

    def _describe_variant_event(self, event: Event) -> str:
        names = self.names
        match event:
            case AllianceMade(seat, ally):
                return f"Loot: {names[seat]} and {names[ally]} are allies."
            case LeaderChosen(seat, leader):
                action = "keeps the lead" if leader == seat else f"gives the lead to {names[leader]}"
                return f"Rosie: {names[seat]} {action}."
            case CardsDrawn(seat, cards):
                return f"Bendt: {names[seat]} draws {_format_cards(cards)}."
            case CardDiscarded(seat, card):
                return f"Bendt: {names[seat]} puts {card} out of play."
            case WagerMade(seat, wager):
                return f"The Rascal: {names[seat]} wagers {wager or 'nothing'}."
            case UndealtSeen(seat, cards):
                return f"Juanita: {names[seat]} sees the undealt cards: {_format_cards(cards)}."
            case BidAdjusted(seat, change, bid):
                return f"Harry: {names[seat]} {_adjustment(change, bid, 's')}."
        raise ValueError(f"Skull King has no description for {event!r}.")

    def _score_sheet(self, event: RoundScored) -> TextTable:
        rows: list[tuple[str, ...]] = [("", "Bid", "Took", "Total", "", "This round")]
        for seat, (bid, took) in enumerate(zip(event.bids, event.tricks_taken, strict=True)):
            counts = self.names[seat], str(bid), str(took), str(event.scores[seat])
            for amount, reason in self._round.explain_points(event, seat):
                rows.append((*counts, signed(amount), reason))
                counts = "", "", "", ""
        return TextTable(rows, "<>>>><")

    # Decisions

    def reminder(self, view: View) -> list[Paragraph]:
        return [_indented(f"(holding {_format_cards(view.hand)})")] if len(view.legal_cards) > 1 else []

    def describe_position(self, view: View) -> list[Paragraph]:
        played = {seat: str(card) for seat, card in view.trick}
        played[view.leader] = f"{played.get(view.leader, '')} (leads)".strip()
        rows: list[tuple[str, ...]] = [("", "Score", "Bid", "Took", "Trick", "")]
        for seat, score in enumerate(view.scores):
            counts = map(str, (score, view.bids[seat] if view.bids else "?", view.tricks_taken[seat]))
            rows.append((self._marked_name(view, seat), *counts, played.get(seat, ""), _stakes(view, seat)))
        if self.seats == 2:
            rows.append((self._marked_name(view, GRAYBEARD), "", "", "", played.get(GRAYBEARD, ""), ""))
        lines: list[Paragraph] = [TextTable(rows, "<>>><<")]
        if view.undealt_seen:
            lines.append(TextTable([("Undealt:", _format_cards(view.undealt_seen))], "<<"))
        return [*lines, TextTable([("Hand:", _format_cards(view.hand))], "<<")]

    def question(self, view: View) -> str:
        if view.phase is not Phase.PLAY:
            return _QUESTIONS[view.phase]
        trick = f"Trick {len(view.past_tricks) + 1} of {view.cards_dealt}"
        suit = suit_to_follow(play.card for play in view.trick)
        if any(card.suit is suit for card in view.hand if suit):
            return f"{trick}: follow {suit}, or play a special card."
        return f"{trick}: {'play' if view.trick else 'lead'} any card."

    def _choice(self, view: View, move: Move) -> Choice:
        if isinstance(move, Card):
            return super()._choice(view, move)
        match view.phase:
            case Phase.BID:
                return Choice(move, f"bid {move}", move)
            case Phase.CANNONBALL:
                return Choice(move, "cannonball" if move else "open hand")
            case Phase.CHOOSE_LEADER:
                return Choice(move, self.names[move])
            case Phase.WAGER:
                return Choice(move, f"wager {move}", move)
        bid = view.bids[view.seat] + move
        return Choice(move, _adjustment(move, bid), bid)


def _indented(text: str) -> TextTable:
    """Returns a line of text that is aligned with the players' names in a trick."""
    return TextTable([("", text)], "<<", [(_WIDEST_LABEL, "")])


def _stakes(view: View, seat: int) -> str:
    stakes = ["cannonball"] if view.cannonballs and view.cannonballs[seat] else []
    if view.wagers and view.wagers[seat]:
        stakes.append(f"wager {view.wagers[seat]}")
    return ", ".join(stakes)


def _adjustment(change: int, bid: int, ending: str = "") -> str:
    verb = "raise" if change > 0 else "lower" if change < 0 else "keep"
    return f"{verb}{ending} the bid {'to' if change else 'at'} {bid}"


def _format_cards(cards: Iterable[Card]) -> str:
    """Returns the cards grouped by suit, as in "green 3 7, black 2, pirate, pirate"."""
    groups = []
    for suit, run in groupby(cards, lambda card: card.suit):
        if suit is None:
            groups += [card.name for card in run]
        else:
            groups.append(" ".join([suit, *(str(card.number) for card in run)]))
    return ", ".join(groups) or "none"
