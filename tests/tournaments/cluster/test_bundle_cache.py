import os
import shutil
import time
from dataclasses import replace

import pytest

from doubloon_common.errors import MachineFailure
from doubloon_rules.registry import Setup
from doubloon_tournaments.cluster.bundle_cache import BundleCache
from doubloon_tournaments.cluster.messages import FrozenBot, RunSettings, hash_pins
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.frozen import freeze, pack
from doubloon_tournaments.launch.sandbox.protections import Sandbox
from doubloon_tournaments.launch.source import Source
from tests.commands import write_bot

SETTINGS = RunSettings("first", Setup.read("skull-king", 2, {}), Limits(), "off")


def bundle(folder, name, lock=b""):
    source = Source(write_bot(folder / f"{name}.py", top=f"NAME = {name!r}"), name)
    bot_hash = freeze(source, folder / "bots", 1 << 20)
    pack(folder / "bots", bot_hash, folder / "bot.zip")
    return FrozenBot(bot_hash, hash_pins(lock), {}), (folder / "bot.zip").read_bytes()


@pytest.fixture
def cache(tmp_path):
    return BundleCache(tmp_path / "worker", Sandbox())


def test_a_bot_with_another_hash_than_was_asked_for_is_refused(cache, tmp_path):
    (wanted, _), (_, other) = bundle(tmp_path, "wanted"), bundle(tmp_path, "other")
    with pytest.raises(MachineFailure, match="does not have the hash"):
        cache.receive(wanted, SETTINGS, other, b"")
    assert not cache.has(wanted, SETTINGS)


def test_a_copy_that_was_changed_is_fetched_again(cache, tmp_path):
    bot, packed = bundle(tmp_path, "bot")
    cache.receive(bot, SETTINGS, packed, b"")
    [file] = (tmp_path / "worker").glob(f"*/{bot.hash}/*.py")
    original = file.read_bytes()
    file.write_text("changed")
    assert not cache.has(bot, SETTINGS)
    cache.receive(bot, SETTINGS, packed, b"")
    assert cache.has(bot, SETTINGS)
    assert file.read_bytes() == original


def test_what_a_bot_wrote_over_its_own_code_lasts_for_one_run(cache, tmp_path):
    bot, packed = bundle(tmp_path, "bot")
    cache.receive(bot, SETTINGS, packed, b"")
    [file] = cache.prepare(bot, SETTINGS).folder.glob("*.py")
    original = file.read_text()
    file.write_text("changed")
    BundleCache(tmp_path / "worker", Sandbox()).prepare(bot, SETTINGS)
    assert file.read_text() == "changed"
    cache.prepare(bot, replace(SETTINGS, run="second"))
    assert file.read_text() == original


def test_a_new_bot_clears_out_those_not_wanted_for_a_week_and_nothing_else(cache, tmp_path):
    (idle, busy, new) = bundles = [bundle(tmp_path, name) for name in ("idle", "busy", "new")]
    for bot, packed in idle, busy:
        cache.receive(bot, SETTINGS, packed, b"")
        cache.prepare(bot, SETTINGS)
    (tmp_path / "worker/open-notes").mkdir()
    for folder in (tmp_path / "worker").iterdir():
        os.utime(folder, (time.time() - 8 * 86400,) * 2)
    cache.program(busy[0], SETTINGS)
    cache.receive(new[0], SETTINGS, new[1], b"")
    assert [cache.has(bot, SETTINGS) for bot, _ in bundles] == [False, True, True]
    assert len(list((tmp_path / "worker").iterdir())) == 3
    assert (tmp_path / "worker/open-notes").exists()


def test_one_bot_with_two_leagues_locks_is_kept_twice(cache, tmp_path):
    (old, packed), (new, _) = bundle(tmp_path, "bot", b"compass==1"), bundle(tmp_path, "bot", b"compass==2")
    cache.receive(old, SETTINGS, packed, b"compass==1")
    assert not cache.has(new, SETTINGS)
    cache.receive(new, SETTINGS, packed, b"compass==2")
    assert cache.prepare(old, SETTINGS).folder != cache.prepare(new, SETTINGS).folder


def test_two_entries_of_one_bot_keep_their_own_parameters(cache, tmp_path):
    bot, packed = bundle(tmp_path, "bot")
    cache.receive(bot, SETTINGS, packed, b"")
    cache.prepare(FrozenBot(bot.hash, bot.pins_hash, {"depth": 1}), SETTINGS)
    assert cache.program(FrozenBot(bot.hash, bot.pins_hash, {"depth": 2}), SETTINGS).params == {"depth": 2}


def test_a_cache_that_is_emptied_under_a_league_is_the_machines_fault(cache, tmp_path):
    bot, packed = bundle(tmp_path, "bot")
    cache.receive(bot, SETTINGS, packed, b"")
    cache.prepare(bot, SETTINGS)
    shutil.rmtree(tmp_path / "worker")
    with pytest.raises(MachineFailure, match="has been removed"):
        cache.program(bot, SETTINGS)
