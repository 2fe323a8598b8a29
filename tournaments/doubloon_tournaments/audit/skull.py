"""How an audit compares the play of Skull bots."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from doubloon.skull import Phase, View
from doubloon_rules.skull.ruleset import Tally
from doubloon_tournaments.audit.game_traits import GameTraits

_CHALLENGED, _SUCCEEDED = map(Tally._fields.index, ("challenged", "succeeded"))


def _situation(view: View) -> Hashable:
    if view.phase is Phase.FLIP:
        return view.seat, view.legal_moves
    return view.phase, view.hand, view.my_stack, view.high_bid, sum(view.stack_sizes), any(view.scores)


def _failed_challenges(tally: Sequence[tuple[int, ...]]) -> int:
    return sum(row[_CHALLENGED] - row[_SUCCEEDED] for row in tally)


TRAITS = GameTraits(
    _situation,
    style_spread=0.12,
    situations_recur=True,
    min_repeats=6,
    setbacks={"failed challenges": _failed_challenges},
)
