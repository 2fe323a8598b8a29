"""Follows a round's public events, to say why each trick was taken and where each point came from."""

from __future__ import annotations

from functools import partial

from doubloon.skull_king import (
    CannonballsShown,
    Card,
    CardPlayed,
    Event,
    RoundScored,
    RoundStarted,
    Rules,
    TrickEnded,
    WagerMade,
)
from doubloon_rules.game import replace_at
from doubloon_rules.skull_king.deck import hand_count
from doubloon_rules.skull_king.scoring import round_score
from doubloon_rules.skull_king.tricks import judge_trick


class RoundExplainer:
    def __init__(self, rules: Rules, seats: int) -> None:
        self._scoring, self._seats = rules.scoring, seats
        self._clear_table(0)

    def _clear_table(self, cards_dealt: int) -> None:
        self.cards_dealt = cards_dealt
        self.trick: tuple[Card, ...] = ()
        self.tricks_played = 0
        self.reason = ""
        """Why the last trick ended as it did."""
        self.bonuses = self.wagers = (0,) * hand_count(self._seats)
        self._cannonballs = (False,) * self._seats

    def note(self, event: Event) -> None:
        match event:
            case RoundStarted():
                self._clear_table(event.cards_dealt)
            case CannonballsShown(cannonballs):
                self._cannonballs = cannonballs
            case CardPlayed(_, card):
                self.trick += (card,)
            case TrickEnded(winner):
                self.reason = judge_trick(self.trick).reason
                self.trick, self.tricks_played = (), self.tricks_played + 1
                if winner is not None:
                    self.bonuses = replace_at(self.bonuses, winner, self.bonuses[winner] + self._bonus(event))
            case WagerMade(seat, wager):
                self.wagers = replace_at(self.wagers, seat, wager)

    def taking(self, event: TrickEnded) -> str:
        """What follows "takes the trick": its bonus, if any, and the rule that decided it."""
        bonus = self._bonus(event)
        return f"{f', with {bonus} bonus' if bonus else ''}. {self.reason}."

    def points(self, event: RoundScored, seat: int) -> list[tuple[int, str]]:
        """The amounts that add up to the seat's points, each with its reason."""
        bid, tricks, cannonball = event.bids[seat], event.tricks_taken[seat], self._cannonballs[seat]
        bonus, wager = self.bonuses[seat], self.wagers[seat]
        # Each amount is what `round_score` gains by it, so that no rule is written twice.
        score = partial(
            round_score,
            self._scoring,
            cards_dealt=self.cards_dealt,
            bid=bid,
            tricks=tricks,
            cannonball=cannonball,
        )
        bare, with_bonus, with_wager = score(), score(bonus=bonus), score(bonus=bonus, wager=wager)
        parts = [(bare, _for_the_bid(self._scoring, bid, abs(bid - tricks), cannonball))]
        if bonus:
            paid = with_bonus - bare
            parts.append((paid, "in bonuses" if paid == bonus else f"of {bonus} in bonuses"))
        if wager:
            parts.append((with_wager - with_bonus, "for the wager"))
        if loot := event.points[seat] - with_wager:
            parts.append((loot, "for Loot"))
        return parts

    def _bonus(self, event: TrickEnded) -> int:
        """Graybeard scores nothing."""
        return event.bonus if event.winner in range(self._seats) else 0


def _for_the_bid(scoring: str, bid: int, off_by: int, cannonball: bool) -> str:
    if scoring == "classic":
        if bid == 0:
            return f"for a zero bid {'missed' if off_by else 'made'} (10 a card)"
        return "for missing (10 a trick off)" if off_by else "for an exact bid (20 a trick)"
    if cannonball:
        return "for a cannonball that missed" if off_by else "for an exact cannonball (15 a card)"
    if off_by == 0:
        return "for an exact bid (10 a card)"
    return "for missing by one (5 a card)" if off_by == 1 else "for missing by more than one"
