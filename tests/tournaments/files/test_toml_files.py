import pytest

from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.manifest import read_manifest
from tests.commands import write


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ('"True, \xa0"', "True, \xa0"),
        ("'True, \xa0'", "True, \xa0"),
        ('"""a\\""" True\n"""', 'a""" True\n'),
        ('"""True,""""', 'True,"'),
        ("'''True,''''", "True,'"),
    ],
)
def test_booleans_are_accepted_in_any_case_but_strings_are_left_alone(tmp_path, literal, value):
    file = write(tmp_path / "file.toml", f'list = [{literal}, TRUE, "False]"]')
    assert Section.read(file, "file").raw("list") == [value, True, "False]"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'run = ["a"]\nbiuld = []', "bot.toml, line 2: Unknown key 'biuld'"),
        (b'run = ["a"]\nRun = ["b"]', "run is given twice"),
        (b'\nrun = "a"', "bot.toml, line 2: `run` must be a list"),
        (b"run = [/home/ann/bot]", r"bot.toml is not valid TOML.*line 1.*For example: run ="),
        (b"a." * 20_000 + b"a = 1", "too deeply nested"),
        (b"\0\1\2", "bot.toml is not a text file"),
        (b"#" * 70_000, "bot.toml is too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_bot_toml_is_refused_in_one_line_with_no_local_path(tmp_path, content, message):
    (tmp_path / "bot.toml").write_bytes(content)
    with pytest.raises(BotRefused, match=message) as refusal:
        read_manifest(tmp_path)
    assert not {"/", "\n"} & set(str(refusal.value))
