"""The part of `verify` that checks why each game was played again, and the standings from before that."""

from __future__ import annotations

from collections.abc import Iterator

from doubloon.internal.faults import FaultKind
from doubloon_common.formatting import format_ranges
from doubloon_rules.record import Blame
from doubloon_tournaments.results.standings import earlier_rows
from doubloon_tournaments.store import Amendment, Store, StoredGame
from doubloon_tournaments.store.replays import (
    BY_HOST,
    REINSTATE,
    REPLAY_ACTIONS,
    REPLAY_FAULTS,
    REPLAYABLE_KINDS,
)


def replay_differences(store: Store, elo_tolerance: float) -> Iterator[str]:
    """Yields a sentence for each way in which the replaced results do not fit the amendments."""
    amendments = dict(enumerate(store.amendments(), 1))
    for game, replaced_by in store.replays.by_game().items():
        numbers = [number for number in replaced_by if number != BY_HOST]
        if not amendments.keys() >= set(numbers):
            yield f"Game {game} was replaced by an amendment that is not listed."
        if any(amendments[number].action != REINSTATE for number in numbers[1:]):
            yield f"Game {game} was played again more than once."
    for result in store.replays.replaced_by(BY_HOST).read():
        if not any(seat.fault and seat.fault.blame == Blame.MACHINE for seat in result.seats):
            yield f"Game {result.id} was replaced by the host, but had no fault of the machine's."
    for number, amendment in amendments.items():
        results = store.replays.replaced_by(number)
        replays = amendment.action in REPLAY_ACTIONS
        if results.count() != (listed := amendment.details["games"] if replays else 0):
            yield f"Amendment {number} lists {listed} games as played again, but replaced {results.count()}."
        if replays and amendment.details["game_ids"] != format_ranges(results.ids()):
            yield f"Amendment {number} does not list the games that it replaced."
        for result in results.read():
            if not _is_covered(result, amendment):
                yield f"Game {result.id} does not have the fault for which amendment {number} replaced it."
        if amendment.action == REINSTATE:
            yield from _check_reinstatement(store, number, amendment)
        if replays and amendment.details["last_game"] is not None:
            yield from _check_standings_before(store, number, amendment, elo_tolerance)


def _is_covered(result: StoredGame, amendment: Amendment) -> bool:
    faults = {seat.bot: seat.fault.kind for seat in result.seats if seat.fault}
    if amendment.action == REINSTATE:
        return faults.get(amendment.bot or "") == FaultKind.STARTUP
    if amendment.action == REPLAY_FAULTS:
        return amendment.details["kind"] in set(REPLAYABLE_KINDS).intersection(faults.values())
    return True


def _check_reinstatement(store: Store, number: int, amendment: Amendment) -> Iterator[str]:
    [bot] = [bot.id for bot in store.bots() if bot.name == amendment.bot]
    if bot not in store.disqualified(number - 1):
        yield f"Amendment {number} reinstates {amendment.bot}, which was not disqualified."
    if stage := store.cut_while_disqualified(bot, number - 1):
        yield f"Amendment {number} reinstates {amendment.bot} across the cut before stage {stage}."


def _check_standings_before(
    store: Store, number: int, amendment: Amendment, tolerance: float
) -> Iterator[str]:
    rows = earlier_rows(store, amendment.details["last_game"] + 1, number - 1)
    derived = {row.bot: (row.rank, row.elo) for row in rows if row.elo is not None}
    published = {row["bot"]: row for row in amendment.details["standings_before"]}
    for name in sorted(derived.keys() | published.keys()):
        row, claim = derived.get(name), published.get(name)
        if not (row and claim and row[0] == claim["rank"] and abs(row[1] - claim["elo"]) <= tolerance):
            yield f"The standings from before amendment {number} are not what the games give for {name}."
