from pathlib import Path

import pytest

from doubloon_tournaments.entrant_tools.submissions import submissions_in
from tests.commands import write


def found_among(paths, folder, pattern=""):
    for path in paths.split():
        write(folder / path, "")
    return " ".join(Path(path).name for path in submissions_in(str(folder / pattern)))


@pytest.mark.parametrize(
    ("paths", "bots"),
    [
        ("a.py b.py .DS_Store __MACOSX/a.py", "a.py b.py"),
        ("a/main.py b/a.zip", "a b"),
        ("a.zip b.rar c.zip", "a.zip b.rar c.zip"),
        ("a.py b/bot.py", "a.py b"),
    ],
)
def test_a_folder_of_several_bots_is_taken_apart(paths, bots, tmp_path):
    assert found_among(paths, tmp_path) == bots


@pytest.mark.parametrize(
    "paths",
    [
        "bot.py cards.py",
        "bot.toml a/bot.py b/bot.py",
        "mine.py data/weights.bin tests/test_mine.py",
        "wrapper/bot.py",
        "package.json node_modules/a.js proto/a.proto",
    ],
)
def test_the_folder_of_one_bot_is_left_whole(paths, tmp_path):
    assert found_among(paths, tmp_path) == ""


def test_a_pattern_works_where_no_shell_expands_it(tmp_path):
    assert found_among("a.zip b.zip marks.csv", tmp_path, "*.zip") == "a.zip b.zip"
