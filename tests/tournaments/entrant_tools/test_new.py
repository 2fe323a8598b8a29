import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from doubloon_bots import sample_bots, starters
from doubloon_common.errors import BadInput
from doubloon_rules import play_game
from doubloon_rules.registry import GAMES
from doubloon_tournaments.entrant_tools.check import default_setups
from doubloon_tournaments.entrant_tools.starter import write_starter
from tests.commands import doubloon

ROOT = Path(__file__).parents[3]


def protocol_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in (folder / "proto").rglob("*.proto")}


def test_new_names_the_next_command(tmp_path):
    run = doubloon("new", "Skull King", "my bots/first", cwd=tmp_path)
    assert "doubloon match skull-king 'my bots/first' heuristic" in run.out
    readme = (tmp_path / "my bots/first/README.md").read_text()
    assert "doubloon check skull-king ." in readme
    assert "--seat first" in readme


@pytest.mark.parametrize("game", GAMES)
def test_a_python_starter_passes_its_own_tests_and_plays_every_variant(game, tmp_path):
    assert write_starter(game, tmp_path, "python") == ["README.md", "bot.py", "test_bot.py"]
    tests = subprocess.run([sys.executable, "-m", "unittest"], cwd=tmp_path, capture_output=True, text=True)
    assert tests.returncode == 0, tests.stderr
    assert "Ran 0" not in tests.stderr
    bot = runpy.run_path(str(tmp_path / "bot.py"))["MyBot"]
    for setup in default_setups(game):
        assert 1 in play_game([bot] * setup.seats, seed=1, rules=setup.rules).places


def test_a_language_with_no_kit_for_the_game_is_refused(tmp_path, monkeypatch):
    kits = shutil.copytree(
        starters._KITS_FOLDER / "python",
        tmp_path / "kits/python",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    monkeypatch.setattr(starters, "_KITS_FOLDER", kits.parent)
    with pytest.raises(BadInput, match=r"Skull has no starter in node\. Use --language python"):
        write_starter("skull", tmp_path / "bot", "node")


def test_a_node_starter_has_the_protocol_and_no_lock_file(tmp_path):
    files = write_starter("skull", tmp_path, "node")
    assert len(protocol_in(tmp_path)) >= 3
    assert protocol_in(tmp_path) == protocol_in(ROOT)
    assert not [name for name in files if "lock" in name]


@pytest.mark.parametrize("name", ["test_bot.py", "readme.md", "bot.toml"])
def test_nothing_is_written_where_anything_is_in_the_way(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(BadInput, match=f"already holds {name}"):
        write_starter("skull", tmp_path, "python")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize(
    ("folder", "language", "message"),
    [
        ("notes", "python", "is a file"),
        ("notes/bot", "python", "Cannot make the folder"),
        ("x" * 300, "python", "Cannot make the folder"),
        ("bot.py", "python", r"Leave out the \.py"),
        ("bot", "nodejs", "Did you mean 'node'"),
    ],
    ids=range(5),
)
def test_a_bad_folder_or_language_is_refused(folder, language, message, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(BadInput, match=message):
        write_starter("skull", tmp_path / folder, language)
    assert [file.name for file in tmp_path.iterdir()] == ["notes"]


@pytest.mark.slow
def test_a_wheel_built_from_the_sdist_has_every_kit(tmp_path):
    uv = shutil.which("uv", path=Path(sys.executable).parent)
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "unpacked")
    packaged = runpy.run_path(str(tmp_path / "unpacked/doubloon_bots/starters/__init__.py"))["starter_files"]
    for language in starters.LANGUAGES:
        assert list(packaged("skull", language)) == write_starter("skull", tmp_path / language, language)


def test_a_folder_name_that_the_first_release_accepted_is_still_accepted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refused_then = {"cautious", "counter", "greedy", "heuristic", "random", "search"}
    for name in set(sample_bots("skull-king")) - refused_then:
        assert "bot.py" in write_starter("skull-king", Path(name), "python")
