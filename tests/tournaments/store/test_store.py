import pytest

from doubloon.internal.faults import FaultKind
from doubloon_common.errors import BadInput
from doubloon_rules.deals import Deal
from doubloon_rules.record import Blame
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.table import Table
from doubloon_server.log import LogEntry
from doubloon_server.sitting_spec import PlayedGame, ThinkingTime
from doubloon_tournaments import Results
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.schedule import match_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot, database, logs
from tests.commands import doubloon
from tests.tournaments.leagues import query


def new_store(folder, game="skull-king"):
    setup = Setup.read(game, GAMES[game].default_seats(2), {})
    store = Store.create(folder, Competition("match", "Test", setup, Limits()), bytes(32), None)
    store.add_bots([StoredBot(seat, "abcdefgh"[seat]) for seat in range(setup.seats)])
    store.schedule_segment(1, match_schedule(setup.seats, 4), ())
    return store


def played(setup, game_id):
    table = Table(setup, Deal(bytes(32)))
    table.forfeit(FaultKind.TIMEOUT, "Too slow \udcff", fatal=True, blame=Blame.MACHINE)
    while not table.game.over:
        table.apply_move(table.game.legal_moves[-1])
    return PlayedGame(game_id, table.record(), (ThinkingTime(1, 0.5, 0.5),) * setup.seats)


@pytest.mark.parametrize("game", GAMES)
def test_a_record_comes_back_as_it_went_in(tmp_path, game):
    with new_store(tmp_path, game) as store:
        original = played(store.competition.setup, 3)
        store.games.add(store.segments()[0], [original])
        loaded = store.games.record(3)
    assert {**vars(loaded), "faults": None} == {**vars(original.record), "faults": None}
    assert vars(loaded.faults[0]) == {
        "kind": "timeout",
        "move": 1,
        "message": "Too slow \\udcff",
        "fatal": True,
        "blame": "machine",
    }


def test_a_result_that_is_delivered_twice_is_counted_once(tmp_path):
    with new_store(tmp_path) as store:
        one, two = (played(store.competition.setup, game_id) for game_id in (1, 2))
        store.games.add(store.segments()[0], [one])
        assert store.games.add(store.segments()[0], [one, two, two]) == [two]
    assert [row["games"] for row in Results(tmp_path).standings()["standings"]] == [2, 2]


def test_a_sittings_games_are_stored_all_or_not_at_all(tmp_path):
    with new_store(tmp_path) as store:
        with pytest.raises(KeyboardInterrupt), store.writing():
            store.games.add(store.segments()[0], [played(store.competition.setup, 1)])
            raise KeyboardInterrupt
        assert (store.games.count(), store.games.last_id()) == (0, 0)


def test_a_long_log_keeps_its_head_and_its_tail(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "HEAD_BYTES", 1000)
    monkeypatch.setattr(logs, "TAIL_BYTES", 1000)
    with new_store(tmp_path) as store:
        for sitting in range(50):
            store.logs.add(0, [LogEntry(sitting, 1, f"line {sitting}".ljust(200))])
        kept = [entry.text.strip() for entry in store.logs.read(0)]
    assert (kept[0], kept[-1]) == ("line 0", "line 49")
    assert len(kept) <= 11
    assert sum("dropped for its size" in text for text in kept) == 1


def test_a_newer_format_is_refused_with_both_versions(tmp_path):
    new_store(tmp_path).close()
    query(tmp_path, "PRAGMA user_version = 99")
    with pytest.raises(
        BadInput, match=rf"has format 99, .* up to {database.RESULTS_FORMAT.format}\. Upgrade"
    ):
        Store.open(tmp_path)


def test_an_older_format_is_migrated_whole_or_not_at_all(tmp_path, monkeypatch):
    new_store(tmp_path).close()
    version = database.RESULTS_FORMAT.format
    monkeypatch.setitem(database.RESULTS_FORMAT.migrations, version, ("CREATE TABLE notes (text)", "not SQL"))
    with pytest.raises(Exception, match="syntax error"):
        Store.open(tmp_path)
    monkeypatch.setitem(database.RESULTS_FORMAT.migrations, version, ("CREATE TABLE notes (text)",))
    Store.open(tmp_path).close()
    assert query(tmp_path, "PRAGMA user_version") == [(version + 1,)]


def test_a_damaged_file_gets_a_message(tmp_path):
    new_store(tmp_path).close()
    file = tmp_path / "results.sqlite"
    file.write_bytes(file.read_bytes()[:20_000])
    assert "damaged" in doubloon("standings", tmp_path, cwd=tmp_path, status=2).err
