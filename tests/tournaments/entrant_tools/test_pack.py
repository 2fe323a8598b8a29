import hashlib
import zipfile
from pathlib import Path

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.entrant_tools.pack import pack_bot
from tests.commands import doubloon, write

LIMIT = 1 << 20


@pytest.fixture(autouse=True)
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "mine/.env", "a secret")
    return write(tmp_path / "mine/bot.py", "pass\n")


def test_pack_prints_only_the_hash_that_the_docs_define(tmp_path):
    expected = hashlib.sha256(b"bot.py\0" + hashlib.sha256(b"pass\n").digest()).hexdigest()
    assert doubloon("pack", "mine", cwd=tmp_path).out == f"{expected}\n"
    with zipfile.ZipFile("mine.zip") as archive:
        assert archive.namelist() == ["bot.py"]
    assert pack_bot("mine.zip", Path("again.zip"), LIMIT).hash == expected


def test_from_inside_a_bot_the_zip_goes_beside_it(monkeypatch):
    monkeypatch.chdir("mine")
    assert pack_bot(".", None, LIMIT).file == Path("../mine.zip")


def test_its_own_zip_is_replaced(bot):
    first = pack_bot("mine", None, LIMIT)
    bot.write_text("print()\n")
    assert pack_bot("mine", None, LIMIT).hash != first.hash
    with zipfile.ZipFile("mine.zip") as archive:
        assert archive.read("bot.py") == b"print()\n"


def test_another_zip_is_left_alone():
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.writestr("thesis.txt", "years of work")
    before = Path("mine.zip").read_bytes()
    with pytest.raises(BadInput, match="did not write it"):
        pack_bot("mine", None, LIMIT)
    assert Path("mine.zip").read_bytes() == before


@pytest.mark.parametrize(
    ("path", "out", "limit", "message"),
    [
        ("yours", "a.zip", LIMIT, "no file or folder 'yours'"),
        ("mine", "mine/a.zip", LIMIT, "part of the bot"),
        ("mine", "a.tar", LIMIT, r"must end in \.zip"),
        ("mine", "nowhere/a.zip", LIMIT, "Cannot write"),
        ("mine", "a.zip", 2, "larger than the limit"),
    ],
)
def test_what_cannot_be_packed_leaves_no_zip(path, out, limit, message):
    with pytest.raises(BadInput, match=message) as refusal:
        pack_bot(path, Path(out), limit)
    assert refusal.type is BadInput
    assert not Path(out).exists()
