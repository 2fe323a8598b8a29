"""The organizer's Python API. Its results are the dicts that the commands print as JSON."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from doubloon_rules.errors import BadInput
from doubloon_tournaments.cluster import find_cluster
from doubloon_tournaments.league.holding import hold_league, locate_league
from doubloon_tournaments.results.export import game_as_json
from doubloon_tournaments.results.standings import compute_standings
from doubloon_tournaments.results.verify import verify
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.store import Store

__all__ = ["BadInput", "Results", "run_league"]


class Results:
    """A results folder. Each call reads it anew, so it can be watched while a league runs."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        Store.open(self.folder).close()

    def standings(self) -> dict[str, Any]:
        """What `doubloon standings --json` prints."""
        with Store.open(self.folder) as store:
            return compute_standings(store).as_json()

    def games(self) -> Iterator[dict[str, Any]]:
        """What `doubloon games --json` prints, a game at a time."""
        with Store.open(self.folder) as store:
            yield from map(game_as_json, store.games.read())

    def verify(self) -> str | None:
        """The first thing that differs from the deals and the rules, or None if all holds."""
        with Store.open(self.folder) as store:
            return verify(store, Onlooker()).difference


class _Warner(Onlooker):
    def warned(self, text: str) -> None:
        warnings.warn(text, stacklevel=2)


def run_league(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    seed: int | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> Results:
    """Runs or resumes a league, as `doubloon league` does. Raises BadInput where that would exit with 2."""
    plan, folder = locate_league(Path(file), None if out is None else Path(out), seed)
    with LocalPool(jobs, _Warner()) as pool:
        hold_league(plan, folder, pool, _Warner(), None if cluster is None else find_cluster(Path(cluster)))
    return Results(folder)
