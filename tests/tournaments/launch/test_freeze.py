import hashlib
import os
import random
import stat
import struct
import unicodedata
import zipfile
from contextlib import suppress

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze, pack
from doubloon_tournaments.launch.source import Source
from tests.tournaments.launch.bots import write_folder, write_zip

LIMIT = 1 << 20
FILES = {"bot.py": "code", "data/caf\u00e9.txt": "data"}


def frozen_names(source, bot_store):
    folder = bot_store / freeze(source, bot_store, LIMIT)
    return {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()}


def refusal(source, tmp_path, limit=LIMIT):
    with pytest.raises(BotRefused) as caught:
        freeze(source, tmp_path / "store", limit)
    assert [entry for entry in (tmp_path / "store").iterdir() if entry.is_dir()] == []
    message = str(caught.value)
    assert str(tmp_path) not in message
    assert message.isprintable()
    assert len(message) < 300
    return message


def test_the_hash_is_the_documented_one(tmp_path):
    listing = b"".join(
        name.encode() + b"\0" + hashlib.sha256(FILES[name].encode()).digest() for name in FILES
    )
    assert (
        freeze(write_folder(tmp_path / "bot", FILES), tmp_path / "store", LIMIT)
        == hashlib.sha256(listing).hexdigest()
    )


@pytest.mark.parametrize(
    "members",
    [
        FILES,
        {f"./{name}": text for name, text in FILES.items()},
        {"team/": "", **{f"team/{name}": text for name, text in FILES.items()}},
        {"team\\data\\": "", "team\\Thumbs.db": "x"}
        | {f"team/{name}".replace("/", "\\"): text for name, text in FILES.items()},
        {"__MACOSX/team/._bot.py": "x", "team/.DS_Store": "x", ".DS_Store": "x"}
        | {unicodedata.normalize("NFD", f"team/{name}"): text for name, text in FILES.items()},
        {**FILES, "env/pyvenv.cfg": "", "env/lib/big.so": "x" * 2 * LIMIT},
    ],
    ids=["flat", "dotted", "top folder", "windows", "macos", "with a venv"],
)
def test_a_zip_from_any_system_has_the_hash_of_its_folder(tmp_path, members):
    expected = freeze(write_folder(tmp_path / "bot", FILES), tmp_path / "store", LIMIT)
    assert freeze(write_zip(tmp_path / "Bot.ZIP", members), tmp_path / "store", LIMIT) == expected


def test_names_in_utf8_that_are_not_marked_so_are_read_as_utf8(tmp_path):
    source = write_zip(tmp_path / "bot.zip", {"bot.py": "", "cafXX": ""})
    source.path.write_bytes(source.path.read_bytes().replace(b"cafXX", "caf\u00e9".encode()))
    assert frozen_names(source, tmp_path / "store") == {"bot.py", "caf\u00e9"}


def test_copies_of_one_file_have_one_hash_and_omit_the_files_beside_them(tmp_path):
    write_folder(tmp_path, {"a.py": "same", "random.py": "same"})
    first, second = Source(tmp_path / "a.py", "a"), Source(tmp_path / "random.py", "random")
    assert freeze(first, tmp_path / "store", LIMIT) == freeze(second, tmp_path / "store", LIMIT)
    assert frozen_names(first, tmp_path / "store") == {"bot.py"}


def test_ignored_and_excluded_files_are_left_out(tmp_path):
    kept = {"bot.py": "", "node_modules/a/index.js": "", "deep/data/raw/x": "", "data/book.txt": ""}
    kept["bot.toml"] = 'exclude = ["*.log", "notes/", "data/raw"]'
    dropped = [".env", ".git/HEAD", "__pycache__/a.pyc", "env/pyvenv.cfg", "env/lib/a.py", "deep/a.log"]
    dropped += ["notes/a.txt", "deep/notes/a.txt", "data/raw/x", "doubloon-results/a/results.sqlite"]
    source = write_folder(tmp_path / "bot", kept | dict.fromkeys(dropped, ""))
    assert frozen_names(source, tmp_path / "store") == set(kept)


def test_results_are_never_copied_into_a_bot(tmp_path):
    source = write_folder(tmp_path, {"bot.py": "", "out/secret": "secret"})
    with pytest.raises(BotRefused, match="results folder is inside"):
        freeze(source, tmp_path / "out" / "bots", LIMIT)
    assert "out/secret" in frozen_names(source, tmp_path / "doubloon-results" / "bots")


def test_a_link_inside_the_bot_becomes_a_copy(tmp_path):
    source = write_folder(tmp_path / "bot", FILES)
    (source.path / "alias").symlink_to("data")
    assert "alias/caf\u00e9.txt" in frozen_names(source, tmp_path / "store")


@pytest.mark.parametrize(
    ("link", "target", "reason"),
    [
        ("stolen", "../rival/bot.py", "leads out"),
        ("stolen", "../rival", "leads out"),
        ("bot.toml", "../rival/bot.py", "leads out"),
        ("requirements.txt", "../rival/bot.py", "leads out"),
        ("loop", ".", "contains it"),
        ("loop", "loop", "neither a file nor a folder"),
    ],
)
def test_a_link_that_leads_outside_or_loops_is_refused(tmp_path, link, target, reason):
    write_folder(tmp_path / "rival", {"bot.py": "rival_plan = 1"})
    source = write_folder(tmp_path / "bot", FILES)
    (source.path / link).symlink_to(target)
    assert reason in refusal(source, tmp_path)


def test_a_folder_that_contains_only_a_link_to_a_rival_is_refused(tmp_path):
    write_folder(tmp_path / "rival", FILES)
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot" / "mine").symlink_to("../rival")
    assert "leads out" in refusal(Source(tmp_path / "bot", "bot"), tmp_path)


def test_a_named_pipe_is_refused_and_not_waited_for(tmp_path):
    source = write_folder(tmp_path / "bot", FILES)
    os.mkfifo(source.path / "pipe")
    assert "neither a file nor a folder" in refusal(source, tmp_path)


def test_a_folder_over_the_size_limit_is_refused(tmp_path):
    source = write_folder(tmp_path / "bot", {"bot.py": "", "a": bytes(LIMIT), "b": "1"})
    assert "limit of 1 MB" in refusal(source, tmp_path)


def zipped_link():
    member = zipfile.ZipInfo("link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"../escaped.py": ""}, "leads out"),
        ({"a\\..\\..\\escaped.py": ""}, "leads out"),
        ({"/escaped.py": ""}, "leads out"),
        ({"C:/escaped.py": ""}, "leads out"),
        ({zipped_link(): "../rival"}, "is a link"),
        ({"bomb": bytes(20 * LIMIT)}, "limit of 1 MB"),
        ({"a": "", "a/b": ""}, "twice"),
        ({"a/b": "", "a\\b": ""}, "twice"),
        ({"a\x1b[31m\n": ""}, "Rename"),
        ({"x" * 300: ""}, "too long"),
        ({"a/" * 40 + "b": ""}, "too long"),
        ({f"{number}/" + "a/" * 20 + "b": "" for number in range(1000)}, "more than 20,000"),
    ],
)
def test_a_harmful_zip_is_refused_with_the_reason(tmp_path, members, reason):
    assert reason in refusal(write_zip(tmp_path / "bot.zip", {"bot.py": "", **members}), tmp_path)
    assert not list(tmp_path.rglob("escaped.py"))


def test_a_bomb_that_lies_about_its_size_is_refused(tmp_path):
    source = write_zip(tmp_path / "bot.zip", {"bot.py": bytes(20 * LIMIT)})
    source.path.write_bytes(
        source.path.read_bytes().replace(struct.pack("<I", 20 * LIMIT), struct.pack("<I", 9))
    )
    assert "damaged" in refusal(source, tmp_path)


def test_other_archives_are_refused(tmp_path):
    write_folder(tmp_path, {"text.zip": "print(1)", "bot.tar.gz": "", "endless.zip": b"PK\1\2" * 200_000})
    assert "not a zip" in refusal(Source(tmp_path / "text.zip", "text"), tmp_path)
    assert "is not a bot" in refusal(Source(tmp_path / "bot.tar.gz", "bot"), tmp_path)
    assert "more than 20,000" in refusal(Source(tmp_path / "endless.zip", "endless"), tmp_path)
    assert "Deflate" in refusal(write_zip(tmp_path / "bz.zip", FILES, zipfile.ZIP_BZIP2), tmp_path)


def test_one_file_of_a_compiled_bot_is_refused_with_the_name_of_its_folder(tmp_path):
    write_folder(tmp_path / "my_bot", {"bot.toml": 'run = ["./bot"]', "bot.cpp": ""})
    assert "Give its folder, 'my_bot'" in refusal(Source(tmp_path / "my_bot" / "bot.cpp", "bot"), tmp_path)


def test_a_zip_in_a_zip_is_opened_but_no_deeper(tmp_path):
    inner = write_zip(tmp_path / "1.zip", FILES)
    middle = write_zip(tmp_path / "2.zip", {"1.zip": inner.path.read_bytes(), "essay.pdf": ""})
    outer = write_zip(tmp_path / "3.zip", {"2.zip": middle.path.read_bytes()})
    assert "zip in a zip in a zip" in refusal(outer, tmp_path)
    assert frozen_names(middle, tmp_path / "store") == set(FILES)


def test_a_damaged_zip_is_frozen_or_refused_and_nothing_else(tmp_path):
    source, rng = write_zip(tmp_path / "bot.zip", FILES), random.Random(1)
    original, frozen = source.path.read_bytes(), 0
    for _ in range(400):
        damaged = bytearray(original)
        for _ in range(2):
            damaged[rng.randrange(len(original))] = rng.randrange(256)
        source.path.write_bytes(damaged)
        with suppress(BotRefused):
            frozen += bool(freeze(source, tmp_path / "store", LIMIT))
    assert 0 < frozen < 400


def test_what_a_killed_freeze_left_is_cleared_by_the_next(tmp_path):
    write_folder(tmp_path / "store", {".freezing/copy/half.py": ""})
    assert frozen_names(write_folder(tmp_path / "bot", FILES), tmp_path / "store") == set(FILES)
    assert not (tmp_path / "store" / ".freezing").exists()


def test_a_packed_bot_is_always_the_same_zip_and_freezes_to_the_same_hash(tmp_path):
    source = write_folder(tmp_path / "bot", FILES)
    bot_hash = freeze(source, tmp_path / "here", LIMIT)
    pack(tmp_path / "here", bot_hash, tmp_path / "first.zip")
    assert freeze(Source(tmp_path / "first.zip", "first"), tmp_path / "there", LIMIT) == bot_hash
    os.utime(tmp_path / "there" / bot_hash / "bot.py", (1e9, 1e9))
    pack(tmp_path / "there", bot_hash, tmp_path / "second.zip")
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()


def test_a_frozen_copy_that_was_changed_is_not_packed_under_its_old_hash(tmp_path):
    bot_hash = freeze(write_folder(tmp_path / "bot", FILES), tmp_path / "store", LIMIT)
    (tmp_path / "store" / bot_hash / "bot.py").write_text("other code")
    with pytest.raises(BadInput, match="has been changed"):
        pack(tmp_path / "store", bot_hash, tmp_path / "bot.zip")
    with pytest.raises(BadInput, match="not the hash"):
        pack(tmp_path / "store", "../bot", tmp_path / "bot.zip")
