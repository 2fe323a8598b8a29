"""With hundreds of games in one stream, a fault costs the game that caused it and no other."""

import re
from random import Random

import pytest

from doubloon_rules.deals import Deal
from tests.server.sittings import STRICT, module, play_sitting, scheduled_game, seat_in

GAMES = 200
FORFEITS = {
    17: ("segfault", "crash"),
    40: ("hang", "timeout"),
    63: ("exit process", "crash"),
    90: ("raise", "exception"),
    91: ("none", "illegal"),
    92: ("exit", "exception"),
    93: ("input", "exception"),
    94: ("cancel", "exception"),
    150: ("die catching up", "crash"),
    160: ("slow", "timeout"),
}
AFTER_GAME_OVER = {120: "die in game_over", 130: "raise in game_over"}
RENEGING = range(100, 112)


def faulty_bot(plan, **params):
    def first_draw(game):
        return repr(Random(Deal(scheduled_game(game).key).seat_seed(seat_in(game))).random())

    return module("faulty_bot", plan={first_draw(game): fault for game, fault in plan.items()}, **params)


@pytest.fixture(scope="module")
def faultless():
    outcome = play_sitting(faulty_bot({}), GAMES)
    assert not outcome.fault_events
    return outcome


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    plan = (
        {game: fault for game, (fault, _) in FORFEITS.items()}
        | AFTER_GAME_OVER
        | dict.fromkeys(RENEGING, "renege")
    )
    return play_sitting(
        faulty_bot(plan, once=str(tmp_path_factory.mktemp("blame") / "once")), GAMES, clocks=STRICT
    )


def test_each_fault_lands_on_its_own_game_and_the_others_go_as_if_nothing_had_happened(faulty, faultless):
    kinds = {game: kind for game, kind in faulty.kinds.items() if game not in RENEGING}
    assert kinds == {game: kind for game, (_, kind) in FORFEITS.items()}
    for game in set(faultless.moves) - set(faulty.faults):
        assert faulty.records[game] == faultless.records[game]

    # Only a crash or a hang needs a new process.
    assert {game for game, fault in faulty.faults.items() if fault.fatal} == {17, 40, 63, 150}

    # The bot gets the result of every game that it did not forfeit, whatever happened in between.
    for game in set(faultless.moves) - set(faulty.faults) - set(AFTER_GAME_OVER):
        assert "game over\n" in faulty.log(game)


def test_a_fault_in_game_over_is_reported_and_changes_no_result(faulty):
    late = {event.game_id: event.fault for event in faulty.fault_events if event.after_game_over}
    assert {game: fault.kind for game, fault in late.items()} == {120: "crash", 130: "exception"}
    assert "no room for my notes" in late[130].message
    assert "in game_over: It exited with code 8" in faulty.log(120)
    assert not faulty.faults.keys() & AFTER_GAME_OVER


def test_each_message_says_what_was_asked_and_what_came_back(faulty):
    for game, fragments in {
        17: ["Round 2, asked to play", "killed by SIGSEGV", 'faulty_bot.py", line', "in play", "Command: "],
        40: ["It had not answered after", "of processor time", "Its stack", "in play"],
        63: ["exited with code 7"],
        90: ['return {}["missing"]', "KeyError: 'missing'"],
        91: ["play() returned None", "`return` missing"],
        92: ["SystemExit", "must not exit"],
        93: ["has no keyboard", "`remote`"],
        94: ["CancelledError"],
        150: ["catching up", "exited with code 9"],
        160: ["It took 2.", "2 s for the move and 0 ms in its bank", "it was waiting for something"],
    }.items():
        message = faulty.faults[game].message
        assert all(fragment in message for fragment in fragments), message
        assert not re.search(r"grpc|_client\.py|_dispatcher\.py|threading\.py|Extension modules", message)


def test_the_log_has_the_stacks_without_the_frames_of_grpc(faulty):
    assert "Its stack" in faulty.log()
    assert "grpc" not in faulty.log()


def test_a_failure_to_follow_suit_names_the_card_the_rule_and_the_legal_cards(faulty):
    reneged = [game for game in RENEGING if game in faulty.faults]
    assert reneged
    for game in reneged:
        fault = faulty.faults[game]
        # If another game's crash took the reply with it, the bot was asked again and printed the same.
        [cards] = set(re.findall(r"^[a-z]+-\d+(?: [a-z0-9-]+)+$", faulty.log(game), re.M))
        assert fault.kind == "illegal"
        assert "follow" in fault.message
        assert all(card in fault.message for card in cards.split())


def test_a_bot_that_crashes_in_one_game_of_five_loses_those_however_the_games_are_split(faultless):
    bot = faulty_bot(dict.fromkeys((3, 8), "exit process"))
    together, singly = play_sitting(bot, 10), play_sitting(bot, 10, wave=1)
    assert together.kinds == singly.kinds == {3: "crash", 8: "crash"}
    assert together.moves == singly.moves
    assert [together.faults[game].move for game in (3, 8)] == [singly.faults[game].move for game in (3, 8)]
    assert all(together.moves[game] == faultless.moves[game] for game in (1, 2, 4, 5, 6, 7, 9, 10))
