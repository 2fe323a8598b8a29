"""Opening results of format 1. test_formats.py checks what the commands then print."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from doubloon_tournaments import Results
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.database import RESULTS_FORMAT, new_database

OLD = Path(__file__).with_name("formats") / "1" / "skull.sqlite"


def layout(path):
    """Returns the format, and the columns of every table and index."""
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT type, name FROM sqlite_master").fetchall()
        parts = {name: database.execute(f"PRAGMA {kind}_info({name})").fetchall() for kind, name in names}
        return database.execute("PRAGMA user_version").fetchone()[0], parts


def test_a_migrated_folder_has_the_layout_of_a_new_one_and_keeps_its_amendments(tmp_path):
    file = shutil.copy(OLD, tmp_path / "results.sqlite")
    with closing(sqlite3.connect(file)) as database:
        before = database.execute("SELECT made_at, action, reason FROM amendments").fetchall()
    with Store.open(tmp_path) as store:
        assert [(row.made_at, row.action, row.reason) for row in store.amendments()] == before != []
        assert [segment.stage for segment in store.segments()] == [1, 1]
    with new_database(tmp_path / "new.sqlite"):
        pass
    assert layout(file) == layout(tmp_path / "new.sqlite")
    assert layout(file)[0] == RESULTS_FORMAT.format


def test_reading_an_old_download_does_not_change_it(tmp_path):
    download = shutil.copy(OLD, tmp_path / "games.sqlite")
    Results(download).verify()
    assert download.read_bytes() == OLD.read_bytes()
    assert list(tmp_path.iterdir()) == [download]


@pytest.mark.parametrize("protected", ["", "results.sqlite"])
def test_old_results_that_may_not_be_written_are_read_from_a_copy(tmp_path, monkeypatch, protected):
    file = shutil.copy(OLD, tmp_path / "results.sqlite")
    # Root may write whatever the permissions say, so the answer is given here.
    access = os.access
    denied = (tmp_path / protected, os.W_OK)
    monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != denied and access(path, mode))
    Results(tmp_path).verify()
    with Store.open(tmp_path) as store, pytest.raises(sqlite3.OperationalError, match="readonly"):
        store.add_amendment("disqualify", 0, "This must not be lost with the copy.")
    assert file.read_bytes() == OLD.read_bytes()
