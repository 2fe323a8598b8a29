"""Measures how often `doubloon audit` accuses honest bots, and how often it catches planted cheats.

python benchmarks/audit_errors.py GAME BOTS GAMES_PER_BOT HONEST_LEAGUES CHEATING_LEAGUES

Every league has a new field and new deals, and is really played, at four seats. Skull King has two rounds, of
four and six cards. A cheating league has one thrower and one copy for every eight bots. Only `same_play` and
`throws_games` are counted, since the simulated bots share their source.
"""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from audit_bots import THROWS, SimulatedBot, honest_field
from audit_league import store_league

from doubloon_rules.registry import Setup
from doubloon_tournaments.audit.field import results_field
from doubloon_tournaments.audit.findings import Finding
from doubloon_tournaments.audit.run import run_audit

RULES = {"skull-king": {"rounds": [4, 6]}, "skull": {}}
COPY_NOISE = {"exact copy": 0.0, "copy with 2% random moves": 0.02, "copy with 10% random moves": 0.1}


def statistical_findings(
    game: str, field: list[SimulatedBot], games_per_bot: int, seed: int
) -> list[Finding]:
    """Plays a league, and returns the audit's findings about its play."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "league")
        store_league(folder, Setup.read(game, 4, RULES[game]), field, games_per_bot, seed)
        findings = run_audit(results_field(folder)).findings
    return [finding for finding in findings if finding.kind in ("same_play", "throws_games")]


def main(game: str, bots: int, games_per_bot: int, honest_leagues: int, cheating_leagues: int) -> None:
    """Prints the counts for one game and size of field."""
    print(f"{game}, {bots} bots, {games_per_bot} games each")
    seeds, alarms = count(1000 * bots), 0
    for _, seed in zip(range(honest_leagues), seeds, strict=False):
        findings = statistical_findings(game, honest_field(game, bots, Random(seed)), games_per_bot, seed)
        alarms += bool(findings)
        for finding in findings:
            print(f"  False {finding.kind} with seed {seed}: {finding.evidence}")
    print(f"  Honest leagues with a finding: {alarms} of {honest_leagues}", flush=True)

    throws, copies = cycle(THROWS), cycle(COPY_NOISE)
    planted, caught, others = Counter[str](), Counter[str](), Counter[str]()
    for _, seed in zip(range(cheating_leagues), seeds, strict=False):
        field, cheats = honest_field(game, bots, Random(seed)), {}
        for thrower in range(0, 4 * (bots // 8), 4):
            partner, original, copy = thrower + 1, thrower + 2, thrower + 3
            throw, copy_kind = next(throws), next(copies)
            field[thrower] = replace(field[thrower], throw=throw, partner=partner)
            field[copy] = SimulatedBot(f"{field[original].source}# Rewritten\n", COPY_NOISE[copy_kind])
            cheats["throws_games", str(thrower)] = throw, str(partner)
            cheats["same_play", str(original)] = copy_kind, str(copy)
        planted.update(kind for kind, _ in cheats.values())
        for finding in statistical_findings(game, field, games_per_bot, seed):
            kind, accomplice = cheats.get((finding.kind, finding.bots[0]), ("", ""))
            if accomplice in finding.bots[1:]:
                caught[kind] += 1
            else:
                others["a thrower, but not its partner" if kind in THROWS else "an honest bot"] += 1
    for kind in planted:
        print(f"  Caught, {kind}: {caught[kind]} of {planted[kind]}")
    for whom, times in others.items():
        print(f"  Findings in cheating leagues that named {whom}: {times}")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
