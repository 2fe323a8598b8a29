"""What users give the commands: arguments, flags, variables, and the keys of their files."""

import re

from typer.core import TyperArgument
from typer.main import get_command
from typer.testing import CliRunner

from doubloon_bots import sample_bots
from doubloon_rules.registry import GAMES
from doubloon_tournaments.cli.app import app
from doubloon_tournaments.launch.fork_server import SERVER_VARIABLE
from tests.commands import write
from tests.surface.pins import ROOT, hold, manual, pinned


def flag(option):
    words = ["/".join([*option.opts, *option.secondary_opts])]
    if not option.is_flag:
        words.append("VALUE..." if option.multiple else "VALUE")
        if isinstance(option.default, int | float | str):
            words.append(f"(default {option.default})")
    return " ".join(words) + " (required)" * option.required


def usage(name, command):
    arguments = [one for one in command.params if isinstance(one, TyperArgument)]
    yield " ".join([name, *(one.metavar if one.required else f"[{one.metavar}]" for one in arguments)])
    yield from (f"{name} {flag(one)}" for one in command.params if one not in arguments)
    for word, inner in getattr(command, "commands", {}).items():
        yield from usage(f"{name} {word}", inner)


def test_the_arguments_and_flags_are_the_pinned_ones():
    hold("commands.txt", usage("doubloon", get_command(app)))


def choices(*words):
    """What a command offers in place of the word `zzz`."""
    refusal = str(CliRunner().invoke(app, words).exception)
    found = re.search(r"'zzz'\..* (?:The choices are: (.*)|There are none)\.", refusal)
    assert found, refusal
    return found[1].split(", ") if found[1] else []


def file_keys(folder):
    league = {
        "": "zzz = 1",
        " sandbox": 'sandbox = "zzz"\nbots = {a = "random", b = "random"}',
        " [limits]": "limits.zzz = 1",
        " [[stages]]": "[[stages]]\nzzz = 1",
        " [bots] NAME": "bots.a.zzz = 1",
    }
    for place, lines in league.items():
        write(folder / "league.toml", f'game = "skull"\n{lines}')
        yield f"league file{place}", choices("league", "league.toml", "--dry-run")
    for game in GAMES:
        write(folder / "league.toml", f'game = "{game}"\nrules.zzz = 1')
        yield f"league file [rules] of {game}", choices("league", "league.toml", "--dry-run")

    write(folder / "bot" / "bot.toml", "zzz = 1")
    yield "bot.toml", choices("pack", "bot")

    CliRunner().invoke(app, ["contest", "init", "cup", "--game", "skull"])
    contest = {
        "": "zzz = 1",
        " sandbox": 'sandbox = "zzz"\nhouse.a = "random"',
        " registration": 'registration = "zzz"\nhouse.a = "random"\ndeadline = 2030-01-01T00:00:00Z',
        " [ladder]": "ladder.zzz = 1",
        " [finals]": "finals.zzz = 1",
        " [[finals.stages]]": "[[finals.stages]]\nzzz = 1",
        " [limits]": "limits.zzz = 1",
        " [house] NAME": "house.a.zzz = 1",
    }
    for place, lines in contest.items():
        write(folder / "cup" / "contest.toml", f'game = "skull"\n{lines}')
        yield f"contest.toml{place}", choices("contest", "entrants", "cup")

    CliRunner().invoke(app, ["cluster", "init", "cluster", "--listen", "127.0.0.1:8786"])
    write(folder / "cluster" / "cluster.toml", "zzz = 1")
    yield "cluster.toml", choices("cluster", "scheduler", "cluster")


def other_words():
    yield "GAME", choices("new", "zzz", "new")
    yield "new --language", choices("new", "skull", "new", "--language", "zzz")
    for game in GAMES:
        yield f"samples of {game}", sample_bots(game)
        for name, file in sample_bots(game).items():
            yield f"parameters of {game} {name}", re.findall(r'params\.get\("(\w+)"', file.read_text())
    sources = [file for folder in ("sdk", "server", "tournaments") for file in (ROOT / folder).rglob("*.py")]
    text = "".join(file.read_text(encoding="utf-8") for file in sources)
    # The fork server's variable only passes between Doubloon's own processes, and no bot sees it.
    yield "environment", set(re.findall(r'"(DOUBLOON_[A-Z_]+)"', text)) - {SERVER_VARIABLE}


def test_the_keys_of_files_and_other_words_are_the_pinned_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = [*file_keys(tmp_path), *other_words()]
    hold("words.txt", (f"{place}: {' '.join(sorted(set(words)))}" for place, words in places if words))


def test_the_manual_has_every_key_and_variable():
    words = {word for line in pinned("words.txt") for word in line.partition(": ")[2].split()}
    assert words - set(re.findall(r"[\w-]+", " ".join(manual().values()))) == set()
