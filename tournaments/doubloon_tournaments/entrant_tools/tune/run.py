"""Runs a tuning: a match for each generation of the search, and then the answer against the defaults."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.progress import FolderOpened, ProgressEvent, RunObserver, RunStarted
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.entrant_tools.tune.defaults import real_parameters
from doubloon_tournaments.entrant_tools.tune.folder import KIND, open_folder
from doubloon_tournaments.entrant_tools.tune.ranges import Range
from doubloon_tournaments.entrant_tools.tune.result import TuningResult, format_params
from doubloon_tournaments.entrant_tools.tune.scores import lead, shares_won
from doubloon_tournaments.entrant_tools.tune.search import Budget, Params, Search
from doubloon_tournaments.launch.entries import Entry, checked_params, fill_seats, read_entries
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import has_results

FINAL = "final"


def tuning_entries(setup: Setup, bot: str, against: Sequence[str], params: Sequence[str]) -> list[Entry]:
    """Returns the entry of the bot to tune, and then one for each seat that two candidates leave free."""
    if len(against) > setup.seats - 2:
        raise BadInput(
            f"Two copies of BOT and the bots of --against need --seats {len(against) + 2} or more."
        )
    bots = fill_seats([bot, *(against or ["heuristic"])], setup.game, setup.seats)
    return read_entries(bots[:-1], setup.game, params)


class _WholeRunObserver(RunObserver):
    """Passes the events of each match on, with its progress counted as part of the whole tuning."""

    def __init__(self, observer: RunObserver, games_before: int, planned: int) -> None:
        self._observer, self._games_before, self._planned = observer, games_before, planned

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, RunStarted):
            event = replace(event, stored=self._games_before + event.stored, planned=self._planned)
        elif isinstance(event, FolderOpened):
            event = FolderOpened(event.folder.parent)
        self._observer.notify(event)


class Tuning:
    """A search for one bot's parameters. The first entry is that bot, and the rest fill the other seats.

    Candidates sit in pairs, and swap seats on each deal as in `compare`. So a game measures two of them, and
    the bots are started only twice for each pair. A stopped tuning resumes by giving the optimiser the
    scores of the stored games again.
    """

    def __init__(
        self,
        setup: Setup,
        limits: Limits,
        entries: Sequence[Entry],
        ranges: Sequence[Range],
        *,
        games: int,
        seed: int | None,
    ) -> None:
        self._setup, self._limits, self._seed = setup, limits, seed
        self._bot, *self._opponents = self._entries = entries
        real = real_parameters(self._bot, setup.game)
        self._ranges = [one.with_fractions() if one.key in real else one for one in ranges]
        self._budget = Budget.split(games, len(ranges))
        checked_params(self._bot.name, self._bot.params | {one.key: one.high for one in ranges})
        self._first_fault: tuple[Path, str] | None = None

    def run(self, out: Path | None, pool: Pool, observer: RunObserver) -> TuningResult:
        """Plays whatever `out` does not yet hold, in a new folder if that is None, and returns the result."""
        budget = self._budget
        with open_folder(out, self._settings(out)) as (folder, optimiser_seed):
            for one in self._ranges:
                observer.info(_describe(one))
            search = Search(self._ranges, budget.population, optimiser_seed)
            for number in range(1, budget.generations + 1):
                self._run_generation(number, search, folder, pool, observer)
            answer = search.answer()
            observer.info(f"Playing {format_params(answer)} against the defaults.")
            tuned = self._variant("tuned", answer)
            match = self._match(FINAL, [tuned, self._bot], budget.final_games)
            progress = _WholeRunObserver(observer, budget.games - budget.final_games, budget.games)
            with self._play(match, folder / FINAL, pool, progress) as store:
                answer = {key: store.bots()[0].params[key] for key in answer}
                gain = lead(store.games.read(), tuned.name, self._bot.name)
        return TuningResult(
            self._bot.name, answer, budget.games, budget.final_games, gain, folder, self._first_fault
        )

    def _run_generation(
        self, number: int, search: Search, folder: Path, pool: Pool, observer: RunObserver
    ) -> None:
        budget, name = self._budget, f"generation-{number}"
        candidates = [self._variant(f"candidate-{n}", params) for n, params in enumerate(search.ask(), 1)]
        names = [candidate.name for candidate in candidates]
        match = self._match(name, candidates, budget.games_per_generation)
        games = number * budget.games_per_generation
        progress = _WholeRunObserver(observer, games - budget.games_per_generation, budget.games)
        with self._play(match, folder / name, pool, progress) as store:
            if all(seat.fault for game in store.games.read() for seat in game.seats if seat.bot in names):
                raise BadInput(
                    f"{self._bot.name} forfeited every game in {folder / name}, so there is nothing to learn "
                    "from. Fix the bot or the ranges, and start again with another --out."
                )
            scores = shares_won(store.games.read(), names)
            search.tell([bot.params for bot in store.bots()[: len(names)]], scores)
        if number == 1 and scores[::2] == scores[1::2]:
            observer.warn(
                "The two candidates at each table did exactly as well. "
                f"Check that {self._bot.name} reads {', '.join(one.key for one in self._ranges)}."
            )
        step = f"Generation {number} of {budget.generations}, {games:,} of {budget.games:,} games"
        observer.info(f"{step}: {format_params(search.answer())}")

    def _variant(self, name: str, params: Params) -> Entry:
        """Returns the bot under a name that no entry has, with these parameters over its own."""
        name = unique_name(name, [entry.name for entry in self._entries])
        return replace(self._bot, name=name, params=self._bot.params | params)

    def _match(self, name: str, bots: Sequence[Entry], games: int) -> Match:
        """Returns a match on deals of its own, with a table for each two of `bots`."""
        entries = [*bots, *self._opponents]
        others = range(len(bots), len(entries))
        tables = tuple((first, first + 1, *others) for first in range(0, len(bots), 2))
        seed = None if self._seed is None else Random(f"{self._seed} {name}").getrandbits(62)
        schedule = Schedule(tables, games, seat_rule="swaps")
        return Match(
            self._setup, self._limits, entries, schedule, kind=KIND, seed=seed, settings={"part": name}
        )

    def _play(self, match: Match, folder: Path, pool: Pool, observer: RunObserver) -> Store:
        """Plays the games that the folder lacks, and returns its open store."""
        finished = False
        if has_results(folder):
            with Store.open(folder) as store:
                finished, stored = store.finished, {bot.name: bot.params for bot in store.bots()}
            # Another version of the optimiser may propose other candidates than those that began to play.
            entries = [replace(entry, params=stored.get(entry.name, entry.params)) for entry in match.entries]
            match = replace(match, entries=entries)
        if not finished:
            play_match(match, folder, pool, observer, RunOptions())
        store = Store.open(folder)
        faults = ((folder, seat.bot) for game in store.games.read() for seat in game.seats if seat.fault)
        self._first_fault = self._first_fault or next(faults, None)
        return store

    def _settings(self, out: Path | None) -> dict[str, Any]:
        """Returns what must be unchanged when the tuning resumes, under the names that messages use."""
        setup = self._setup
        settings = {
            "the game": setup.game,
            "--seats": setup.seats,
            "--range": " ".join(map(str, self._ranges)),
            "--games": self._budget.games,
            "--seed": self._seed,
            "the list of bots": [entry.name for entry in self._entries],
            **{f"the rule {key}": value for key, value in asdict(setup.rules).items()},
            **{f"the limit {key}": value for key, value in asdict(self._limits).items()},
        }
        for entry in self._entries:
            settings[f"--param for {entry.name}"] = entry.params
            settings[f"the hash of {entry.name}"] = content_hash(entry.source(setup.game), out)[:12]
        return settings


def _describe(one: Range) -> str:
    ends = f"from {one.low} to {one.high}"
    if one.is_whole:
        return f"Searching {one.key} in whole numbers {ends}. For fractions, give {one.with_fractions()}."
    return f"Searching {one.key} {ends}, with fractions."
