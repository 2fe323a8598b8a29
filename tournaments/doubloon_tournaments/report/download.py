"""Writes all games of a finished match or league as one public file that `verify` accepts.

The file is a new database that gets only the columns listed here. So a column that is added to the store
stays private until it is added here too, and no free page can contain data that was once private.
"""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from doubloon_tournaments.report.public import PUBLIC_FAILURE_REASON
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.database import new_database

DOWNLOAD = "games.sqlite"
_PUBLIC_SETTINGS = ("anchor", "duplicate", "games_per_bot", "stages")
_PUBLIC_COLUMNS = {
    "event": "kind name setup limits created_at doubloon_version",
    "bots": "id name segment hash owner house published_elo",
    "stages": """id secret commitment committed_at committed_early seed schedule first_game first_deal
                 protections started_at finished_at cut_short stage cut looks""",
    "amendments": "id made_at action bot reason details",
    "games": "id deal rules_version seeds shuffles moves",
    "seats": """game seat bot score place wins contested decisions think_micros slowest_micros
                fault_kind fault_move fault_fatal tally fault_blame""",
}
_PUBLIC_COLUMNS |= {
    f"replaced_{table}": f"amendment {_PUBLIC_COLUMNS[table]}" for table in ("games", "seats")
}


def write_download(store: Store, path: Path) -> None:
    """Writes the public database to `path`. Raises ValueError if the run is unfinished."""
    settings = {key: value for key, value in store.competition.settings.items() if key in _PUBLIC_SETTINGS}
    replacements = {"event": {"settings": json.dumps(settings)}, "bots": {"params": "{}", "source": ""}}
    with store.reading(), new_database(path) as download:
        if not store.finished:
            raise ValueError("The secret of an unfinished run cannot be published.")
        for table, public in _PUBLIC_COLUMNS.items():
            columns, replaced = public.split(), replacements.get(table, {})
            selected = ", ".join([*columns, *"?" * len(replaced)])
            rows = store.connection.execute(f"SELECT {selected} FROM {table}", [*replaced.values()])
            names = [*columns, *replaced]
            placeholders = ",".join("?" * len(names))
            download.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES ({placeholders})", rows)
        failed = [(PUBLIC_FAILURE_REASON, bot.id) for bot in store.bots() if bot.failure]
        download.executemany("UPDATE bots SET failure = ? WHERE id = ?", failed)
    # Leave WAL mode, in which reading the database needs other files beside it.
    with closing(sqlite3.connect(path)) as download:
        download.execute("PRAGMA journal_mode = DELETE")
    path.chmod(0o644)
