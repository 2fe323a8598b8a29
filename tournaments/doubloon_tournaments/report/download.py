"""All the games of a finished match or league as one file that anyone may have, and `verify` accepts.

It is a new database, and gets only what is named here. So a column that is added to the store stays private
until it is added here too, and no free page can hold what was once private.
"""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from doubloon_tournaments.report.public import FAILED
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.database import new_database

DOWNLOAD = "games.sqlite"
_PUBLIC_SETTINGS = ("anchor", "duplicate", "games_per_bot")
_PUBLIC_COLUMNS = {
    "event": "kind name setup limits created_at doubloon_version",
    "bots": "id name stage hash owner house published_elo",
    "stages": """id secret commitment committed_at committed_early seed schedule first_game first_deal
                 protections started_at finished_at cut_short""",
    "amendments": "id made_at action bot reason",
    "games": "id deal rules_version seeds shuffles moves",
    "seats": """game seat bot score place wins contested decisions think_micros slowest_micros
                fault_kind fault_move fault_fatal tally""",
}


def write_download(store: Store, path: Path) -> None:
    settings = {key: value for key, value in store.competition.settings.items() if key in _PUBLIC_SETTINGS}
    stand_ins = {"event": {"settings": json.dumps(settings)}, "bots": {"params": "{}", "source": ""}}
    with store.reading(), new_database(path) as download:
        if not store.finished:
            raise ValueError("The secret of an unfinished stage cannot be published.")
        for table, public in _PUBLIC_COLUMNS.items():
            columns, others = public.split(), stand_ins.get(table, {})
            selected = ", ".join([*columns, *"?" * len(others)])
            rows = store.connection.execute(f"SELECT {selected} FROM {table}", [*others.values()])
            names = [*columns, *others]
            download.executemany(
                f"INSERT INTO {table} ({', '.join(names)}) VALUES ({','.join('?' * len(names))})", rows
            )
        failed = [(FAILED, bot.id) for bot in store.bots() if bot.failure]
        download.executemany("UPDATE bots SET failure = ? WHERE id = ?", failed)
    # Reading a WAL file needs other files beside it.
    with closing(sqlite3.connect(path)) as download:
        download.execute("PRAGMA journal_mode = DELETE")
    path.chmod(0o644)
