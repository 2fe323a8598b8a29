import sqlite3
import tarfile

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import backup, entrants, league_queries, submissions
from doubloon_tournaments.contest.backup import write_backup
from doubloon_tournaments.contest.export import export_bots
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.launch.bot_store import build_folder, frozen_folder, remove_tree
from doubloon_tournaments.launch.frozen import is_intact
from doubloon_tournaments.launch.source import content_hash
from doubloon_tournaments.league.plan import read_league_file
from tests.commands import write
from tests.tournaments.contest.contests import accepted_without_check, invited, play_next, received


def names_in(folder):
    return sorted(item.name for item in folder.iterdir())


def restored(contest, folder):
    folder.mkdir()
    write_backup(contest, folder / "backup.tar.gz")
    with tarfile.open(folder / "backup.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return Contest(folder / contest.folder.name)


@pytest.mark.slow
@pytest.mark.usefixtures("house")
def test_a_backup_has_what_was_committed_and_can_go_on(contest, database, pool, tmp_path, monkeypatch):
    ada = invited(contest, database, "ada")
    active, waiting = accepted_without_check(contest, database, ada), received(contest, ada, top="# 2")
    league = play_next(contest, database, pool)
    write(contest.folder / "pages" / "index.md", "Welcome")
    # The open connection keeps the rows in the write-ahead log, and this one is never committed.
    database.execute("BEGIN IMMEDIATE")
    database.execute("UPDATE entrants SET name = 'half done' WHERE NOT house")
    copy = restored(contest, tmp_path / "whole")
    database.rollback()
    assert (tmp_path / "whole" / "backup.tar.gz").stat().st_mode & 0o077 == 0
    assert names_in(tmp_path / "whole") == ["backup.tar.gz", "cup"]
    assert (copy.folder / "pages" / "index.md").read_text() == "Welcome"
    assert copy.commitment == contest.commitment
    assert all(is_intact(copy.bot_store, each.hash) for each in (active, waiting))
    assert build_folder(contest.bot_store, active.hash).exists()
    assert not build_folder(copy.bot_store, active.hash).exists()
    with copy.database() as copied, league_queries.league_store(copy, league) as store:
        assert [entrant.name for entrant in entrants.entrants(copied)] == ["ada"]
        assert submissions.waiting(copied) == [(waiting.id, ada.id)]
        assert store.finished
        assert play_next(copy, copied, pool) == league + 1

    def copy_and_delete_league(source, target):
        copy_database(source, target)
        if source.name == "contest.sqlite":
            remove_tree(contest.league_folder(league))

    copy_database = backup._copy_database
    monkeypatch.setattr(backup, "_copy_database", copy_and_delete_league)
    with restored(contest, tmp_path / "raced").database() as copied:
        assert not league_queries.published_league(copied, league).has_replays


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("old.tar.gz", "already exists"),
        ("cup/b.tar.gz", "inside the contest"),
        ("no/b.tar.gz", "Cannot write"),
    ],
)
def test_a_backup_refuses_a_place_where_something_would_be_lost(contest, tmp_path, name, message):
    old = write(tmp_path / "old.tar.gz", "precious")
    with pytest.raises(BadInput, match=message):
        write_backup(contest, tmp_path / name)
    assert old.read_text() == "precious"


def test_a_backup_that_fails_leaves_no_file(contest, tmp_path):
    (contest.finals / "results.sqlite").write_bytes(b"damaged" * 100)
    with pytest.raises(sqlite3.DatabaseError):
        write_backup(contest, tmp_path / "backup.tar.gz")
    assert names_in(tmp_path) == ["cup"]


def test_exported_bots_enter_a_league_under_their_names_whatever_those_are(contest, database, tmp_path):
    folders = {"a/b": "a_b-2", "a_b": "a_b", "../x": "_._x", "Nul": "_Nul", "__pycache__": "___pycache__"}
    folders |= {"Zoë <3": "Zoë _3", "v1.py": "v1.py", "🦜" * 80: "🦜" * 60}
    with pytest.raises(BadInput, match="nothing to export"):
        export_bots(contest, tmp_path / "next")
    hashes = {
        folder: accepted_without_check(contest, database, invited(contest, database, name), top=f"# {n}").hash
        for n, (name, folder) in enumerate([*folders.items(), ("cheat", None)])
    }
    invited(contest, database, "idle")
    entrants.disqualify(database, "cheat", "Copied")
    del hashes[None]

    assert {bot.name: bot.folder for bot in export_bots(contest, tmp_path / "next")} == folders
    plan = read_league_file(write(tmp_path / "league.toml", 'game = "skull-king"\nbots_from = "next"'))
    assert {entry.name: content_hash(entry.source("skull-king")) for entry in plan.entrants} == hashes
    with pytest.raises(BadInput, match="already holds something"):
        export_bots(contest, tmp_path / "next")

    write(frozen_folder(contest.bot_store, hashes["Zoë _3"]) / "extra.py", "")
    with pytest.raises(BadInput, match="has been changed"):
        export_bots(contest, tmp_path / "partial")
    assert not names_in(tmp_path / "partial")
