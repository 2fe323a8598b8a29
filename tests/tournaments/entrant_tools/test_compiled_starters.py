import json
import random
import re
import runpy
import shutil
import subprocess
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from doubloon.skull import Card, Phase, Place
from doubloon.skull_king._cards import CARDS
from doubloon_bots.starters import starter_files
from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_rules.playback import Playback
from doubloon_rules.registry import GAMES, Setup
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.sitting_spec import BotSpec, ScheduledGame, Sitting
from doubloon_tournaments.entrant_tools.check import default_setups
from doubloon_tournaments.entrant_tools.starter import write_starter
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.source import Source, in_place_program
from tests.commands import TIMEOUT, doubloon
from tests.tournaments.launch.bots import GENEROUS_CLOCKS, faults, prepare_bot, printed, write_folder

PROTOCOL_PAGE = (Path(__file__).parents[3] / "docs/reference/line-protocol.md").read_text(encoding="utf-8")
COMPILERS = {"cpp": "g++", "rust": "rustc", "java": "javac"}
LANGUAGES = {
    language: pytest.param(language, marks=pytest.mark.skipif(not shutil.which(name), reason=f"needs {name}"))
    for language, name in COMPILERS.items()
}
# A parameter that is not the default shows that the client passes parameters on.
PARAMS = {"strong": 12, "daring": 2}


def shell(command, cwd, stdin=""):
    done = subprocess.run(
        command, shell=True, cwd=cwd, input=stdin, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def play_against_first_legal_move(program, setup, games, tmp_path):
    """Plays the program in seat 0, against the protocol page's Perl bot, and returns the sitting's report."""
    code = {
        name: re.search(rf"# {name}\n(.*?)```", PROTOCOL_PAGE, re.S)[1] for name in ("bot.toml", "bot.pl")
    }
    other = in_place_program(write_folder(tmp_path / "other", code), {}, tmp_path)
    bots = tuple(BotSpec("bot", one) for one in [program, *[other] * (setup.seats - 1)])
    seating = tuple(range(setup.seats))
    scheduled = tuple(ScheduledGame(number, bytes([number]) * 32, seating) for number in range(1, games + 1))
    sitting = Sitting(setup, GENEROUS_CLOCKS, bots, scheduled, seconds=None, first_wave=games)
    with (
        tempfile.TemporaryDirectory(dir=system.short_temp_folder()) as folder,
        private_endpoint(Path(folder), setup.seats) as endpoint,
    ):
        return run_sitting(sitting, endpoint, RunObserver(), StopToken())


def decisions_of_seat_0(report):
    for game in report.games:
        playback = Playback(game.record)
        yield from ((playback.table.game.view(0), step.move) for step in playback if step.seat == 0)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
@pytest.mark.parametrize("language", LANGUAGES.values())
@pytest.mark.parametrize("game", GAMES)
def test_a_starter_builds_in_the_sandbox_and_decides_as_the_python_one_does(game, language, tmp_path):
    write_starter(game, tmp_path / "bot", language)
    program = prepare_bot(Source(tmp_path / "bot", "bot"), tmp_path / "store", choose_sandbox("required"))
    python_bot = runpy.run_path(str(starter_files(game, "python")["bot.py"]))["MyBot"]()
    python_bot.params = PARAMS
    phases, first_cards = set(), set()
    for setup in default_setups(game):
        # Only seat 0 is checked, so a large table costs more and shows no more. Every phase must still come.
        games = 16 // setup.seats
        report = play_against_first_legal_move(replace(program, params=PARAMS), setup, games, tmp_path)
        assert (faults(report), printed(report)) == ([], "")
        for view, move in decisions_of_seat_0(report):
            phases.add(view.phase)
            if game == "skull" and view.phase in (Phase.PREPARE, Phase.FLIP, Phase.DISCARD):
                first_cards.add(move)
            else:
                assert move == python_bot._decide(view)
    if game == "skull":
        assert {Place(Card.FLOWER), Place(Card.SKULL)} <= first_cards
    # The Skull starter does not bid over its own skull, so it is seldom asked to discard.
    unasked = {phase.value for phase in type(view.phase)} - {phase.value for phase in phases}
    assert unasked <= ({"over", "discard"} if game == "skull" else {"over"})


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES.values())
@pytest.mark.parametrize("game", GAMES)
def test_a_starter_passes_its_own_tests(game, language, tmp_path):
    write_starter(game, tmp_path, language)
    command = re.search(r"Run the tests \| `(.*)`", (tmp_path / "README.md").read_text())[1]
    assert re.search("All tests passed|2 passed", shell(command, tmp_path))


@pytest.mark.parametrize("language", COMPILERS)
@pytest.mark.parametrize(("game", "title"), [("skull-king", "Skull King"), ("skull", "Skull")])
def test_a_client_reads_every_keyword_of_the_view(game, title, language):
    # A misspelt keyword would read as an empty list, and the starter's own play would not show it.
    table = re.search(rf"## {title}\n.*?\| View \| Holds \|\n(.*?)\n\n", PROTOCOL_PAGE, re.S)[1]
    keywords = re.findall(r"(?m)^\| `(\w+)", table)
    code = "".join(file.read_text() for file in starter_files(game, language).values())
    assert len(keywords) > 10
    assert [keyword for keyword in keywords if f'("{keyword}"' not in code] == []


# Each edit makes the bot ask for events and log them, and fail at the first event of its process.
EDITS = {
    "cpp": (
        "bot.cpp",
        "public:",
        """public:
        static constexpr bool wants_events = true;
        void observe(const Event& event) override {
            static bool failed = false;
            if (!std::exchange(failed, true)) throw std::runtime_error("on purpose\\nand more");
            std::cerr << event.kind << ":" << event.values.size() << "\\n";
        }
        void game_over(const Result& result) override {
            std::cerr << "places:" << result.places.size() << "\\n";
        }
        """,
    ),
    "rust": (
        "bot.rs",
        "impl Bot for MyBot {",
        """static FAILED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
        impl Bot for MyBot {
            const WANTS_EVENTS: bool = true;
            fn observe(&mut self, event: &protocol::Event) {
                assert!(FAILED.swap(true, std::sync::atomic::Ordering::SeqCst), "on purpose\\nand more");
                eprintln!("{}:{}", event.kind, event.values.len());
            }
            fn game_over(&mut self, outcome: &protocol::Outcome) {
                eprintln!("places:{}", outcome.places.len());
            }
        """,
    ),
    "java": (
        "MyBot.java",
        "Protocol.Options.DEFAULT);\n    }",
        """new Protocol.Options(true, 1000)); }
        static int seen;
        void observe(Event event) {
            if (seen++ == 0) throw new IllegalStateException("on purpose\\nand more");
            System.err.println(event.kind() + ":" + event.values().size());
        }
        void gameOver(Result result) { System.err.println("places:" + result.places().size()); }
        """,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES.values())
def test_an_edited_starter_sees_events_and_an_error_costs_it_one_game(language, tmp_path):
    write_starter("skull-king", tmp_path / "bot", language)
    name, old, new = EDITS[language]
    file = tmp_path / "bot" / name
    file.write_text(file.read_text().replace(old, new))
    # Optimizing is most of a build's time, and the test in the sandbox covers it.
    manifest = file.with_name("bot.toml")
    manifest.write_text(re.sub(r'"-O2?", ', "", manifest.read_text()))
    program = in_place_program(Source(tmp_path / "bot", "bot"), {}, tmp_path / "scratch")
    setup = Setup.read("skull-king", 4, {"rounds": [1, 2]})
    report = play_against_first_legal_move(program, setup, 3, tmp_path)
    [(seat, fault)] = faults(report)
    assert (seat, fault.kind, "on purpose" in fault.message) == (0, "exception", True)
    assert "card_played:2\n" in printed(report)
    assert printed(report).count("places:4\n") == 3


def rule_questions():
    rng, names = random.Random(1), [card.name for card in CARDS.values()]
    played = [name for name in names if name != "tigress"]
    held = [name for name in names if not name.startswith("tigress:")]
    # Every short trick of the cards that differ in kind, and then random tricks of the whole deck.
    kinds = ["green-2", "green-14", "yellow-14", "black-1", "black-14", *played[56:]]
    for size in 1, 2, 3:
        yield from ({"cards": list(cards)} for cards in product(kinds, repeat=size))
    for _ in range(2000):
        yield {"cards": rng.sample(played, rng.randint(3, 8))}
        yield {"trick": rng.sample(kinds, rng.randint(0, 3)), "hand": rng.choices(held, k=rng.randint(1, 10))}
    sheets = product(("classic", "rascal", "cannonball"), (3, 10), range(4), range(4), (0, 30), (0, 20))
    for sheet in sheets:
        yield dict(zip(("scoring", "cards_dealt", "bid", "tricks", "bonus", "wager"), sheet, strict=True))


def as_words(value):
    if isinstance(value, list):
        return " ".join(map(as_words, value))
    return "-1" if value is None else str(value)


@pytest.mark.slow
@pytest.mark.parametrize("language", [LANGUAGES["cpp"], LANGUAGES["rust"]])
def test_a_clients_rules_agree_with_the_judge(language, tmp_path):
    write_starter("skull-king", tmp_path, language)
    shutil.copytree(Path(__file__).with_name("judges"), tmp_path, dirs_exist_ok=True)
    build = {"cpp": "g++ -std=c++17 judge.cpp", "rust": "rustc --edition 2021 judge.rs"}[language]
    shell(f"{build} -o judge", tmp_path)
    questions = list(rule_questions())
    lines = [";".join(f"{key} {as_words(value)}" for key, value in one.items()) for one in questions]
    answers = shell("./judge", tmp_path, "\n".join(lines)).splitlines()
    judged = doubloon("judge", "skull-king", cwd=tmp_path, stdin="\n".join(map(json.dumps, questions)))
    for question, answer, expected in zip(questions, answers, judged.json_lines, strict=True):
        assert answer.strip() == as_words(list(expected.values())), question
