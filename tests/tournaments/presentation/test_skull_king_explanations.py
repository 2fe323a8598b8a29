import pytest

from doubloon.skull_king import (
    CannonballsShown,
    Card,
    CardPlayed,
    RoundScored,
    RoundStarted,
    Rules,
    TrickEnded,
    WagerMade,
)
from doubloon_tournaments.presentation.skull_king.explanations import RoundExplainer


def after(*events, scoring="classic", seats=3):
    explainer = RoundExplainer(Rules(scoring=scoring), seats)
    for event in RoundStarted(6, 6, 0), *events:
        explainer.update(event)
    return explainer


def capture(seat, bonus):
    return CardPlayed(seat, Card("skull-king")), TrickEnded(seat, seat, bonus)


@pytest.mark.parametrize(
    ("scoring", "bid", "tricks", "events", "amounts"),
    [
        ("classic", 2, 2, capture(0, 30), [40, 30]),
        ("classic", 1, 3, [*capture(0, 30), WagerMade(0, 20)], [-20, 0, -20]),
        ("classic", 0, 0, capture(1, 30), [60, 20]),
        ("rascal", 2, 3, capture(0, 20), [30, 10]),
        ("rascal", 3, 3, [CannonballsShown((True, False, False)), *capture(0, 20)], [90, 20]),
    ],
)
def test_a_score_is_taken_apart_into_bid_bonus_wager_and_loot(scoring, bid, tricks, events, amounts):
    scored = RoundScored(6, (bid, 0, 0), (tricks, 0, 0), (sum(amounts), 0, 0), (0, 0, 0))
    assert [amount for amount, _ in after(*events, scoring=scoring).explain_points(scored, 0)] == amounts


@pytest.mark.parametrize(
    ("seats", "words"), [(3, ", with 30 bonus. The Skull King"), (2, ". The Skull King")]
)
def test_graybeard_is_told_of_no_bonus(seats, words):
    played, ended = capture(2, 30)
    assert after(played, ended, seats=seats).explain_trick(ended).startswith(words)
