"""Checks whether a league would accept a bot: admits it as a league would, then plays a few short matches."""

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
from doubloon_rules.record import Blame, Record
from doubloon_rules.registry import GAMES, Setup
from doubloon_server.launcher import LINES
from doubloon_server.progress import BotFaulted, GamesStored, ProgressEvent, RunObserver
from doubloon_server.sitting_spec import PlayedGame
from doubloon_tournaments.audit.same_code import find_same_code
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

# These games are played one at a time, and then again concurrently.
FIRST_GAMES = 3
MAX_GAMES_PER_MATCH = 16
# After the first match, each match has as many games as the bot can play in this much thinking time.
SECONDS_PER_MATCH = 3.0

SHARED_STATE_WARNING = (
    "It plays differently with many games at once than with one, so its games share something, such as a "
    "global or a class attribute. Keep a game's state on self, or use run(..., games_at_once=1)."
)
LINES_SHARED_STATE_WARNING = (
    "It plays differently with many games at once than with one, so its games share something, such as a "
    "random generator. Keep each game's state under its game id, or leave out `option games_at_once`."
)
BUSY_MACHINE_WARNING = (
    "It timed out while it was kept waiting for the processor, so this check says little about its speed. "
    "Check it again when the machine is not busy."
)
UNREPEATABLE_WARNING = (
    "It plays the same cards differently each time, so its games cannot be repeated, and whether they "
    "affect each other is unknown. Unless it depends on the clock, take random numbers from self.random."
)
LINES_UNREPEATABLE_WARNING = UNREPEATABLE_WARNING.replace("self.random", "each game's `seed`")


def default_setups(game: str) -> list[Setup]:
    """Returns the table sizes and variants at which a bot is checked unless the user chooses one."""
    return [Setup.read(game, seats, rules) for seats, rules in GAMES[game].check_tables().items()]


def choose_sandbox_for(bot_count: int, wanted: bool | None, observer: RunObserver) -> Sandbox:
    """Returns the sandbox for checking this many bots. `wanted` is None if the user did not choose.

    Raises BadInput if a sandbox is needed and the machine has none. Several bots need one by default, because
    they are seldom all the user's own.
    """
    sandbox = choose_sandbox("off" if wanted is False else "auto")
    if sandbox.bubblewrap is None and (wanted or (wanted is None and bot_count > 1)):
        raise BadInput(f"{sandbox.warning} To check bots that you trust without one, add --no-sandbox.")
    if sandbox.warning:
        observer.warn(sandbox.warning)
    return sandbox


@contextmanager
def workspace(out: Path | None) -> Iterator[Path]:
    """Yields the folder `out`, locked, or else a temporary folder that is removed afterwards."""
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
    """The settings of a check, which can be run on one bot or on many."""

    admitter: Admitter
    """Holds the main setup, the limits, the sandbox and the bot store."""
    other_setups: Sequence[Setup] = ()
    """Further table sizes and variants to play after the main setup."""
    seed: int = 1

    def run(self, entry: Entry, folder: Path, pool: Pool) -> CheckResult:
        """Checks one bot. Each match's results go in a new folder under `folder`. The pool stays open."""
        [admission] = self.admitter.admit([entry], pool)
        return _BotCheck(self, admission, folder, pool).run()

    def run_all(
        self, entries: Sequence[Entry], folder: Path, pool: Pool
    ) -> Generator[CheckResult, None, None]:
        """Yields each bot's result in the order given, checking as many in parallel as the pool has jobs."""
        admissions = self.admitter.admit(entries, pool)
        copies = find_same_code([admission.bot for admission in admissions], self.admitter.bot_store)
        idle_pools: SimpleQueue[Pool] = SimpleQueue()

        def check_one(admission: Admission) -> CheckResult:
            name = re.sub(r"[^\w-]", "_", admission.bot.name, flags=re.ASCII)
            bot_folder, own_pool = folder / f"{admission.bot.id + 1}-{name}", idle_pools.get()
            try:
                result = _BotCheck(self, admission, bot_folder, own_pool).run()
            finally:
                idle_pools.put(own_pool)
            result.warnings += [finding.evidence for finding in copies if result.bot in finding.bots]
            return result

        with ExitStack() as stack:
            # Only one thread can read a pool's events, so each thread needs a pool of its own.
            thread_count = max(1, min(pool.capacity, len(entries)))
            idle_pools.put(pool)
            for _ in range(thread_count - 1):
                idle_pools.put(stack.enter_context(LocalPool(1, RunObserver(), pool.stop_token)))
            threads = ThreadPoolExecutor(thread_count)
            stack.callback(threads.shutdown, cancel_futures=True)
            try:
                yield from threads.map(check_one, admissions)
            except BaseException:
                pool.stop_token.set()
                raise


class _MatchCollector(RunObserver):
    """Collects one match's games, and one bot's faults in them."""

    def __init__(self, bot: str) -> None:
        self._bot = bot
        self.games: list[PlayedGame] = []
        self.faults: dict[tuple[int, bool], BotFaulted] = {}
        """The bot's own faults in and after each game. A game that is played again does not count twice."""
        self.machine_was_busy = False

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, GamesStored):
            self.games = sorted([*self.games, *event.games], key=lambda game: game.game_id)
        elif isinstance(event, BotFaulted) and event.bot == self._bot:
            self.machine_was_busy |= event.fault.blame != Blame.BOT
            if event.fault.blame != Blame.MACHINE:
                self.faults[event.game_id, event.after_game_over] = event


class _BotCheck:
    """Plays the matches of one bot's check, and builds its result."""

    def __init__(self, check: Check, admission: Admission, folder: Path, pool: Pool) -> None:
        self._check, self._folder, self._pool = check, folder, pool
        self._admission, self._bot = admission, admission.bot
        self._result = CheckResult(self._bot.name, self._bot.hash, self._bot.failure)
        self._match_count = 0
        self._think_seconds = 0.0

    def run(self) -> CheckResult:
        result, check = self._result, self._check
        if result.refusal:
            result.failure_details = self._admission.failure_details.strip()
            result.log = self._admission.report.log
            return result
        self._spec = check.admitter.spec_of(self._bot)
        if self._spec.speaks_lines:
            result.protocol = LINES
        sequential = self._play(check.admitter.setup, FIRST_GAMES, max_wave_size=1)
        affordable = int(SECONDS_PER_MATCH * len(sequential) / max(self._think_seconds, 1e-3))
        games = min(affordable, MAX_GAMES_PER_MATCH)
        if not result.faults:
            self._check_concurrent_games(sequential, max(games, FIRST_GAMES))
        for setup in check.other_setups:
            if result.faults.keys() <= {FaultKind.ILLEGAL, FaultKind.EXCEPTION}:
                self._play(setup, max(games, 1))
        result.add_warnings(check.admitter.limits)
        return result

    def _check_concurrent_games(self, sequential: Sequence[Record], games: int) -> None:
        """Replays the first games concurrently, and adds a warning if the bot's moves change."""
        admitter, lines = self._check.admitter, self._spec.speaks_lines
        if _moves_differ(sequential, self._play(admitter.setup, games, has_played=True)):
            if _moves_differ(sequential, self._play(admitter.setup, FIRST_GAMES, max_wave_size=1)):
                self._result.warnings.append(LINES_UNREPEATABLE_WARNING if lines else UNREPEATABLE_WARNING)
            elif admitter.limits.games_per_sitting != 1:
                self._result.warnings.append(LINES_SHARED_STATE_WARNING if lines else SHARED_STATE_WARNING)

    def _play(
        self,
        setup: Setup,
        games: int,
        max_wave_size: int = RunOptions.max_wave_size,
        *,
        has_played: bool = False,
    ) -> list[Record]:
        """Plays one match. Its first game is played alone, unless the bot `has_played` this setup before."""
        self._match_count += 1
        bot = self._bot
        match = Match(
            setup=setup,
            limits=self._check.admitter.limits,
            entries=_with_opponents(Entry(bot.name, bot.source, params=bot.params), setup),
            schedule=match_schedule(setup.seats, games, duplicate=False),
            kind="check",
            seed=self._check.seed,
            # With the bot on probation, a hang costs one game's timeout rather than every game's.
            admitted={bot.name: (bot.hash, replace(self._spec, on_probation=not has_played))},
        )
        collector = _MatchCollector(bot.name)
        options = RunOptions(
            first_wave=games if has_played else 1,
            max_wave_size=max_wave_size,
            one_sitting=True,
            merge_samples=True,
        )
        out = self._folder / f"match-{self._match_count}"
        self._record_match(match, collector, play_match(match, out, self._pool, collector, options))
        return [game.record for game in collector.games]

    def _record_match(self, match: Match, collector: _MatchCollector, folder: Path) -> None:
        """Adds one match's games, timings, faults and memory use to the result."""
        result = self._result
        with Store.open(folder) as store:
            stored = store.bots()[0]
            if result.results is None or (collector.faults and not result.faults):
                result.results, result.log = folder, list(store.logs.read(stored.id))
        result.games += len(collector.games)
        if stored.startup_seconds is not None:
            result.startup_seconds = max(result.startup_seconds or 0, stored.startup_seconds)
        for game in collector.games:
            thinking = game.thinking[match.schedule.seating(game.game_id - 1).index(stored.id)]
            self._think_seconds += thinking.total
            result.slowest_seconds = max(result.slowest_seconds or 0, thinking.slowest)
        if collector.machine_was_busy and BUSY_MACHINE_WARNING not in result.warnings:
            result.warnings.append(BUSY_MACHINE_WARNING)
        for event in collector.faults.values():
            result.add_fault(event.fault, match.setup, event.game_id)
        # A process that died leaves no reliable reading of its memory, or of the time of its last move.
        fatal_kinds = {event.fault.kind for event in collector.faults.values() if event.fault.fatal}
        if not fatal_kinds:
            result.peak_memory = max(result.peak_memory, stored.peak_memory)
        else:
            result.slowest_seconds = None
        if FaultKind.MEMORY in fatal_kinds:
            result.peak_memory = max(result.peak_memory, match.limits.memory)


def _with_opponents(entry: Entry, setup: Setup) -> list[Entry]:
    """Returns the entry and its opponents: one plays sensibly, and the rest at random to reach odd positions.

    The opponents are given by path, because a file in the current folder takes precedence over a sample's
    name.
    """
    entries, samples = [entry], sample_bots(setup.game)
    for sample in ["heuristic", *["random"] * (setup.seats - 2)]:
        entries.append(Entry(unique_name(sample, [other.name for other in entries]), str(samples[sample])))
    return entries


def _moves_differ(first: Sequence[Record], second: Sequence[Record]) -> bool:
    """Returns whether any game has different moves in the two lists. Games with a fault are ignored."""
    pairs = zip(first, second, strict=False)
    return any(one.moves != other.moves for one, other in pairs if not one.faults and not other.faults)
