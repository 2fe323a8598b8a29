"""Guesses the rivals' cards from their bids and habits, and plays out the round after each of its moves.

Parameter `work` (default 1000): about how many moves it simulates for one decision.
"""

from functools import reduce
from math import prod
from operator import add

from doubloon import run, skull
from doubloon.skull import Bid, Card, Move, View
from doubloon_bots.skull.heuristic import HeuristicBot
from doubloon_rules.skull import Game

__all__ = ["SearchBot"]

GUESSES = 60
LONGEST_JUMP = 3
WORTH_OF_CARDS = (0.0, 0.3, 0.6, 0.85, 1.0)
WORTH_OF_A_SUCCESS = 2.5


def wildness(view: View, seat: int) -> float:
    """How much of a rival's play looks like chance, judged by bids that went needlessly high."""
    wild = sober = 0.5
    for calls, sizes in [(one.calls, one.stack_sizes) for one in view.past_rounds] + [
        (view.calls, view.stack_sizes)
    ]:
        high = 0
        for caller, number in calls:
            if caller == seat and number > max(high + 1, sizes[seat]):
                wild += 2
            elif caller == seat and high + 1 < sum(sizes):
                sober += 0.5
            high = max(high, number)
    return min(1.0, 1.2 * wild / (wild + sober))


def plausibility(rival: View, wild: float) -> float:
    """How well the stack that a sample gave this rival explains what it has done in this round."""
    calls = [call.number for call in rival.calls if call.seat == rival.seat]
    if Card.SKULL not in rival.my_stack:
        # With nothing to fear from its own stack, a sober player seldom passes at once.
        return 0.5 + 0.5 * wild if calls == [0] else 1.0
    # Samples lay cards at random. Players lead with the skull more often, above all to stop a win.
    if rival.my_stack[0] is Card.SKULL:
        threatened = any(rival.scores) and not rival.scores[rival.seat]
        laid = 3 * wild + (12 if threatened else 2) * (1 - wild)
    else:
        laid = 2 * wild + 0.1
    # Only a wild player bids high over its own skull.
    return laid * (wild + 0.02 if max(calls, default=0) > 1 else 1)


def winning_chance(game: Game, seat: int) -> float:
    if game.over:
        return float(game.winner == seat)
    standing = zip(game.view(seat).cards_owned, game.scores, strict=True)
    worths = [WORTH_OF_CARDS[cards] * WORTH_OF_A_SUCCESS**score for cards, score in standing]
    # Not `sum`, whose rounding changed in Python 3.12: a seed should give the same game on any Python.
    return worths[seat] / reduce(add, worths)


class SearchBot(skull.Bot):
    def __init__(self) -> None:
        self.policy = HeuristicBot()
        self.policy.random = self.random

    def move(self, view: View) -> Move:
        most = view.high_bid + 1 + LONGEST_JUMP
        moves = [move for move in view.legal_moves if not isinstance(move, Bid) or move.number <= most]
        if len(moves) == 1:
            return moves[0]
        wilds = {seat: wildness(view, seat) for seat in range(view.seats) if seat != view.seat}
        guesses = [Game.sample(view, self.random) for _ in range(GUESSES)]
        weights = [prod(plausibility(guess.view(seat), wilds[seat]) for seat in wilds) for guess in guesses]
        totals = dict.fromkeys(moves, 0.0)
        self.work = self.params.get("work", 1000)
        while self.work > 0:
            (guess,) = self.random.choices(guesses, weights)
            for move in moves:
                totals[move] += self.play_out(guess.copy(), move, wilds)
        return max(moves, key=totals.__getitem__)

    def play_out(self, game: Game, move: Move, wilds: dict[int, float]) -> float:
        """This seat's prospects after the round, in which each rival mixes `heuristic` with chance."""
        seat, this_round = game.turn, game.round
        while True:
            game.apply(move)
            self.work -= 1
            if game.over or game.round != this_round:
                # Ending a round costs about two moves more.
                self.work -= 2
                return winning_chance(game, seat)
            if self.random.random() < wilds.get(game.turn, 0):
                move = self.random.choice(game.legal_moves)
            else:
                move = self.policy.move(game.view(game.turn))


if __name__ == "__main__":
    run(SearchBot)
