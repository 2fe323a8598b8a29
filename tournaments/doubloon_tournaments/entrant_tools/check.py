"""Would a league accept this bot? It is admitted as to a league, and then plays a few short matches."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue

from doubloon.internal.faults import FaultKind
from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput
from doubloon_rules.record import Record
from doubloon_rules.registry import GAMES, Setup
from doubloon_server.progress import BotFaulted, GamesStored, ProgressEvent, RunObserver
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.runner.admission import Admission, Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import match_schedule
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import check_unused, locked

# These are played one by one, and then again at once. Even then a sitting's first game is played alone.
FIRST_GAMES = 3
MOST_GAMES = 16
# After the first match, a bot gets as many games a match as it can think through in this long.
SECONDS_A_MATCH = 3.0

SHARED_STATE = (
    "It plays differently with many games at once than with one, so its games share something, such as a "
    "global or a class attribute. Keep a game's state on self, or use run(..., games_at_once=1)."
)
UNREPEATABLE = (
    "It plays the same cards differently each time, so its games cannot be repeated, and whether they "
    "disturb each other cannot be told. Unless it goes by the clock, take random numbers from self.random."
)


def assorted_setups(game: str) -> list[Setup]:
    return [Setup.read(game, seats, rules) for seats, rules in GAMES[game].check_tables().items()]


def sandbox_for(bots: int, wanted: bool | None, observer: RunObserver) -> Sandbox:
    """Several bots are seldom all one's own, so they are not run unprotected without a word."""
    sandbox = choose_sandbox("off" if wanted is False else "auto")
    if sandbox.bubblewrap is None and (wanted or (wanted is None and bots > 1)):
        raise BadInput(f"{sandbox.warning} To check bots that you trust without one, add --no-sandbox.")
    if sandbox.warning:
        observer.warn(sandbox.warning)
    return sandbox


@contextmanager
def workspace(out: Path | None) -> Iterator[Path]:
    """`out`, or else a folder that is gone afterwards."""
    if out is not None:
        check_unused(out)
        with locked(out):
            yield out
        return
    folder = Path(tempfile.mkdtemp(prefix="doubloon-"))
    try:
        yield folder
    finally:
        remove_tree(folder)


@dataclass(frozen=True)
class Check:
    admitter: Admitter
    """The usual table, the limits, the sandbox, and the shelf on which frozen bots are kept."""
    other_setups: Sequence[Setup] = ()
    seed: int = 1

    def of(self, entry: Entry, folder: Path, pool: Pool) -> CheckResult:
        """Each match's results go in a new folder under `folder`. The pool is left running."""
        [admission] = self.admitter.admit([entry], pool)
        return _Audition(self, admission, folder, pool).verdict()

    def of_each(
        self, entries: Sequence[Entry], folder: Path, pool: Pool
    ) -> Generator[CheckResult, None, None]:
        """In the order given, with as many bots playing side by side as the pool has room for."""
        admissions = self.admitter.admit(entries, pool)
        free: SimpleQueue[Pool] = SimpleQueue()

        def audition(admission: Admission) -> CheckResult:
            name = re.sub(r"[^\w-]", "_", admission.bot.name, flags=re.ASCII)
            own = free.get()
            try:
                return _Audition(self, admission, folder / f"{admission.bot.id + 1}-{name}", own).verdict()
            finally:
                free.put(own)

        with ExitStack() as stack:
            # A pool's news has one listener, so each thread needs a pool of its own.
            more = min(pool.capacity, len(entries)) - 1
            pools = [
                pool,
                *(stack.enter_context(LocalPool(1, RunObserver(), pool.stop_token)) for _ in range(more)),
            ]
            for each in pools:
                free.put(each)
            threads = ThreadPoolExecutor(len(pools))
            stack.callback(threads.shutdown, cancel_futures=True)
            try:
                yield from threads.map(audition, admissions)
            except BaseException:
                pool.stop_token.set()
                raise


class _Witness(RunObserver):
    """Keeps one match's games, and one bot's faults."""

    def __init__(self, bot: str) -> None:
        self._bot = bot
        self.games: list[PlayedGame] = []
        self.faults: list[BotFaulted] = []

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, GamesStored):
            self.games += event.games
        elif isinstance(event, BotFaulted) and event.bot == self._bot:
            self.faults.append(event)


class _Audition:
    def __init__(self, check: Check, admission: Admission, folder: Path, pool: Pool) -> None:
        self._check, self._folder, self._pool = check, folder, pool
        self._admission, self._bot = admission, admission.bot
        self._verdict = CheckResult(self._bot.name, self._bot.hash, self._bot.failure)
        self._matches = 0
        self._thought = 0.0

    def verdict(self) -> CheckResult:
        verdict, check = self._verdict, self._check
        if verdict.refusal:
            verdict.failure_details, verdict.log = (
                self._admission.failure_details.strip(),
                self._admission.report.log,
            )
            return verdict
        # On trial, a bot that hangs costs one game's wait and not every game's.
        self._spec = replace(check.admitter.spec_of(self._bot), on_probation=True)
        alone = self._play(check.admitter.setup, FIRST_GAMES, largest_wave=1)
        games = min(int(SECONDS_A_MATCH * len(alone) / max(self._thought, 1e-3)), MOST_GAMES)
        if not verdict.faults:
            self._play_at_once(alone, max(games, FIRST_GAMES))
        for setup in check.other_setups:
            if verdict.faults.keys() <= {FaultKind.ILLEGAL, FaultKind.EXCEPTION}:
                self._play(setup, max(games, 1))
        verdict.add_warnings(check.admitter.limits)
        return verdict

    def _play_at_once(self, alone: Sequence[Record], games: int) -> None:
        admitter = self._check.admitter
        if _differ(alone, self._play(admitter.setup, games)):
            if _differ(alone, self._play(admitter.setup, FIRST_GAMES, largest_wave=1)):
                self._verdict.warnings.append(UNREPEATABLE)
            elif admitter.limits.games_per_sitting != 1:
                self._verdict.warnings.append(SHARED_STATE)

    def _play(self, setup: Setup, games: int, largest_wave: int = RunOptions.largest_wave) -> list[Record]:
        self._matches += 1
        bot = self._bot
        match = Match(
            setup=setup,
            limits=self._check.admitter.limits,
            entries=_with_rivals(Entry(bot.name, bot.source, params=bot.params), setup),
            schedule=match_schedule(setup.seats, games, duplicate=False),
            kind="check",
            seed=self._check.seed,
            admitted={bot.name: (bot.hash, self._spec)},
        )
        witness = _Witness(bot.name)
        options = RunOptions(largest_wave=largest_wave, one_sitting=True)
        folder = play_match(match, self._folder / f"match-{self._matches}", self._pool, witness, options)
        self._take_note(match, witness, folder)
        return [game.record for game in witness.games]

    def _take_note(self, match: Match, witness: _Witness, folder: Path) -> None:
        verdict = self._verdict
        with Store.open(folder) as store:
            stored = store.bots()[0]
            if verdict.results is None or (witness.faults and not verdict.faults):
                verdict.results, verdict.log = folder, list(store.logs.read(stored.id))
        verdict.games += len(witness.games)
        if stored.startup_seconds is not None:
            verdict.startup_seconds = max(verdict.startup_seconds or 0, stored.startup_seconds)
        for game in witness.games:
            thinking = game.thinking[match.schedule.seating(game.game_id - 1).index(stored.id)]
            self._thought += thinking.total
            verdict.slowest_seconds = max(verdict.slowest_seconds or 0, thinking.slowest)
        for notice in witness.faults:
            verdict.add_fault(notice.fault, match.setup, notice.game_id)
        # A process that died leaves no true reading of its memory, nor of the move that it never made.
        deaths = {notice.fault.kind for notice in witness.faults if notice.fault.fatal}
        peak = match.limits.memory if FaultKind.MEMORY in deaths else 0 if deaths else stored.peak_memory
        verdict.peak_memory = max(verdict.peak_memory, peak)
        if deaths:
            verdict.slowest_seconds = None


def _with_rivals(entry: Entry, setup: Setup) -> list[Entry]:
    """One rival plays sensibly, and the others bring odd positions. They go by path, since a file in the
    current folder would win over a sample's name."""
    entries, samples = [entry], sample_bots(setup.game)
    for sample in ["heuristic", *["random"] * (setup.seats - 2)]:
        entries.append(Entry(unique_name(sample, [other.name for other in entries]), str(samples[sample])))
    return entries


def _differ(these: Sequence[Record], those: Sequence[Record]) -> bool:
    """Whether any game went another way, other than through a fault."""
    pairs = zip(these, those, strict=False)
    return any(one.moves != other.moves for one, other in pairs if not one.faults and not other.faults)
