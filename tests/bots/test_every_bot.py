import ast
import runpy
import subprocess
import sys
from importlib import import_module

import pytest

from doubloon_bots import sample_bots
from doubloon_rules import play_game
from doubloon_rules.registry import GAMES
from tests.rules.tables import with_all_variants

BOTS = [(game, name) for game in GAMES for name in sample_bots(game)]
RULES_WITH_LARGE_HANDS = {"skull-king": {"rounds": [1, 6, 10]}}
# With this much work, a search tries each of its moves once.
LITTLE_WORK = {"work": 1, "games": 1}


def module_name(game, name):
    file = sample_bots(game)[name]
    return f"doubloon_bots.{file.parent.name}.{file.stem}"


def bot_class(game, name):
    return getattr(import_module(module_name(game, name)), f"{name.title()}Bot")


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_the_bots_that_check_compare_and_contests_need(game):
    assert {"random", "heuristic"} <= set(sample_bots(game))


def test_both_games_have_the_three_standard_bots_and_skull_king_has_more_styles():
    assert set(sample_bots("skull")) == {"random", "heuristic", "search"}
    assert set(sample_bots("skull-king")) == {
        "random",
        "heuristic",
        "search",
        "cautious",
        "counter",
        "greedy",
        "expert",
    }


@pytest.mark.parametrize(
    ("game", "name", "seats"),
    [(game, name, seats) for game, name in BOTS for seats in GAMES[game].seat_counts],
)
def test_a_bot_makes_only_legal_moves_at_any_table(game, name, seats):
    rules = with_all_variants(game, seats, **RULES_WITH_LARGE_HANDS.get(game, {})).rules
    copies = 1 if name in ("search", "expert") else seats - 1
    bots = [bot_class(game, name)] * copies + [bot_class(game, "random")] * (seats - copies)
    assert 1 in play_game(bots, seed=seats, rules=rules, params=[LITTLE_WORK] * seats).places


@pytest.mark.parametrize(
    ("game", "name"), [("skull-king", "search"), ("skull-king", "expert"), ("skull", "search")]
)
def test_a_seed_repeats_a_search(game, name):
    rules = {"rounds": [3, 4, 5]} if game == "skull-king" else None

    def events_seen():
        events = []

        class RecordingBot(bot_class(game, name)):
            def observe(self, event):
                events.append(event)

        play_game(
            [RecordingBot, bot_class(game, "heuristic")], seed=1, rules=rules, params=[{"work": 100}, {}]
        )
        return events

    assert events_seen() == events_seen()


def test_no_two_skull_king_styles_play_alike():
    styles = [bot_class("skull-king", name) for name in ("heuristic", "cautious", "counter", "greedy")]
    assert len({play_game([style] * 4, seed=1).scores for style in styles}) == len(styles)


@pytest.mark.parametrize(("game", "name"), BOTS)
def test_run_as_a_program_a_bot_asks_for_a_referee_of_its_game(game, name, monkeypatch):
    monkeypatch.delenv("DOUBLOON_REFEREE", raising=False)
    with pytest.raises(SystemExit, match=f"doubloon match {game} remote"):
        runpy.run_path(str(sample_bots(game)[name]), run_name="__main__")


@pytest.mark.parametrize(("game", "name"), BOTS)
def test_a_copy_of_a_bot_needs_only_public_imports(game, name):
    allowed = {"doubloon", "doubloon_rules", *sys.stdlib_module_names, *["numpy"] * (name == "expert")}
    for node in ast.walk(ast.parse(sample_bots(game)[name].read_text())):
        if isinstance(node, ast.ImportFrom) and node.module != module_name(game, "heuristic"):
            assert node.module.split(".")[0] in allowed
            if node.module.startswith("doubloon"):
                assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)


def test_no_bot_but_expert_loads_numpy():
    imports = ", ".join(module_name(game, name) for game, name in BOTS if name != "expert")
    program = f"import sys, {imports}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
