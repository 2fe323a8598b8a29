"""Scores one seat's round."""

from __future__ import annotations

from typing import NamedTuple

ALLIANCE_POINTS = 20
WAGERS = (0, 10, 20)


class SheetLine(NamedTuple):
    """One seat's line on the score sheet for one round."""

    cards: int
    bid: int
    tricks: int
    bonus: int
    points: int


def round_score(
    scoring: str,
    *,
    cards_dealt: int,
    bid: int,
    tricks: int,
    bonus: int = 0,
    cannonball: bool = False,
    wager: int = 0,
    alliances: int = 0,
) -> int:
    """Returns a seat's points for one round, under "classic" or "rascal" scoring.

    `alliances` is the number of the seat's Loot alliances in which both bids were exact.
    """
    off_by = abs(bid - tricks)
    if scoring == "classic":
        points = _classic_points(cards_dealt, bid, off_by, bonus)
    elif cannonball:
        points = 15 * cards_dealt + bonus if off_by == 0 else 0
    else:
        points = _rascal_points(cards_dealt, off_by, bonus)
    return points + (wager if off_by == 0 else -wager) + ALLIANCE_POINTS * alliances


def _classic_points(cards_dealt: int, bid: int, off_by: int, bonus: int) -> int:
    if bid == 0:
        return 10 * cards_dealt if off_by == 0 else -10 * cards_dealt
    return 20 * bid + bonus if off_by == 0 else -10 * off_by


def _rascal_points(cards_dealt: int, off_by: int, bonus: int) -> int:
    full = 10 * cards_dealt + bonus
    return full if off_by == 0 else full // 2 if off_by == 1 else 0
