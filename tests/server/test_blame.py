"""With hundreds of games in one stream, a fault costs the game that caused it and no other."""

import re
from random import Random

import pytest

from doubloon_rules.deals import Deal
from tests.server.sittings import STRICT, fixture, hold, module, seat_in

GAMES = 200
COSTLY = {
    17: ("segfault", "crash"),
    40: ("hang", "timeout"),
    63: ("vanish", "crash"),
    90: ("raise", "exception"),
    91: ("none", "illegal"),
    92: ("exit", "exception"),
    93: ("input", "exception"),
    94: ("cancel", "exception"),
    150: ("die catching up", "crash"),
    160: ("dawdle", "timeout"),
}
AFTERWARDS = {120: "die in game_over", 130: "raise in game_over"}
RENEGING = range(100, 112)


def mischief(plan, **params):
    def first_draw(game):
        return repr(Random(Deal(fixture(game).key).seat_seed(seat_in(game))).random())

    return module("mischief", plan={first_draw(game): what for game, what in plan.items()}, **params)


@pytest.fixture(scope="module")
def honest():
    held = hold(mischief({}), GAMES)
    assert not held.notices
    return held


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    plan = {game: what for game, (what, _) in COSTLY.items()} | AFTERWARDS | dict.fromkeys(RENEGING, "renege")
    return hold(mischief(plan, once=str(tmp_path_factory.mktemp("blame") / "once")), GAMES, clocks=STRICT)


def test_each_fault_lands_on_its_own_game_and_the_others_go_as_if_nothing_had_happened(faulty, honest):
    kinds = {game: kind for game, kind in faulty.kinds.items() if game not in RENEGING}
    assert kinds == {game: kind for game, (_, kind) in COSTLY.items()}
    for game in set(honest.moves) - set(faulty.faults):
        assert faulty.records[game] == honest.records[game]

    # Only a death or a hang needs a new process.
    assert {game for game, fault in faulty.faults.items() if fault.fatal} == {17, 40, 63, 150}

    # Every game that it did not forfeit is brought to its end once, whatever happened in between.
    for game in set(honest.moves) - set(faulty.faults) - set(AFTERWARDS):
        assert "game over\n" in faulty.log(game)


def test_a_fault_in_game_over_is_reported_and_changes_no_result(faulty):
    late = {notice.game_id: notice.fault for notice in faulty.notices if notice.after_the_end}
    assert {game: fault.kind for game, fault in late.items()} == {120: "crash", 130: "exception"}
    assert "no room for my notes" in late[130].message
    assert "in game_over: It exited with code 8" in faulty.log(120)
    assert not faulty.faults.keys() & AFTERWARDS


def test_each_message_says_what_was_asked_and_what_came_back(faulty):
    for game, words in {
        17: ["Round 2, asked to play", "killed by SIGSEGV", 'mischief.py", line', "in play", "Command: "],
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
        assert all(word in message for word in words), message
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


def test_a_bot_that_crashes_in_one_game_of_five_loses_those_however_the_games_are_split(honest):
    bot = mischief(dict.fromkeys((3, 8), "vanish"))
    together, singly = hold(bot, 10), hold(bot, 10, wave=1)
    assert together.kinds == singly.kinds == {3: "crash", 8: "crash"}
    assert together.moves == singly.moves
    assert [together.faults[game].move for game in (3, 8)] == [singly.faults[game].move for game in (3, 8)]
    assert all(together.moves[game] == honest.moves[game] for game in (1, 2, 4, 5, 6, 7, 9, 10))
