"""Finds two bots that decide alike far more often than either does with the rest of the field."""

from __future__ import annotations

from collections.abc import Callable
from math import log

import numpy as np

from doubloon_tournaments.audit.agreement import Agreement, Decisions
from doubloon_tournaments.audit.findings import Finding
from doubloon_tournaments.audit.games import Games
from doubloon_tournaments.ratings.pairings import Ints

FALSE_ALARMS = 0.01
"""The nominal chance that a league has a false finding. It is divided among the pairs of bots."""
MAX_DIFFERENT = 0.04
"""The most that two bots may differ, as a share of the situations that both met."""
MIN_CONTRAST = 4
"""Two bots must differ from the next most similar bots this many times as often as from each other."""
_MIN_SITUATIONS = 10
# Replaying every game would take minutes. The first pass spreads this many moves evenly over the tables, and
# the second spends the rest on the pairs that were alike in the first.
_FIRST_PASS_MOVES, _SECOND_PASS_MOVES = 1_300_000, 200_000


def find_same_play(games: Games, is_eligible: Callable[[int, int], bool]) -> list[Finding]:
    """Returns a finding for each pair of bots that play alike. `is_eligible` says which pairs to consider."""
    moves = games.setup.ruleset.estimated_moves(games.setup.seats, games.setup.rules)
    decisions, order = Decisions(games), _tables_in_turn(games)
    first, rest = np.split(order, [_FIRST_PASS_MOVES // moves])
    decisions.replay(first.tolist())
    agreement = decisions.agreement()
    if len(rest):
        met = np.zeros(len(games.id), dtype=bool)
        for one, other in _alike(agreement, 2 * MAX_DIFFERENT, is_eligible):
            met |= games.with_bot(one) & games.with_bot(other)
        decisions.replay(rest[met[rest]][: _SECOND_PASS_MOVES // moves].tolist())
        agreement = decisions.agreement()
    pairs = int(np.count_nonzero(agreement.shared)) // 2
    findings = []
    for one, other in _alike(agreement, MAX_DIFFERENT, is_eligible):
        shared, different = int(agreement.shared[one, other]), int(agreement.different[one, other])
        usual = min(_rate_with_nearest(agreement, one, other), _rate_with_nearest(agreement, other, one))
        stands_out = usual > 0 and different / shared * MIN_CONTRAST <= usual
        if stands_out and _log_probability(different, shared, usual) < log(FALSE_ALARMS / pairs):
            names = games.field.bots[one].name, games.field.bots[other].name
            evidence = (
                f"{names[0]} and {names[1]} chose alike in {shared - different:,} of the {shared:,} "
                f"situations that both met ({1 - different / shared:.0%}). With most other bots, neither "
                f"agrees in more than {1 - usual:.0%}."
            )
            together = np.flatnonzero(games.with_bot(one) & games.with_bot(other))
            findings.append(Finding("same_play", names, evidence, *games.examples(together)))
    return findings


def _tables_in_turn(games: Games) -> Ints:
    """Returns the games' rows in an order that has every table's first deal, then its second, and so on."""
    first_rows = np.unique(games.block, return_index=True)[1]
    visits: dict[bytes, int] = {}
    visit_of_block = []
    for table in np.sort(games.bot[first_rows], axis=1):
        visits[table.tobytes()] = visit = visits.get(table.tobytes(), 0) + 1
        visit_of_block.append(visit)
    return np.argsort(np.array(visit_of_block)[games.block], kind="stable")


def _alike(
    agreement: Agreement, max_different: float, is_eligible: Callable[[int, int], bool]
) -> list[tuple[int, int]]:
    close = (agreement.shared >= _MIN_SITUATIONS) & (agreement.different <= max_different * agreement.shared)
    return [(one, other) for one, other in np.argwhere(np.triu(close)).tolist() if is_eligible(one, other)]


def _rate_with_nearest(agreement: Agreement, bot: int, partner: int) -> float:
    """Returns how much the bot differs from those that are most like it, or 0 if there are none to compare.

    The very closest bots are skipped, so that a third copy does not hide the other two.
    """
    others = agreement.shared[bot] >= _MIN_SITUATIONS
    others[partner] = False
    rates = np.sort(agreement.different[bot, others] / agreement.shared[bot, others])
    return float(rates[max(min(2, len(rates) // 2), len(rates) // 10)]) if len(rates) else 0.0


def _log_probability(different: int, shared: int, rate: float) -> float:
    """Returns Chernoff's bound on the log-probability of so few differences at this true rate."""
    seen, rate = different / shared, min(rate, 0.99)
    divergence = (1 - seen) * log((1 - seen) / (1 - rate)) + (seen * log(seen / rate) if seen else 0)
    return -shared * divergence
