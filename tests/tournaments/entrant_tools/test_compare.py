import os
import random
from types import SimpleNamespace

import pytest

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.entrant_tools.compare import Comparison
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.schedule import compare_schedule
from tests.commands import doubloon, start_doubloon, write_bot

QUICK = ["--seats", 2, "--rule", "rounds=4", "--rule", "scoring=rascal", "--move-time", "30s", "--seed", 1]


def comparison(old="old.py", min_gain=20, max_games=10_000):
    entries = [Entry("new", "new.py"), Entry("old", old), Entry("rival", "heuristic")]
    return Comparison(Setup.read("skull", 3, {}), Limits(), entries, min_gain=min_gain, max_games=max_games)


def games_won_by(winners, faulty=None):
    """Returns fake games of Skull, given the index of the bot that won each."""
    schedule = compare_schedule(3, len(winners))
    games = []
    for index, winner in enumerate(winners):
        seating = schedule.seating(index)
        results = [
            SimpleNamespace(score=0, place=1 + (bot != winner), contested=bot == winner) for bot in seating
        ]
        faults = [seat for seat, bot in enumerate(seating) if bot == faulty]
        games.append(
            SimpleNamespace(game_id=index + 1, record=SimpleNamespace(results=results, faults=faults))
        )
    return games


def comparison_after(winners, **faults):
    compared = comparison()
    compared.add_games(games_won_by(winners, **faults))
    return compared


def test_the_figures_do_not_depend_on_the_order_in_which_games_come():
    rng = random.Random(1)
    winners = rng.choices([0, 1, 2], [5, 3, 2], k=1000)
    in_order, shuffled, games = comparison_after(winners), comparison(), games_won_by(winners)
    rng.shuffle(games)
    for start in range(0, len(games), 37):
        shuffled.add_games(games[start : start + 37])
    assert shuffled.as_json() == in_order.as_json()
    assert in_order.as_json()["verdict"] == "better"
    assert in_order.games < 1000


@pytest.mark.parametrize(
    ("winners", "verdict", "phrases"),
    [
        ([0, 0, 0, 1] * 200, "better", ("new is better than old:", "Elo ahead", "between +")),
        ([1, 1, 1, 0] * 200, "no_gain", ("new is worse than old:", "Elo behind", "between -")),
        ([0, 1] * 200, "no_gain", ("new is no better than old, or by less than 20 Elo:", "new is level")),
        ([0] * 10, "undecided", ("still open", "after 10 games", "its lead is above")),
        ([0, 0], "undecided", ("so few games",)),
        ([2] * 10, "undecided", ("nothing to measure",)),
    ],
)
def test_the_sentence_says_whose_side_the_elo_is_and_how_sure(winners, verdict, phrases):
    compared = comparison_after(winners)
    assert compared.as_json()["verdict"] == verdict
    assert [phrase for phrase in phrases if phrase not in compared.summary()] == []


@pytest.mark.parametrize(
    ("winners", "explained"),
    [([0] * 20, True), ([1] * 20, True), ([0, 1] * 10, False), ([0, 0, 0, 1] * 200, False)],
)
def test_an_interval_to_one_side_of_zero_is_explained_when_there_is_no_verdict(winners, explained):
    assert ("stopped before" in comparison_after(winners).summary()) == explained


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_in_a_terminal_the_verdict_is_broken_between_words(tmp_path):
    master, slave = os.openpty()
    args = "compare", "skull", "heuristic", "random", "--seats", 2, "--max-games", 2
    with start_doubloon(*args, cwd=tmp_path, env={"COLUMNS": "40"}, stdout=slave) as process:
        process.communicate()
    os.close(slave)
    with os.fdopen(master, "rb", buffering=0) as terminal:
        lines = terminal.read(4096).decode().splitlines()
    assert lines[:2] == ["It is still open whether heuristic is", "better than random: after 2 games"]


def test_a_game_that_a_third_bot_won_is_no_draw():
    assert comparison_after([0, 2] * 10).as_json()["elo"] == comparison_after([0, 0] * 10).as_json()["elo"]


def test_forfeits_are_named_beside_the_verdict():
    assert "old forfeited 6 of those games" in comparison_after([0] * 6, faulty=1).summary()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"old": "human"}, "remember the cards"), ({"max_games": 1}, "--max-games"), ({"min_gain": 0}, "gain")],
)
def test_what_cannot_be_compared_is_refused(arguments, message):
    with pytest.raises(BadInput, match=message):
        comparison(**arguments)


@pytest.mark.slow
def test_two_settings_of_one_bot_get_the_same_verdict_with_any_number_of_jobs(tmp_path):
    # Three hands share four tricks, and Rascal scoring pays only a bid that is within one of the truth.
    write_bot(tmp_path / "mine.py", bid="return self.params.get('bid', 1)")
    args = "compare", "skull-king", "shy=mine.py", "bold=mine.py", "--param", "bold.bid=4", *QUICK, "--json"
    one, two = (doubloon(*args, "--jobs", jobs, "--out", jobs, cwd=tmp_path) for jobs in (1, 2))
    assert one.json == two.json
    assert one.json["verdict"] == "better"
    assert 0 < one.json["elo_low"] < one.json["elo"] < one.json["elo_high"]
    assert "same code" not in one.err
    assert one.json["games"] <= doubloon("standings", 1, "--json", cwd=tmp_path).json["games"] <= 1024


def test_the_same_code_on_both_sides_is_a_warning_and_a_fault_is_status_1(tmp_path):
    for version in "new", "old":
        write_bot(tmp_path / version / "bot.py", bid="return None")
    run = doubloon("compare", "skull-king", "new", "old", *QUICK, "--max-games", 3, cwd=tmp_path, status=1)
    assert "new and old are the same code" in run.err
    assert run.out.startswith("It is still open whether new is better than old: after 2 games")
    assert "new forfeited 2 of those games" in run.out
