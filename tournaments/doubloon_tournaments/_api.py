"""The organizer's Python API. Its results are the dicts that the commands print as JSON."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput as BadInput
from doubloon_server.progress import Notice, ProgressEvent, RunObserver
from doubloon_tournaments.cluster import find_cluster
from doubloon_tournaments.league.run import locate_league, start_or_resume_league
from doubloon_tournaments.replay.game_file import game_file
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.results.export import game_as_json
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.results.verify import verify
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.store import Store


class NotVerified(Exception):
    """The records differ from what the deals and the rules give. The message names the first difference."""


class Results:
    """A results folder, or a report's download. Each call reads it anew, so a league can be watched."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        Store.open(self._folder).close()

    @property
    def folder(self) -> Path:
        return self._folder

    def standings(self) -> dict[str, Any]:
        """What `doubloon standings --json` prints."""
        with Store.open(self._folder) as store:
            # Through JSON, so that no tuple stands where the command has a list.
            table: dict[str, Any] = json.loads(json.dumps(compute_standings(store).as_json()))
        return table

    def games(self) -> Iterator[dict[str, Any]]:
        """What `doubloon games --json` prints, a game at a time."""
        with Store.open(self._folder) as store:
            yield from map(game_as_json, store.games.read())

    def logs(self, name: str) -> Iterator[dict[str, Any]]:
        """What `doubloon logs --json` prints for this bot, a piece at a time."""
        with Store.open(self._folder) as store:
            yield from (entry._asdict() for entry in store.logs.read(store.bot_named(name).id))

    def replay(self, game_id: int) -> dict[str, Any]:
        """What `doubloon replay --json` prints: the game's cards and moves."""
        with Store.open(self._folder) as store, store.reading():
            return game_file(store, game_id)

    def verify(self) -> None:
        """Rechecks every deal, move, score and rating. Raises NotVerified unless all hold."""
        with Store.open(self._folder) as store:
            if difference := verify(store, RunObserver()).difference:
                raise NotVerified(difference)

    def report(self, *, out: str | os.PathLike[str] | None = None, replays: int = 200) -> Path:
        """Writes the site as `doubloon report` does, and gives the path of its index.html."""
        with Store.open(self._folder) as store:
            return write_report(store, None if out is None else Path(out), replays).index


class _Warner(RunObserver):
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
    """Runs or resumes a league, as `doubloon league` does. Raises BadInput where that would exit with 2."""
    plan, folder = locate_league(Path(file), None if out is None else Path(out), seed)
    with LocalPool(jobs, _Warner()) as pool:
        start_or_resume_league(
            plan, folder, pool, _Warner(), None if cluster is None else find_cluster(Path(cluster))
        )
    return Results(folder)
