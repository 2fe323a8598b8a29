"""A Skull King bot that chooses its moves by simulation.

It deals the unseen cards at random many times, and has `HeuristicBot` play out the round after each of its
candidate moves.

Parameter `work` (default 1300): roughly how many moves it simulates for one decision.
"""

from dataclasses import replace
from typing import Any

from doubloon import run, skull_king
from doubloon.skull_king import Move, Phase, View
from doubloon_bots.skull_king.heuristic import HeuristicBot
from doubloon_rules.skull_king import Game

__all__ = ["SearchBot"]

POLICY = HeuristicBot()
SAMPLE_COST = 8
"""The time that one sample takes, in moves. Scoring a round and dealing the next takes about as long."""


def heuristic_move(view: View) -> Any:
    """Returns the move that `HeuristicBot` would make."""
    # Each phase is named after the method that decides it.
    return getattr(POLICY, view.phase)(view)


class SearchBot(skull_king.Bot):
    """Plays the move that does best in simulations of the rest of the round."""

    def search(self, view: View) -> Any:
        """Returns the candidate move with the best total over all samples."""
        moves = self.candidates(view)
        totals = dict.fromkeys(moves, 0.0)
        # Each pass drops the worse half of the moves, so that most of the work goes to the best ones.
        passes = (len(moves) - 1).bit_length()
        for _ in range(passes):
            self.work_left = self.params.get("work", 1300) / passes
            while self.work_left > 0:
                game = self.sample_game(view)
                for move in moves:
                    totals[move] += self.play_out(game.copy(), move)
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: (len(moves) + 1) // 2]
        return moves[0]

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = search

    def candidates(self, view: View) -> list[Move]:
        """Returns the moves to simulate. The heuristic's move comes first, so that it wins a tie."""
        preferred = heuristic_move(view)
        others = [move for move in view.legal_moves if move != preferred]
        if view.phase is Phase.BID:
            others = [bid for bid in (preferred - 1, preferred + 1) if bid in others]
        return [preferred, *others]

    def sample_game(self, view: View) -> Game:
        """Returns a game that matches the view, with the hidden cards dealt at random."""
        self.work_left -= SAMPLE_COST
        if view.phase not in (Phase.BID, Phase.CANNONBALL):
            return Game.sample(view, self.random)
        # Sealed bids and cannonballs should suit the sampled hands, so the earlier seats choose again.
        game = Game.sample(replace(view, turn=0, legal_moves=()), self.random)
        while game.turn != view.seat:
            game.apply(heuristic_move(game.view(game.turn)))
        return game

    def play_out(self, game: Game, move: Move) -> float:
        """Makes the move, plays to the end of the round, and returns this seat's lead over the mean score."""
        seat, this_round = game.turn, game.round
        game.apply(move)
        self.work_left -= SAMPLE_COST
        while game.round == this_round and not game.over:
            forced = len(game.legal_moves) == 1
            game.apply(game.legal_moves[0] if forced else heuristic_move(game.view(game.turn)))
            self.work_left -= 1
        return game.scores[seat] - sum(game.scores) / game.seats


if __name__ == "__main__":
    run(SearchBot)
