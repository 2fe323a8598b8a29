"""A Skull King bot that searches with `Batch`, which plays hundreds of games at once.

It deals the unseen cards at random many times, and prefers the deals that explain its rivals' bids. It then
tries each of its moves on each deal, and plays the round out by rules of thumb that work on arrays.

Parameter `games` (default 600): roughly how many games it plays out for one decision.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from doubloon import run, skull_king
from doubloon.skull_king import Card, Kind, Move, Phase, View
from doubloon_bots.skull_king.heuristic import likely_tricks, strength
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


def beats(card: Card, best: Card) -> bool:
    """Returns whether a card would take the trick from the best card so far."""
    return Kind.TIGRESS not in (card.kind, best.kind) and trick_winner([best, card]) == 1


# Each table has a row for the best card so far, and one more at the end for an empty trick, which is -1.
BEATS = np.array([*([beats(card, best) for card in CARDS] for best in CARDS), [True] * len(CARDS)])
STRENGTH = np.array([round(100 * strength(card)) for card in CARDS])
# A seat that wants the trick takes it cheaply. Otherwise it gets rid of the strongest card that loses.
PREFERENCE = np.array(
    [np.where(BEATS, 101 - STRENGTH, 102 + STRENGTH), 101 - STRENGTH + 101 * BEATS], np.uint8
)
PREFERENCE[:, -1] = 101 - STRENGTH, 1 + STRENGTH
# The expected tricks of each card, by the number of seats.
TRICKS = {seats: np.array([likely_tricks([card], seats) for card in CARDS]) for seats in range(2, 9)}


def policy(batch: Batch) -> Array:
    """Returns a sensible action for each game of the batch."""
    games, legal = np.arange(len(batch)), batch.legal
    wanted = batch.bids[games, batch.turn] - batch.tricks_taken[games, batch.turn]
    best = batch.trick[:, 0]
    for card in batch.trick.T[1:-1]:
        best = np.where((card >= 0) & BEATS[best, card], card, best)
    actions: Array = (PREFERENCE[(wanted > 0).astype(int), best] * legal[:, ACTIONS["card"]]).argmax(axis=1)
    if (other := np.flatnonzero(batch.phase != PHASES.index(Phase.PLAY))).size:
        estimate = batch.hands[other, batch.turn[other]] @ TRICKS[batch.seats]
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
        """Returns the candidate move with the best lead over the mean score, on the same deals for each."""
        moves = self.candidates(view)
        if len(moves) == 1:
            return moves[0]
        rng = np.random.default_rng(self.random.getrandbits(64))
        count = max(1, self.params.get("games", 600) // len(moves))
        batch = self.likely_deals(view, count, rng).take(np.tile(np.arange(count), len(moves)))
        # The moves to try are the policy's first answer, because one of them may itself end the round.
        untried = [np.repeat([action_of(view, move) for move in moves], count)]
        batch.play_out(rng, "round", lambda games: untried.pop() if untried else policy(games))
        leads = view.seats * batch.scores[:, view.seat] - batch.scores.sum(axis=1)
        return moves[leads.reshape(len(moves), count).sum(axis=1).argmax()]

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = search

    def candidates(self, view: View) -> list[Move]:
        """Returns the moves to simulate. Bids that are far from the hand's estimate are left out."""
        if view.phase is not Phase.BID:
            return list(view.legal_moves)
        estimate = likely_tricks(view.hand, view.seats)
        return [bid for bid in range(view.cards_dealt + 1) if abs(bid - estimate) < 2]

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
                    estimates[:, seat] += likely_tricks([card], view.seats)
        misfit = (np.maximum(estimates + DARING, 0) - view.bids) / BID_NOISE
        weights = (np.exp(-(misfit**2) / 2) + ODD_BID_CHANCE).prod(axis=1)
        # Evenly spaced points pick each deal in proportion to its weight, and repeat few of them.
        points = (np.arange(count) + 0.5) / count * weights.sum()
        return batch.take(np.searchsorted(weights.cumsum(), points))


if __name__ == "__main__":
    run(ExpertBot)
