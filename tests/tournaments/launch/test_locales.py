"""Bots with accented file names, on a machine whose Python reads file names as ASCII."""

import zipfile

import pytest

from doubloon_tournaments.launch.source import Source, content_hash
from tests.commands import doubloon, write, write_bot
from tests.tournaments.leagues import by_bot, write_league

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0"}


@pytest.fixture
def bot(tmp_path):
    """A bot's folder. Its zip is beside it."""
    folder = tmp_path / "élèves" / "José"
    write_bot(folder / "début.py", top="open('données/é.txt').close()")
    write(folder / "bot.toml", 'run = ["python", "début.py"]')
    write(folder / "données" / "é.txt", "x")
    with zipfile.ZipFile(folder.with_name("Zoë.zip"), "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return folder


def test_a_zip_plays_in_place(tmp_path, bot):
    arguments = bot.with_name("Zoë.zip"), "random", "--games", 1, "--rule", "rounds=1", "--json"
    rows = by_bot(doubloon("match", "skull-king", *arguments, cwd=tmp_path, env=ASCII).json)
    assert (rows["Zoë"]["games"], rows["Zoë"]["faults"]) == (1, {})


@pytest.mark.slow
def test_a_league_gives_them_the_names_and_hashes_that_they_have_elsewhere(tmp_path, bot):
    write_league(tmp_path, {"named": '"élèves/José"'}, games_per_bot=4, bots_from='"élèves"')
    rows = by_bot(doubloon("league", "league.toml", "--jobs", 1, "--json", cwd=tmp_path, env=ASCII).json)
    expected = (4, {}, content_hash(Source(bot, "José")))
    found = {name: (row["games"], row["faults"], row["hash"]) for name, row in rows.items()}
    assert found == dict.fromkeys(("named", "José", "Zoë"), expected)
