"""Input that would cost too much is refused with the limit that it passed."""

import json
import zipfile

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments import Results
from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.archive import unpack
from doubloon_tournaments.launch.entries import read_entries
from doubloon_tournaments.launch.manifest import read_manifest
from doubloon_tournaments.ratings.results_file import read_results
from tests.commands import write
from tests.tournaments.fuzz.readers import stored_results
from tests.tournaments.leagues import query


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize("part", ["a.", '"a" . ', "'a.b'\t.", "1."])
@pytest.mark.parametrize("line", ["{}a = 1", "[{}a]", "[[{}a]]", "x = {{ {}a = 1 }}"])
def test_a_dotted_key_may_have_16_parts(tmp_path, line, part):
    assert Section.read(write(tmp_path / "f.toml", line.format(part * 15)), "file").values
    with pytest.raises(BadInput, match="16 parts in a dotted key"):
        Section.read(write(tmp_path / "f.toml", line.format(part * 16)), "file")


def test_dots_in_text_comments_and_numbers_are_not_parts_of_a_key(tmp_path):
    dots = "a." * 50
    file = write(tmp_path / "f.toml", f"# {dots}\nx = ['{dots}', '''\n{dots}''', {'1.5, ' * 50}]")
    assert Section.read(file, "file").raw("x") == [dots, dots, *[1.5] * 50]


@pytest.mark.parametrize("depth", [100, 350, 2000])
def test_toml_may_be_nested_100_levels_deep(tmp_path, depth):
    assert Section.read(write(tmp_path / "f.toml", f"x = {nested(99)}"), "file").values
    with pytest.raises(BadInput, match="100 levels"):
        Section.read(write(tmp_path / "f.toml", f"x = {nested(depth)}"), "file")


@pytest.mark.parametrize("depth", [100, 900, 10_000])
def test_params_may_be_nested_100_levels_deep(depth):
    [entry] = read_entries(["random"], "skull", [f"random.x={nested(99)}"])
    assert json.dumps(entry.params["x"]) == nested(99)
    with pytest.raises(BadInput, match="params of random are nested more than 100 levels"):
        read_entries(["random"], "skull", [f"random.x={nested(depth)}"])


def test_a_long_exclude_pattern_is_refused(tmp_path):
    write(tmp_path / "bot.toml", f'run = ["x"]\nexclude = ["{"[" * 60_000}"]')
    with pytest.raises(BadInput, match="more than 2,000 characters"):
        read_manifest(tmp_path)


def test_a_long_name_in_a_csv_file_is_refused(tmp_path):
    name = "a" + "\u0301\u0316" * 5000
    with pytest.raises(BadInput, match="line 2: A name has more than 1,000 characters"):
        read_results(write(tmp_path / "f.csv", f"a,b,score_a\n{name},b,1\n"))


@pytest.mark.parametrize(
    ("names", "comment", "message"),
    [([".git/" + "ab/" * 20_000], b"", "is too long"), (range(300), b"x" * 60_000, "larger than 16")],
    ids=["name", "directory"],
)
def test_a_zip_with_a_huge_name_or_directory_is_refused(tmp_path, names, comment, message):
    with zipfile.ZipFile(tmp_path / "bot.zip", "w") as archive:
        for name in names:
            archive.writestr(str(name), "")
            archive.getinfo(str(name)).comment = comment
    with pytest.raises(BadInput, match=message):
        unpack(tmp_path / "bot.zip", tmp_path / "bot", 100 << 20)


def test_a_zip_whose_members_overlap_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bot.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in "abc":
            archive.writestr(name, "x")
        archive.writestr(".rest", bytes(1000), zipfile.ZIP_STORED)
        for name in "abc":
            archive.getinfo(name).compress_size = 900
    with pytest.raises(BadInput, match="damaged"):
        unpack(tmp_path / "bot.zip", tmp_path / "bot", 1 << 20)


@pytest.mark.parametrize(
    "statements",
    [
        "UPDATE stages SET schedule = printf('%.100000c', '[')",
        "UPDATE stages SET first_game = -(1 << 62)",
        "UPDATE bots SET hash = x'00'",
        "UPDATE bots SET owner = CAST(x'ff' AS TEXT)",
        "UPDATE seats SET game = 1 << 40 WHERE game = 1 AND seat = 1",
        "UPDATE seats SET bot = 1 << 40 WHERE game = 1 AND seat = 1",
        "UPDATE seats SET score = 'x'",
        "DROP TABLE logs; CREATE VIEW logs AS WITH n AS (SELECT 1 UNION ALL SELECT * FROM n) SELECT * FROM n",
    ],
)
def test_a_report_on_damaged_results_says_that_they_are_damaged(tmp_path, statements):
    (tmp_path / "results.sqlite").write_bytes(stored_results("skull"))
    for statement in statements.split(";"):
        query(tmp_path, statement)
    with pytest.raises(BadInput, match=r"is damaged.*Restore it from a copy"):
        Results(tmp_path).report(replays=1)
