"""The organizer's Python API. Its results are the dicts that the commands print as JSON."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from doubloon.internal.wire import whole_number
from doubloon_common.errors import BadInput as BadInput
from doubloon_server.progress import Notice, ProgressEvent, RunObserver
from doubloon_tournaments.cluster import find_cluster
from doubloon_tournaments.league.run import locate_league, start_or_resume_league
from doubloon_tournaments.replay.game_file import game_file
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.results.decisions import Decision as Decision, read_decisions
from doubloon_tournaments.results.export import games_as_json
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.results.verify import verify
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.store import Store


class NotVerified(Exception):
    """Raised by `Results.verify` when the stored results differ from what the deals and the rules give.

    The message describes the first difference.
    """


class Results:
    """The stored results of a match, comparison or league.

    `folder` is a results folder, or the `games.sqlite` that a report offers for download. Raises BadInput if
    it has no results. Every call reads the database again, so you can follow a league while it runs. The
    dicts that the methods return hold only plain JSON values.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        Store.open(self._folder).close()

    @property
    def folder(self) -> Path:
        """The path that these results were opened from."""
        return self._folder

    def standings(self) -> dict[str, Any]:
        """Returns the standings, as the dict that `doubloon standings --json` prints.

        Its `"standings"` key holds a row for each bot, best first, with keys such as `"bot"`, `"rank"`,
        `"elo"` and `"games"`. Its `"finished"` key says whether play has ended.
        """
        with Store.open(self._folder) as store:
            # The round trip through JSON turns tuples into lists and enum members into plain strings.
            standings: dict[str, Any] = json.loads(json.dumps(compute_standings(store).as_json()))
        return standings

    def games(self) -> Iterator[dict[str, Any]]:
        """Yields a dict for each stored game, in schedule order, as `doubloon games --json` prints them.

        Each has the keys `"id"`, `"deal"`, `"worker"` and `"seats"`. Each seat has `"bot"`, `"hash"`,
        `"score"`, `"place"` and `"fault"`.
        """
        with Store.open(self._folder) as store:
            yield from games_as_json(store)

    def decisions(self, bot: str | None = None) -> Iterator[Decision]:
        """Yields each move that a bot made, with the view that it had, in the order of the games.

        With `bot`, only that bot's moves are given. A stand-in's moves are left out. Iterating raises
        BadInput if there is no such bot.
        """
        with Store.open(self._folder) as store, store.reading():
            yield from read_decisions(store, bot)

    def logs(self, name: str) -> Iterator[dict[str, Any]]:
        """Yields what the bot called `name` printed, oldest first, as `doubloon logs --json` prints it.

        Each dict has the keys `"game"`, `"move"` and `"text"`. Iterating raises BadInput if there is no such
        bot.
        """
        with Store.open(self._folder) as store:
            yield from (entry._asdict() for entry in store.logs.read(store.bot_named(name).id))

    def replay(self, game_id: int) -> dict[str, Any]:
        """Returns one game's cards and moves, as the dict that `doubloon replay --json` prints.

        `game_id` is an `"id"` from `games()`. Raises BadInput if that game is not stored.
        """
        if (number := whole_number(game_id)) is None:
            raise BadInput(f"There is no game {game_id!r}. Give a game's id as a whole number, such as 12.")
        with Store.open(self._folder) as store, store.reading():
            return game_file(store, number)

    def verify(self) -> None:
        """Rechecks every deal, move, score and rating. Raises NotVerified at the first difference."""
        with Store.open(self._folder) as store:
            if difference := verify(store, RunObserver()).difference:
                raise NotVerified(difference)

    def report(self, *, out: str | os.PathLike[str] | None = None, replays: int = 200) -> Path:
        """Writes the HTML report, as `doubloon report` does, and returns the path of its index.html.

        `out` is the folder to write to, by default `report` in the results folder. `replays` is how many
        games get a replay.
        """
        with Store.open(self._folder) as store:
            return write_report(store, None if out is None else Path(out), replays).index


class _WarningObserver(RunObserver):
    """Passes a run's warnings to Python's `warnings` module, and ignores its other progress."""

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, Notice) and event.is_warning:
            warnings.warn(event.text, stacklevel=3)


def run_league(
    file: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    seed: int | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> Results:
    """Runs or resumes a league, as `doubloon league` does, and returns its results once it has finished.

    Args:
        file: A league file, or the results folder of a league to resume.
        out: The results folder. The default is `doubloon-results/NAME` for a file called NAME.toml.
        jobs: How many processes play games at once on this machine. The default is one for each core.
        seed: A seed for repeatable practice deals, which overrides the one in the file.
        cluster: A cluster's folder, to play the games on that cluster's workers.

    Raises:
        BadInput: If the command would refuse the input and exit with status 2.
    """
    plan, folder = locate_league(Path(file), None if out is None else Path(out), seed)
    with LocalPool(jobs, _WarningObserver()) as pool:
        found_cluster = None if cluster is None else find_cluster(Path(cluster))
        start_or_resume_league(plan, folder, pool, _WarningObserver(), found_cluster)
    return Results(folder)
