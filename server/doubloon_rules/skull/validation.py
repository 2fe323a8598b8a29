"""Says why a move is not allowed."""

from __future__ import annotations

from doubloon.skull import Bid, Discard, Flip, Phase, Place, View

_WHAT_IS_DUE = {
    Phase.PREPARE: "every seat must first place a card",
    Phase.ADD: "before the first bid a seat places a card or bids, and may not pass",
    Phase.BID: "once the bidding is open a seat raises or passes",
    Phase.FLIP: "the challenger must turn a card",
    Phase.DISCARD: "the challenger must give up a card",
}


def refusal(view: View, move: object) -> str:
    legal = ", ".join(map(repr, view.legal_moves))
    return f"{move!r} is not legal: {_rule(view, move)}. The legal moves are: {legal}."


def _rule(view: View, move: object) -> str:
    match move, view.phase:
        case Place(), Phase.PREPARE | Phase.ADD:
            return "that card is not in the hand"
        case Bid(), Phase.ADD | Phase.BID:
            return (
                f"a bid now runs from {view.high_bid + 1} to the {sum(view.stack_sizes)} cards on the table"
            )
        case Flip(), Phase.FLIP:
            return "that seat has no card face down"
        case Discard(), Phase.DISCARD:
            return "the seat owns no such card"
    return _WHAT_IS_DUE[view.phase]
