"""A round's score taken apart, to say where each point came from."""

from __future__ import annotations

from functools import partial

from doubloon_rules.skull_king.scoring import round_score


def reckoning(
    scoring: str,
    points: int,
    *,
    cards_dealt: int,
    bid: int,
    tricks: int,
    bonus: int,
    cannonball: bool,
    wager: int,
) -> list[tuple[int, str]]:
    """The amounts that add up to `points`, each with its reason. Each is what `round_score` gains by it."""
    score = partial(
        round_score, scoring, cards_dealt=cards_dealt, bid=bid, tricks=tricks, cannonball=cannonball
    )
    bare, with_bonus, with_wager = score(), score(bonus=bonus), score(bonus=bonus, wager=wager)
    parts = [(bare, _for_the_bid(scoring, bid, abs(bid - tricks), cannonball))]
    if bonus:
        parts.append(
            (with_bonus - bare, "in bonuses" if with_bonus - bare == bonus else f"of {bonus} in bonuses")
        )
    if wager:
        parts.append((with_wager - with_bonus, "for the wager"))
    if points != with_wager:
        parts.append((points - with_wager, "for Loot"))
    return parts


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
