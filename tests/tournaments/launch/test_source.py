import pickle

import pytest

from doubloon_bots import sample_bots
from doubloon_common.errors import BadInput
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.source import Source, code_stamp, content_hash, find_source, in_place_program
from tests.tournaments.launch.bots import (
    PLAIN_BOT,
    faults,
    output_of,
    play,
    python_bot,
    write_folder,
    write_zip,
)


def test_a_bot_is_named_after_its_file_or_folder(tmp_path):
    write_folder(tmp_path, {"old/bot.py": "", "alpha.py": "", "v1.2/bot.toml": "", "team.zip": ""})
    arguments = [
        "old",
        "old/",
        "old/bot.py",
        "old\\bot.py",
        " alpha.py ",
        "v1.2",
        "v1.2/bot.toml",
        "team.zip",
    ]
    names = [find_source(argument, "skull", tmp_path).name for argument in arguments]
    assert names == ["old", "old", "bot", "bot", "alpha", "v1.2", "v1.2", "team"]
    assert find_source(".", "skull", tmp_path / "old") == Source(tmp_path / "old", "old")


def test_a_path_that_exists_wins_over_a_sample(tmp_path):
    assert find_source("Random", "skull", tmp_path) == Source(sample_bots("skull")["random"], "random")
    (tmp_path / "random").mkdir()
    assert find_source("random", "skull", tmp_path).path == tmp_path / "random"


@pytest.mark.parametrize(
    ("argument", "meant"),
    [("randum", "random"), ("bots/alpah.py", "bots/alpha.py"), ("bots/alpha", "bots/alpha.py")],
)
def test_a_misspelt_bot_gets_the_nearest_spelling(tmp_path, argument, meant):
    write_folder(tmp_path, {"bots/alpha.py": ""})
    with pytest.raises(BadInput, match=f"Did you mean '{meant}'"):
        find_source(argument, "skull", tmp_path)


@pytest.mark.parametrize(
    ("argument", "base", "meant"), [("mine.py", ".", "mine"), ("v1", ".", "v1.zip"), ("mine", "mine", ".")]
)
def test_the_right_name_in_the_wrong_form_gets_the_right_form(tmp_path, argument, base, meant):
    write_folder(tmp_path, {"mine/bot.py": "", "mine.zip": "", "v1.zip": ""})
    with pytest.raises(BadInput, match=f"id you mean '[{meant[0]}]{meant[1:]}'"):
        find_source(argument, "skull", tmp_path / base)


@pytest.mark.parametrize("argument", ["", "a\0b", "x" * 5000, "~\0"])
def test_an_argument_that_cannot_be_a_path_is_bad_input(tmp_path, argument):
    with pytest.raises(BadInput, match="random"):
        find_source(argument, "skull", tmp_path)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"bot.py": "", "other.py": ""}, ("python", "bot.py")),
        ({"Bot.py": "", "other.py": ""}, ("python", "Bot.py")),
        ({"only.py": "", "notes.txt": "", "data.zip": ""}, ("python", "only.py")),
        ({"-x.py": ""}, ("python", "./-x.py")),
        ({"wrapped/twice/bot.py": ""}, ("python", "bot.py")),
        ({"bot.py": "", "bot.toml": 'exclude = ["x"]'}, ("python", "bot.py")),
        ({"bot.toml": 'run = ["python3", "main.py"]'}, ("python", "main.py")),
        ({"bot.toml": '\r\n Run = ["node", "bot.js"]\r\n'.encode("utf-16")}, ("node", "bot.js")),
        ({"BOT.TOML": 'run = ["node", "bot.js"]'.encode("utf-8-sig")}, ("node", "bot.js")),
    ],
)
def test_a_folder_says_what_to_run(tmp_path, files, command):
    assert (
        in_place_program(write_folder(tmp_path / "bot", files), {}, tmp_path / "scratch").command == command
    )


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"a.py": "", "b.py": ""}, "several Python files.*bot.py"),
        ({"bot.js": ""}, r'run = \["node", "bot.js"\]'),
        ({"bot.toml": 'run = "node bot.js"'}, "list of words"),
        ({"bot.toml": 'rnu = ["node"]'}, "Did you mean 'run'"),
        ({"bot.toml": "run = [node]"}, "not valid TOML.*line 1"),
        ({"bot.toml": "run = " + "[" * 5000}, "not valid TOML"),
        ({"bot.toml": "run = " + "1" * 5000}, "not valid TOML"),
        ({"bot.toml": "#" * 70_000}, "bot.toml is too large"),
        ({"bot.toml": 'run = ["./bot"]\nbuild = ["make", "bot"]'}, "no ./bot yet.*`make bot`"),
        ({"bot.toml": 'run = ["node", "out/bot.js"]\nbuild = ["tsc"]'}, "no out/bot.js yet.*`tsc`"),
        ({"bot.py": "", "random.py": ""}, "random.py .* Rename it"),
        ({"doubloon.py": ""}, "doubloon.py .* Rename it"),
        ({"bot.py": "", "grpc/__init__.py": ""}, "grpc .* Rename it"),
    ],
)
def test_a_folder_that_cannot_run_says_what_to_do(tmp_path, files, advice):
    with pytest.raises(BadInput, match=advice):
        in_place_program(write_folder(tmp_path / "bot", files), {}, tmp_path / "scratch")


def test_a_zip_plays_in_place_with_its_modules_data_and_parameters(tmp_path):
    bot = python_bot("import turtle; print(turtle.WORD, open('data.txt').read())", "print(self.params)")
    files = {"team/bot.py": bot, "team/turtle.py": "WORD = 'sibling'", "team/data.txt": "data"}
    write_zip(tmp_path / "submitted" / "team.zip", files)
    program = in_place_program(
        find_source("submitted", "skull-king", tmp_path), {"depth": 3}, tmp_path / "scratch"
    )
    assert output_of(pickle.loads(pickle.dumps(program))) == "sibling data\n{'depth': 3}\n"


def test_a_crashed_bot_is_told_which_file_shadowed_a_module(tmp_path):
    files = {"bot.py": "from statistics import mean", "statistics.py": ""}
    shadowing = in_place_program(write_folder(tmp_path / "hider", files), {}, tmp_path)
    absent = in_place_program(
        write_folder(tmp_path / "absent", {"bot.toml": 'run = ["no-such-program"]'}), {}, tmp_path
    )
    messages = {seat: fault.message for seat, fault in faults(play(shadowing, absent))}
    assert "statistics.py in the bot's folder hides" in messages[0]
    assert "Cannot run no-such-program" in messages[1]


def test_the_hash_in_place_is_that_of_the_frozen_copy(tmp_path):
    files = {"bot.py": PLAIN_BOT, "data/table.bin": b"\0\1", ".git/HEAD": "x"}
    folder, archive = write_folder(tmp_path / "bot", files), write_zip(tmp_path / "bot.zip", files)
    for source in (folder, archive, Source(folder.path / "bot.py", "bot")):
        assert content_hash(source) == freeze(source, tmp_path / "store", 1 << 20)


def test_a_huge_folder_is_known_by_its_code_without_being_read(tmp_path):
    source = write_folder(tmp_path / "bot", {"bot.py": "1"})
    with (source.path / "games.bin").open("wb") as file:
        file.truncate(1 << 40)
    before = content_hash(source)
    write_folder(source.path, {"bot.py": "2"})
    assert content_hash(source) != before


@pytest.mark.parametrize(
    ("argument", "written", "noticed"),
    [
        ("bot", "bot/bot.py", True),
        ("bot", "bot/deep/er.py", True),
        ("bot", "bot/bot.toml", True),
        ("bot", "bot/learned.json", False),
        ("bot", "bot/logs/today.log", False),
        ("bot", "bot/__pycache__/plan.pyc", False),
        ("bot", "bot/env/lib/package.py", False),
        ("bot/bot.py", "bot/plan.py", True),
        ("bot/bot.py", "bot/deep/er.py", True),
        ("bot/bot.py", "bot/another_bot.py", False),
    ],
)
def test_the_code_stamp_follows_code_and_not_data(tmp_path, argument, written, noticed):
    files = {
        "bot.py": "import os, plan",
        "plan.py": "from deep import er",
        "deep/er.py": "",
        "env/pyvenv.cfg": "",
    }
    write_folder(tmp_path / "bot", {**files, "another_bot.py": ""})
    source = find_source(argument, "skull", tmp_path)
    before = code_stamp(source)
    write_folder(tmp_path, {written: "# changed"})
    assert (code_stamp(source) != before) == noticed


def test_a_bot_inherits_the_environment_except_the_settings_of_another_referee(tmp_path, monkeypatch):
    for name, value in {"DOUBLOON_TLS": "system", "DOUBLOON_CONTEST_TOKEN": "ours", "WEIGHTS": "v2"}.items():
        monkeypatch.setenv(name, value)
    code = python_bot("import os; print(os.getenv('DOUBLOON_CONTEST_TOKEN'), os.getenv('WEIGHTS'))")
    source = write_folder(tmp_path / "bot", {"bot.py": code})
    assert output_of(in_place_program(source, {}, tmp_path / "scratch")) == "None v2\n"
