"""A Skull King bot that searches with `Batch`, which plays hundreds of games at once.

It deals the unseen cards at random many times, and prefers the deals that explain its rivals' bids. It then
tries each of its moves on each deal, and plays the round out by rules of thumb that work on arrays.

Parameter `games` (default 700): roughly how many games it plays out for one decision.
"""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Move, Phase, Suit, View
from doubloon_rules.skull_king import trick_winner
from doubloon_rules.skull_king.batch import ACTIONS, CARDS, PHASES, Batch, action_of

__all__ = ["ExpertBot"]

Array = NDArray[Any]
DARING = -0.2
"""The number of tricks that a simulated seat adds to its estimate before it bids."""
DEALS_PER_DEAL_KEPT = 6
BID_NOISE = 0.7
"""By about how many tricks a rival's bid is taken to differ from the estimate for its hand."""
ODD_BID_CHANCE = 0.02
"""The chance of a bid that does not suit the hand at all. With it, no wild bid rules a deal out."""
SPECIAL_STRENGTHS = {Kind.SKULL_KING: 0.98, Kind.PIRATE: 0.93, Kind.TIGRESS: 0.93, Kind.MERMAID: 0.9}


# This repeats `heuristic`, because a league's stored copy of this file may import only public names.
def strength(card: Card) -> float:
    """Returns roughly the chance that one opponent does not beat this card."""
    if card.number is None:
        return SPECIAL_STRENGTHS.get(card.kind, 0.0)
    return 0.62 + 0.018 * card.number if card.suit is Suit.BLACK else 0.18 + 0.04 * card.number


def trick_chance(card: Card, seats: int) -> float:
    """Returns roughly the chance that the card takes a trick. At two seats, Graybeard is an opponent too."""
    return strength(card) ** (max(seats, 3) - 1)


def beats(card: Card, best: Card) -> bool:
    """Returns whether a card would take the trick from the best card so far."""
    return Kind.TIGRESS not in (card.kind, best.kind) and trick_winner([best, card]) == 1


def worth(card: Card, seats: int) -> float:
    """Returns how many tricks a card adds to a hand. The numbers were tuned in games of four seats."""
    if not strength(card):
        return -0.25
    if card.number is None:
        at_four = 1.1
    else:
        at_four = 0.08 + 0.052 * card.number if card.suit is Suit.BLACK else (card.number / 14) ** 11 / 3
    return at_four * trick_chance(card, seats) / trick_chance(card, 4)


# There is a row for the best card so far, and one more at the end for an empty trick, which is -1.
BEATS = np.array([*([beats(card, best) for card in CARDS] for best in CARDS), [True] * len(CARDS)])
# By the number of seats: each card's tricks as `heuristic` counts them when it bids, and as this bot does.
TRICKS = {seats: np.array([trick_chance(card, seats) for card in CARDS]) for seats in range(2, 9)}
WORTH = {seats: np.array([worth(card, seats) for card in CARDS]) for seats in range(2, 9)}
SURPLUSES = np.linspace(-2, 2, 17)
"""The steps in which the policy tells how many more tricks a hand is worth than its bid still needs."""


@cache
def preferences(seats: int) -> Array:
    """Returns each card's value above 0, by tricks wanted (up to 2), surplus, cards played and best card."""
    strengths = np.array([strength(card) for card in CARDS])
    kept = np.array([worth(card.undeclared, seats) for card in CARDS])
    # A card that leads seldom holds, so it is counted as if each opponent had three tries.
    tries = np.arange(max(seats, 3))[::-1, None, None]
    tries[0] *= 3
    wins_now = BEATS * strengths**tries
    # A seat that has its tricks gets rid of the strongest card that loses. Any other keeps its surplus
    # near 0, and counts the loss of a card double. It is keener to take the last trick that it needs.
    duck = (1 - wins_now) * (1 + strengths) + strengths / 1000
    balance = -np.abs(SURPLUSES[:, None, None, None] + 0.3 + wins_now - 2 * kept)
    values = np.array(np.broadcast_arrays(duck, balance + wins_now, balance), np.float32)
    values += 1 - values.min()
    return values


def policy(batch: Batch) -> Array:
    """Returns a sensible action for each game of the batch."""
    games, legal = np.arange(len(batch)), batch.legal
    hands = batch.hands[games, batch.turn]
    wanted = batch.bids[games, batch.turn] - batch.tricks_taken[games, batch.turn]
    surplus = hands @ WORTH[batch.seats] - wanted
    best = batch.trick[:, 0]
    played = (best >= 0).astype(int)
    for card in batch.trick.T[1:-1]:
        best, played = np.where((card >= 0) & BEATS[best, card], card, best), played + (card >= 0)
    step = np.rint(4 * surplus + 8).clip(0, len(SURPLUSES) - 1).astype(int)
    values = preferences(batch.seats)[wanted.clip(0, 2), step, played, best]
    actions: Array = (values * legal[:, ACTIONS["card"]]).argmax(axis=1)
    if (other := np.flatnonzero(batch.phase != PHASES.index(Phase.PLAY))).size:
        estimate = hands[other] @ TRICKS[batch.seats]
        bid = ACTIONS["bid"].start + np.rint(estimate + DARING).astype(int)
        adjust = (
            ACTIONS["adjust_bid"].start + 1 + np.clip(np.rint(estimate - wanted[other]), -1, 1).astype(int)
        )
        # The first legal action is the careful one: no cannonball, no wager, and a low card to discard.
        actions[other] = legal[other].argmax(axis=1)
        for choice in bid, adjust:
            actions[other] = np.where(legal[other, choice], choice, actions[other])
    return actions


class ExpertBot(skull_king.Bot):
    """Plays the move that does best in simulations of the rest of the round."""

    def search(self, view: View) -> Any:
        """Returns the move that should finish above the most rivals. Each is tried on the same deals."""
        moves = self.candidates(view)
        if len(moves) == 1:
            return moves[0]
        rng = np.random.default_rng(self.random.getrandbits(64))
        count = max(1, self.params.get("games", 700) // len(moves))
        batch = self.likely_deals(view, count, rng).take(np.tile(np.arange(count), len(moves)))
        # The moves to try are the policy's first answer, because one of them may itself end the round.
        untried = [np.repeat([action_of(view, move) for move in moves], count)]
        batch.play_out(rng, "round", lambda games: untried.pop() if untried else policy(games))
        leads = batch.scores[:, view.seat, None] - batch.scores
        # A lead is as good as won once it is well beyond what the later rounds are likely to change.
        swing = 30 + 10 * math.hypot(*view.rules.rounds[view.round :])
        values = np.tanh(leads / swing) + leads / 2000
        return moves[values.reshape(len(moves), -1).sum(axis=1).argmax()]

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = search

    def candidates(self, view: View) -> list[Move]:
        """Returns the moves to simulate. Of the bids, those are 0 and the ones near the hand's worth."""
        if view.phase is not Phase.BID:
            return list(view.legal_moves)
        estimate = max(sum(worth(card, view.seats) for card in view.hand) - 0.3, 0)
        return [bid for bid in range(view.cards_dealt + 1) if bid == 0 or abs(bid - estimate) < 1.7]

    def likely_deals(self, view: View, count: int, rng: np.random.Generator) -> Batch:
        """Returns games that match the view, in which the rivals' hands suit their bids."""
        if view.phase is Phase.BID:
            # The earlier seats bid again, from the hands that they were dealt here.
            batch = Batch.sample(replace(view, turn=0, legal_moves=()), count, rng)
            for _ in range(view.seat):
                batch.apply(policy(batch))
            return batch
        batch = Batch.sample(view, count * DEALS_PER_DEAL_KEPT, rng)
        estimates = batch.hands[:, : view.seats] @ TRICKS[view.seats]
        for trick in (*view.past_tricks, view.trick):
            for seat, card in trick:
                if seat < view.seats:
                    estimates[:, seat] += trick_chance(card, view.seats)
        misfit = (np.maximum(estimates + DARING, 0) - view.bids) / BID_NOISE
        weights = (np.exp(-(misfit**2) / 2) + ODD_BID_CHANCE).prod(axis=1)
        # Evenly spaced points pick each deal in proportion to its weight, and repeat few of them.
        points = (np.arange(count) + 0.5) / count * weights.sum()
        return batch.take(np.searchsorted(weights.cumsum(), points))


if __name__ == "__main__":
    run(ExpertBot)
