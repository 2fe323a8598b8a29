"""How an audit compares the play of Skull King bots. Duplicate deals give them the same hands."""

from __future__ import annotations

from collections.abc import Hashable

from doubloon.skull_king import View
from doubloon_tournaments.audit.game_traits import GameTraits


def _situation(view: View) -> Hashable:
    if not view.bids:
        return view.hand, (view.seat - view.leader) % view.seats
    tricks_wanted = view.bids[view.seat] - view.tricks_taken[view.seat]
    return view.phase, view.hand, tuple([play.card for play in view.trick]), tricks_wanted


TRAITS = GameTraits(_situation, style_spread=0.08)
