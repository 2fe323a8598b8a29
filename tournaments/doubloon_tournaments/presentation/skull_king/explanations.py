"""Explains why each trick of Skull King was taken, and where each point came from."""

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
    """Tracks the current round from its public events, for both the narrator and the frame builder."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self._scoring, self._seats = rules.scoring, seats
        self._clear_table(0)

    def _clear_table(self, cards_dealt: int) -> None:
        self.cards_dealt = cards_dealt
        self.trick: tuple[Card, ...] = ()
        self.tricks_played = 0
        self.reason = ""
        """The rule that decided the last trick."""
        self.bonuses = self.wagers = (0,) * hand_count(self._seats)
        self._cannonballs = (False,) * self._seats

    def update(self, event: Event) -> None:
        """Applies the next event. Call it before asking for that event's explanation."""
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

    def explain_trick(self, event: TrickEnded) -> str:
        """Returns the text that follows "takes the trick": the bonus, if any, and the deciding rule."""
        bonus = self._bonus(event)
        return f"{f', with {bonus} bonus' if bonus else ''}. {self.reason}."

    def explain_points(self, event: RoundScored, seat: int) -> list[tuple[int, str]]:
        """Returns the amounts that add up to the seat's points for the round, each with its reason."""
        bid, tricks, cannonball = event.bids[seat], event.tricks_taken[seat], self._cannonballs[seat]
        bonus, wager = self.bonuses[seat], self.wagers[seat]
        scoring, size = self._scoring, self.cards_dealt
        # Each amount is the difference that it makes to `round_score`, so no scoring rule is repeated here.
        score = partial(round_score, scoring, cards_dealt=size, bid=bid, tricks=tricks, cannonball=cannonball)
        base, with_bonus, with_wager = score(), score(bonus=bonus), score(bonus=bonus, wager=wager)
        parts = [(base, _bid_reason(scoring, bid, abs(bid - tricks), cannonball))]
        if bonus:
            paid = with_bonus - base
            parts.append((paid, "in bonuses" if paid == bonus else f"of {bonus} in bonuses"))
        if wager:
            parts.append((with_wager - with_bonus, "for the wager"))
        if loot := event.points[seat] - with_wager:
            parts.append((loot, "for Loot"))
        return parts

    def _bonus(self, event: TrickEnded) -> int:
        """Returns the trick's bonus, or 0 if Graybeard took it, because he does not score."""
        return event.bonus if event.winner in range(self._seats) else 0


def _bid_reason(scoring: str, bid: int, off_by: int, cannonball: bool) -> str:
    if scoring == "classic":
        if bid == 0:
            return f"for a zero bid {'missed' if off_by else 'made'} (10 a card)"
        return "for missing (10 a trick off)" if off_by else "for an exact bid (20 a trick)"
    if cannonball:
        return "for a cannonball that missed" if off_by else "for an exact cannonball (15 a card)"
    if off_by == 0:
        return "for an exact bid (10 a card)"
    return "for missing by one (5 a card)" if off_by == 1 else "for missing by more than one"
