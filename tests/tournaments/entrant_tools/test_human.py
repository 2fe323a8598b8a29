import os
import re
import signal
import subprocess
import sys
from random import Random

import psutil
import pytest

from doubloon_rules.playback import Playback
from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
from doubloon_tournaments.entrant_tools.human import InvalidChoice, number_choices, parse_choice
from doubloon_tournaments.presentation.narration import Choice
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import game_file
from doubloon_tournaments.store import Store
from tests.commands import TIMEOUT, doubloon, start_doubloon, write_bot
from tests.tournaments.replay.recorded_games import NAMES, SETUPS, random_game

FLAGS = "--seed", 1, "--time-bank", 100, "--out", "results"
ONE_CARD = "--rule", "rounds=1", *FLAGS
CARDS = "green-1", "green-14", "pirate", "tigress:escape", "tigress:pirate", "skull-king"
HAND = number_choices([Choice(name, name) for name in CARDS])


def stored_game_files(folder):
    with Store.open(folder / "results") as store:
        return [game_file(store, game) for game in store.games.ids()]


def read_until(stream, text):
    seen = ""
    while not seen.endswith(text):
        letter = stream.read(1)
        assert letter, seen
        seen += letter
    return seen


@pytest.mark.parametrize(
    ("typed", "card"),
    [
        ("2", "green-14"),
        (" 3) ", "pirate"),
        ("Green 1", "green-1"),
        ("g14", "green-14"),
        ("pirate", "pirate"),
        ("t p", "tigress:pirate"),
        ("king", "skull-king"),
    ],
)
def test_a_choice_is_made_by_number_by_name_or_by_enough_of_it(typed, card):
    assert parse_choice(HAND, typed).move == card


@pytest.mark.parametrize("typed", ["", "0", "-1", "14", "green-4", "green", "?", "2 3", "\u00b2", "9" * 9000])
def test_an_invalid_choice_makes_no_move(typed):
    with pytest.raises(InvalidChoice):
        parse_choice(HAND, typed)


def test_half_a_name_that_fits_two_asks_which():
    with pytest.raises(InvalidChoice, match="could be tigress:escape or tigress:pirate"):
        parse_choice(HAND, "tigress")


def test_a_person_who_types_quit_is_told_how():
    with pytest.raises(InvalidChoice, match="Ctrl-C stops"):
        parse_choice(HAND, "Quit")


def test_the_number_of_a_bid_is_the_bid():
    menu = number_choices([Choice(3, "bid 3", 3), Choice(4, "bid 4", 4), Choice(0, "pass")])
    assert {number: choice.label for number, choice in menu.items()} == {1: "pass", 3: "bid 3", 4: "bid 4"}


@pytest.mark.parametrize(("game", "seats", "rules"), SETUPS)
def test_in_every_position_each_legal_move_can_be_named_and_the_table_fits(game, seats, rules, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    record, random = random_game(game, seats, rules).record, Random(1)
    narrator, playback = (
        PRESENTATIONS[record.setup.game].narrator(record.setup.rules, NAMES[:seats]),
        Playback(record),
    )
    for step in playback:
        view = playback.table.game.view(step.seat)
        menu = number_choices(narrator.choices(view))
        assert sorted(choice.move for choice in menu.values()) == list(view.legal_moves)
        for number, choice in menu.items():
            if amount := re.fullmatch(r"(?:bid|wager|\w+ the bid \w+) (\d+)", choice.label):
                assert number == int(amount[1])
        number, choice = random.choice(list(menu.items()))
        assert parse_choice(menu, choice.label) is parse_choice(menu, str(number)) is choice
        assert (
            max(map(len, wrap_paragraphs([*narrator.describe_position(view), narrator.question(view)]))) <= 80
        )


def test_a_person_plays_one_game_with_no_clock_and_is_asked_again_after_a_typo(tmp_path):
    args = "match", "skull-king", "human", "random", *ONE_CARD
    run = doubloon(*args, cwd=tmp_path, stdin=b"7\n\xff\x1b[2J\nbid 1\r\n\n")
    [game] = stored_game_files(tmp_path)
    assert (game["moves"][0], game["seats"][0]["bot"], game["seats"][0]["fault"]) == ("1", "human", None)
    assert "'7' is not one of your choices" in run.out
    assert "\x1b" not in run.out
    assert f"Hand:  {game['moves'][2].replace('-', ' ')}" in run.out
    assert game["moves"][3] not in run.out.partition("Press Enter")[0]
    assert "doubloon replay results 1" in run.err


def test_with_json_the_table_goes_to_standard_error_and_each_game_names_its_own_seats(tmp_path):
    args = "match", "skull", "me=human", "random", "--games", 2, "--json", *FLAGS
    run = doubloon(*args, cwd=tmp_path, stdin="1\n" * 500)
    assert run.json["games"] == 2
    seated = [tuple(seat["bot"] for seat in game["seats"]) for game in stored_game_files(tmp_path)]
    assert re.findall(r"Seats: 0 (\w+), 1 (\w+)", run.err) == seated
    assert len(set(seated)) == 2


def test_what_a_bot_prints_and_its_fault_message_wait_until_the_game_is_over(tmp_path):
    write_bot(tmp_path / "leaky.py", bid="print('printed hand')\nraise ValueError('raised hand')")
    args = "match", "skull-king", "human", "leaky.py", "--show-output", "--json", *ONE_CARD
    during, _, after = doubloon(*args, cwd=tmp_path, stdin="0\n1\n", status=1).err.partition("\nResult\n")
    assert "leaky forfeits (exception)" in during
    for secret in "printed hand", "raised hand":
        assert secret not in during
        assert secret in after


def test_the_end_of_input_keeps_the_finished_games_and_forfeits_nothing(tmp_path):
    args = "match", "skull-king", "human", "random", "--games", 3, *ONE_CARD
    run = doubloon(*args, cwd=tmp_path, stdin="1\n1\n1\n", status=130)
    assert "The input ended" in run.err
    assert [[seat["fault"] for seat in game["seats"]] for game in stored_game_files(tmp_path)] == [
        [None, None]
    ]


def test_a_remote_bot_can_join_a_person_and_ctrl_c_at_the_prompt_ends_cleanly(tmp_path):
    bot, args = write_bot(tmp_path / "far.py"), ("match", "skull-king", "human", "remote", *ONE_CARD)
    with start_doubloon(*args, cwd=tmp_path, stdin=subprocess.PIPE) as match:
        start_info = dict(re.findall(r"(DOUBLOON_\w+)=(\S+)", read_until(match.stderr, "my_bot.py")))
        with subprocess.Popen([sys.executable, bot], env=start_info, stderr=subprocess.DEVNULL):
            read_until(match.stdout, "Your choice: ")
            match.send_signal(signal.SIGINT)
            assert match.wait(TIMEOUT) == 130
        errors = match.stderr.read()
    assert "Stopped." in errors
    assert "Traceback" not in errors


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can send a signal by a thread's id.")
def test_ctrl_c_at_the_prompt_is_noticed_if_another_thread_gets_the_signal(tmp_path):
    args = ("match", "skull-king", "human", "random", *ONE_CARD)
    with start_doubloon(*args, cwd=tmp_path, stdin=subprocess.PIPE) as match:
        read_until(match.stdout, "Your choice: ")
        os.kill(psutil.Process(match.pid).threads()[1].id, signal.SIGINT)
        assert match.wait(TIMEOUT) == 130


def test_two_people_cannot_share_the_screen(tmp_path):
    run = doubloon("match", "skull", "random", "human", "--seats", 3, cwd=tmp_path, status=2)
    assert "name `human` first" in run.err
