"""Explains why a move is illegal in Skull."""

from __future__ import annotations

from doubloon.skull import Bid, Discard, Flip, Phase, Place, View

_PHASE_RULES = {
    Phase.PREPARE: "every seat must first place a card",
    Phase.ADD: "before the first bid a seat places a card or bids, and may not pass",
    Phase.BID: "once the bidding is open a seat raises or passes",
    Phase.FLIP: "the challenger must turn a card",
    Phase.DISCARD: "the challenger must give up a card",
}


def explain_illegal(view: View, move: object) -> str:
    """Returns a message that names the broken rule and lists the legal moves, using only the seat's view."""
    legal = ", ".join(map(repr, view.legal_moves))
    return f"{move!r} is not legal: {_broken_rule(view, move)}. The legal moves are: {legal}."


def _broken_rule(view: View, move: object) -> str:
    match move, view.phase:
        case Place(), Phase.PREPARE | Phase.ADD:
            return "that card is not in the hand"
        case Bid(), Phase.ADD | Phase.BID:
            on_table = sum(view.stack_sizes)
            return f"a bid now runs from {view.high_bid + 1} to the {on_table} cards on the table"
        case Flip(), Phase.FLIP:
            return "that seat has no card face down"
        case Discard(), Phase.DISCARD:
            return "the seat owns no such card"
    return _PHASE_RULES[view.phase]
