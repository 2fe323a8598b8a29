"""The JSON fields and CSV columns of every command, from real runs."""

import json
from collections import defaultdict

import pytest

from doubloon_tournaments import Results
from tests.commands import doubloon, start_doubloon, write, write_bot
from tests.surface.pins import hold
from tests.tournaments.contest.contests import CONTEST_TOML, change_settings, serving
from tests.tournaments.leagues import write_league

# Their keys are data: bots, kinds of fault, rounds.
KEYED_BY_DATA = ("faults", "forfeits", "head_to_head", "params", "shuffles")
CHEAT = "print('ahoy')\nreturn 2 if view.round == 1 else 99"
SHORT = "--seats 2 --rule rounds=2,2 --time-bank 120 --startup-time 120 --seed 1 --jobs 1"
QUESTIONS = """
    {"cards": ["green-14", "pirate"]}
    {"trick": [], "hand": ["pirate"]}
    {"cards_dealt": 1, "bid": 1, "tricks": 1}
    {}
"""


def fields(value, path="", found=None):
    """The keys of each object in a JSON value, by the path to it."""
    found = defaultdict(set) if found is None else found
    if isinstance(value, list):
        for item in value:
            fields(item, path and f"{path}[]", found)
    elif isinstance(value, dict):
        for key, item in value.items():
            if path.endswith(KEYED_BY_DATA):
                fields(item, f"{path}.*", found)
            else:
                found[path].add(key)
                fields(item, f"{path}.{key}", found)
    return found


def lines(outputs):
    for command, output in outputs.items():
        if isinstance(output, str):
            yield f"{command}: {output.removeprefix(chr(0xFEFF)).splitlines()[0]}"
        else:
            for path, keys in fields(output).items():
                yield f"{command} {path or '.'}: {' '.join(sorted(keys))}"


class Desk:
    def __init__(self, folder):
        self.folder = folder
        write_bot(folder / "cheat.py", bid=CHEAT)
        write_bot(folder / "fair.py")

    def json(self, words, **how):
        """Every JSON value that the command prints."""
        text, values = doubloon(*words.split(), "--json", cwd=self.folder, **how).out, []
        while text := text.lstrip():
            value, end = json.JSONDecoder().raw_decode(text)
            values.append(value)
            text = text[end:]
        return values

    def csv(self, words, **how):
        return doubloon(*words.split(), "--csv", cwd=self.folder, **how).out


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """With a finished league in `r`, which has faults, logs and an amendment."""
    desk = Desk(tmp_path_factory.mktemp("league"))
    bots = {"cheat": '"cheat.py"', "heuristic": '"heuristic"', "random": '"random"'}
    write_league(desk.folder, bots, seats=3, games_per_bot=6)
    desk.played = desk.json("league league.toml --out r --seed 1 --jobs 1")
    desk.amended = desk.json("amend r --disqualify cheat --reason cheating")
    desk.read = {
        "standings": desk.json("standings r"),
        "games": desk.json("games r"),
        "logs": desk.json("logs r cheat"),
        "replay": desk.json("replay r 1"),
    }
    return desk


def assert_is_a_table(output, desk):
    expected = fields(desk.read["standings"])
    del expected[".amendments[]"]
    assert fields(output) == expected


def test_a_leagues_commands_print_the_pinned_fields(desk):
    games = desk.csv("games r")
    write(desk.folder / "games.csv", games)
    outputs = {
        **desk.read,
        "standings --csv": desk.csv("standings r"),
        "games --csv": games,
        "league --dry-run": desk.json("league league.toml --dry-run"),
        "league --commit": desk.json("league league.toml --commit --out later"),
        "replay --seat": desk.json("replay r 1 --seat cheat"),
        "replay --bot": desk.json("replay r 1 --seat heuristic --bot cheat.py", status=1),
        "verify": desk.json("verify r"),
        "dataset": desk.json("dataset r --out r.npz"),
        "report": desk.json("report r --replays 1"),
        "rate": desk.json("rate games.csv"),
        "rate --csv": desk.csv("rate games.csv"),
    }
    hold("league-outputs.txt", lines(outputs))
    assert_is_a_table(desk.played, desk)
    assert desk.amended == desk.read["standings"]


def test_python_reads_what_the_commands_print(desk):
    results = Results(desk.folder / "r")
    assert desk.read == {
        "standings": [results.standings()],
        "games": list(results.games()),
        "logs": list(results.logs("cheat")),
        "replay": [results.replay(1)],
    }
    index = results.report(out=str(desk.folder / "site"), replays=1)
    assert index == desk.folder / "site" / "index.html"
    assert "heuristic" in index.read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_other_commands_print_the_pinned_fields(desk):
    def referee():
        words = "referee", "--listen", "127.0.0.1:0", "--json"
        with start_doubloon(*words, cwd=desk.folder) as process:
            first_line = process.stdout.readline()
            process.terminate()
        return json.loads(first_line)

    def contest():
        cup = desk.folder / "cup"
        yield "contest init", desk.json("contest init cup --game skull-king")
        write(cup / "contest.toml", CONTEST_TOML.replace("[finals]", "[finals]\n    hold = true"))
        change_settings(cup, games_per_hour=0)
        yield "contest invite", desk.json("contest invite cup bob")
        yield "contest admin", desk.json("contest admin cup grace")
        yield "contest disqualify", desk.json("contest disqualify cup bob --reason cheating")
        yield "contest reinstate", desk.json("contest reinstate cup bob --reason mistaken")
        desk.json("contest invite cup ada")
        [ada] = desk.json("contest token cup ada")
        yield "contest token", ada
        # `serving` reads the field `url` of `contest serve`.
        with serving(cup) as server:
            yield "submit", desk.json(f"submit {server.url} fair.py --token={ada['token']}")
        yield "contest entrants", desk.json("contest entrants cup")
        change_settings(cup, deadline="2001-01-01T00:00:00Z")
        assert fields(desk.json("contest finals cup --jobs 1"))[""] == fields(desk.read["standings"])[""]
        yield "contest reveal", desk.json("contest reveal cup")
        yield "contest backup", desk.json("contest backup cup cup.tar.gz")
        yield "contest export", desk.json("contest export cup veterans")

    write_bot(desk.folder / "twins" / "ann.py")
    write_bot(desk.folder / "twins" / "bob.py")
    outputs = {
        "new": desk.json("new skull starter"),
        "pack": desk.json("pack starter"),
        "audit": desk.json("audit twins", status=1),
        "check": desk.json(f"check skull-king cheat.py --no-sandbox {SHORT}", status=1),
        "check --csv": desk.csv(f"check skull-king fair.py --no-sandbox {SHORT}"),
        "compare": desk.json(f"compare skull-king heuristic random --max-games 4 {SHORT}"),
        "compare --by score": desk.json(f"compare skull-king greedy random --by score --max-games 2 {SHORT}"),
        "tune": desk.json(f"tune skull-king heuristic --range daring=0:1 --games 40 {SHORT}"),
        "judge": desk.json("judge skull-king", stdin=QUESTIONS, status=1),
        "doctor": desk.json("doctor"),
        "referee": referee(),
        "cluster init": desk.json("cluster init cluster --listen 127.0.0.1:8786"),
        **dict(contest()),
    }
    hold("other-outputs.txt", lines(outputs))
    assert_is_a_table(desk.json(f"match skull-king heuristic random --games 2 {SHORT}"), desk)
