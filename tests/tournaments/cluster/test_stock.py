import os
import shutil
import time
from dataclasses import replace

import pytest

from doubloon_rules.games import Setup
from doubloon_tournaments.cluster.orders import FrozenBot, Terms, hash_lock
from doubloon_tournaments.cluster.stock import Stock
from doubloon_tournaments.errors import MachineFailure
from doubloon_tournaments.launch.frozen import freeze, pack
from doubloon_tournaments.launch.sandbox import Sandbox
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.limits import Limits
from tests.commands import write_bot

TERMS = Terms("first", Setup.read("skull-king", 2, {}), Limits(), "off")


def parcel(folder, name, lock=b""):
    source = Source(write_bot(folder / f"{name}.py", top=f"NAME = {name!r}"), name)
    bot_hash = freeze(source, folder / "shelf", 1 << 20)
    pack(folder / "shelf", bot_hash, folder / "bot.zip")
    return FrozenBot(bot_hash, hash_lock(lock), {}), (folder / "bot.zip").read_bytes()


@pytest.fixture
def stock(tmp_path):
    return Stock(tmp_path / "worker", Sandbox())


def test_a_bot_with_another_hash_than_was_asked_for_is_refused(stock, tmp_path):
    (wanted, _), (_, other) = parcel(tmp_path, "wanted"), parcel(tmp_path, "other")
    with pytest.raises(MachineFailure, match="does not have the hash"):
        stock.receive(wanted, TERMS, other, b"")
    assert not stock.has(wanted, TERMS)


def test_a_copy_that_was_changed_is_fetched_again(stock, tmp_path):
    bot, packed = parcel(tmp_path, "bot")
    stock.receive(bot, TERMS, packed, b"")
    [file] = (tmp_path / "worker").glob(f"*/{bot.hash}/*.py")
    original = file.read_bytes()
    file.write_text("changed")
    assert not stock.has(bot, TERMS)
    stock.receive(bot, TERMS, packed, b"")
    assert stock.has(bot, TERMS)
    assert file.read_bytes() == original


def test_what_a_bot_wrote_over_its_own_code_lasts_for_one_run(stock, tmp_path):
    bot, packed = parcel(tmp_path, "bot")
    stock.receive(bot, TERMS, packed, b"")
    [file] = stock.prepare(bot, TERMS).folder.glob("*.py")
    original = file.read_text()
    file.write_text("changed")
    Stock(tmp_path / "worker", Sandbox()).prepare(bot, TERMS)
    assert file.read_text() == "changed"
    stock.prepare(bot, replace(TERMS, run="second"))
    assert file.read_text() == original


def test_a_new_bot_clears_out_those_not_wanted_for_a_week_and_nothing_else(stock, tmp_path):
    (idle, busy, new) = parcels = [parcel(tmp_path, name) for name in ("idle", "busy", "new")]
    for bot, packed in idle, busy:
        stock.receive(bot, TERMS, packed, b"")
        stock.prepare(bot, TERMS)
    (tmp_path / "worker/open-notes").mkdir()
    for folder in (tmp_path / "worker").iterdir():
        os.utime(folder, (time.time() - 8 * 86400,) * 2)
    stock.program(busy[0], TERMS)
    stock.receive(new[0], TERMS, new[1], b"")
    assert [stock.has(bot, TERMS) for bot, _ in parcels] == [False, True, True]
    assert len(list((tmp_path / "worker").iterdir())) == 3
    assert (tmp_path / "worker/open-notes").exists()


def test_one_bot_with_two_leagues_locks_is_kept_twice(stock, tmp_path):
    (old, packed), (new, _) = parcel(tmp_path, "bot", b"compass==1"), parcel(tmp_path, "bot", b"compass==2")
    stock.receive(old, TERMS, packed, b"compass==1")
    assert not stock.has(new, TERMS)
    stock.receive(new, TERMS, packed, b"compass==2")
    assert stock.prepare(old, TERMS).folder != stock.prepare(new, TERMS).folder


def test_two_entries_of_one_bot_keep_their_own_parameters(stock, tmp_path):
    bot, packed = parcel(tmp_path, "bot")
    stock.receive(bot, TERMS, packed, b"")
    stock.prepare(FrozenBot(bot.hash, bot.lock_hash, {"depth": 1}), TERMS)
    assert stock.program(FrozenBot(bot.hash, bot.lock_hash, {"depth": 2}), TERMS).params == {"depth": 2}


def test_a_shelf_that_is_emptied_under_a_league_is_the_machines_fault(stock, tmp_path):
    bot, packed = parcel(tmp_path, "bot")
    stock.receive(bot, TERMS, packed, b"")
    stock.prepare(bot, TERMS)
    shutil.rmtree(tmp_path / "worker")
    with pytest.raises(MachineFailure, match="has been removed"):
        stock.program(bot, TERMS)
