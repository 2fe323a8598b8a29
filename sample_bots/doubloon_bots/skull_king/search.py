"""Deals the unseen cards again and again, and has `heuristic` play out the round after each of its moves.

Parameter `work` (default 1300): about how many moves it simulates for one decision.
"""

from dataclasses import replace
from typing import Any

from doubloon import run, skull_king
from doubloon.skull_king import Move, Phase, View
from doubloon_bots.skull_king.heuristic import HeuristicBot
from doubloon_rules.skull_king import Game

__all__ = ["SearchBot"]

POLICY = HeuristicBot()
COST_OF_A_SAMPLE = 8
"""In moves. Scoring a round and dealing the next costs about the same."""


def usual_move(view: View) -> Any:
    # Each phase is named after the method that decides it.
    return getattr(POLICY, view.phase)(view)


class SearchBot(skull_king.Bot):
    def search(self, view: View) -> Any:
        moves = self.candidates(view)
        totals = dict.fromkeys(moves, 0.0)
        # Each stage drops the worse half, so that most of the work goes to the close calls.
        stages = (len(moves) - 1).bit_length()
        for _ in range(stages):
            self.work = self.params.get("work", 1300) / stages
            while self.work > 0:
                guess = self.guess(view)
                for move in moves:
                    totals[move] += self.play_out(guess.copy(), move)
            moves = sorted(moves, key=totals.__getitem__, reverse=True)[: (len(moves) + 1) // 2]
        return moves[0]

    bid = play = cannonball = choose_leader = discard = wager = adjust_bid = search

    def candidates(self, view: View) -> list[Move]:
        """The usual move comes first, and so wins a tie."""
        usual = usual_move(view)
        others = [move for move in view.legal_moves if move != usual]
        if view.phase is Phase.BID:
            others = [bid for bid in (usual - 1, usual + 1) if bid in others]
        return [usual, *others]

    def guess(self, view: View) -> Game:
        self.work -= COST_OF_A_SAMPLE
        if view.phase not in (Phase.BID, Phase.CANNONBALL):
            return Game.sample(view, self.random)
        # Sealed choices should fit the hands that were sampled, so the earlier seats make them again.
        game = Game.sample(replace(view, turn=0, legal_moves=()), self.random)
        while game.turn != view.seat:
            game.apply(usual_move(game.view(game.turn)))
        return game

    def play_out(self, game: Game, move: Move) -> float:
        """This seat's lead over the average at the end of the round."""
        seat, this_round = game.turn, game.round
        game.apply(move)
        self.work -= COST_OF_A_SAMPLE
        while game.round == this_round and not game.over:
            forced = len(game.legal_moves) == 1
            game.apply(game.legal_moves[0] if forced else usual_move(game.view(game.turn)))
            self.work -= 1
        return game.scores[seat] - sum(game.scores) / game.seats


if __name__ == "__main__":
    run(SearchBot)
