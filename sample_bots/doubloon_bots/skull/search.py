"""A Skull bot that chooses its moves by simulation.

It samples the opponents' hidden cards, weights each sample by how well it explains their bids, and plays out
the round after each of its own moves.

Parameter `work` (default 1000): roughly how many moves it simulates for one decision.
"""

from functools import reduce
from math import prod
from operator import add

from doubloon import run, skull
from doubloon.skull import Bid, Card, Move, PastRound, View
from doubloon_bots.skull.heuristic import HeuristicBot
from doubloon_rules.skull import Game

__all__ = ["SearchBot"]

SAMPLES = 60
MAX_BID_JUMP = 3
VALUE_BY_CARDS_OWNED = (0.0, 0.3, 0.6, 0.85, 1.0)
VALUE_OF_A_SUCCESS = 2.5


def estimate_noise(view: View, seat: int) -> float:
    """Estimates the fraction of an opponent's moves that are random, from its needlessly high bids."""
    reckless = careful = 0.5
    rounds: list[PastRound | View] = [*view.past_rounds, view]
    for bidding in rounds:
        high = 0
        for caller, number in bidding.calls:
            if caller == seat and number > max(high + 1, bidding.stack_sizes[seat]):
                reckless += 2
            elif caller == seat and high + 1 < sum(bidding.stack_sizes):
                careful += 0.5
            high = max(high, number)
    return min(1.0, 1.2 * reckless / (reckless + careful))


def plausibility(opponent: View, noise: float) -> float:
    """Returns how well the stack that a sample gave this opponent explains its moves in this round."""
    calls = [call.number for call in opponent.calls if call.seat == opponent.seat]
    if Card.SKULL not in opponent.my_stack:
        # A careful player with no skull in its own stack seldom passes at its first chance.
        return 0.5 + 0.5 * noise if calls == [0] else 1.0
    # Samples place cards at random. Real players start with the skull more often, especially to block a win.
    if opponent.my_stack[0] is Card.SKULL:
        threatened = any(opponent.scores) and not opponent.scores[opponent.seat]
        likelihood = 3 * noise + (12 if threatened else 2) * (1 - noise)
    else:
        likelihood = 2 * noise + 0.1
    # Only a player that moves at random bids high with a skull in its own stack.
    return likelihood * (noise + 0.02 if max(calls, default=0) > 1 else 1)


def winning_chance(game: Game, seat: int) -> float:
    """Estimates the seat's chance of winning the game, from every seat's cards and successes."""
    if game.over:
        return float(game.winner == seat)
    standings = zip(game.view(seat).cards_owned, game.scores, strict=True)
    values = [VALUE_BY_CARDS_OWNED[cards] * VALUE_OF_A_SUCCESS**score for cards, score in standings]
    # The rounding of `sum` changed in Python 3.12, and a seed must give the same game on any version.
    return values[seat] / reduce(add, values)


class SearchBot(skull.Bot):
    """Plays the move that does best in simulations of the rest of the round."""

    def __init__(self) -> None:
        self.policy = HeuristicBot()
        self.policy.random = self.random

    def move(self, view: View) -> Move:
        max_bid = view.high_bid + 1 + MAX_BID_JUMP
        moves = [move for move in view.legal_moves if not isinstance(move, Bid) or move.number <= max_bid]
        if len(moves) == 1:
            return moves[0]
        noise = {seat: estimate_noise(view, seat) for seat in range(view.seats) if seat != view.seat}
        samples = [Game.sample(view, self.random) for _ in range(SAMPLES)]
        weights = [prod(plausibility(game.view(seat), noise[seat]) for seat in noise) for game in samples]
        totals = dict.fromkeys(moves, 0.0)
        self.work_left = self.params.get("work", 1000)
        while self.work_left > 0:
            (game,) = self.random.choices(samples, weights)
            for move in moves:
                totals[move] += self.play_out(game.copy(), move, noise)
        return max(moves, key=totals.__getitem__)

    def play_out(self, game: Game, move: Move, noise: dict[int, float]) -> float:
        """Makes the move, plays to the end of the round, and returns this seat's chance of winning.

        Each opponent moves at random as often as `noise` says, and otherwise as `HeuristicBot` would.
        """
        seat, this_round = game.turn, game.round
        while True:
            game.apply(move)
            self.work_left -= 1
            if game.over or game.round != this_round:
                # Ending a round takes about as long as two more moves.
                self.work_left -= 2
                return winning_chance(game, seat)
            if self.random.random() < noise.get(game.turn, 0):
                move = self.random.choice(game.legal_moves)
            else:
                move = self.policy.move(game.view(game.turn))


if __name__ == "__main__":
    run(SearchBot)
