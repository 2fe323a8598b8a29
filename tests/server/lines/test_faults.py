"""What a bot that speaks the line protocol can do wrong, and that each fault costs one game."""

import re
import sys
import time
from contextlib import closing
from dataclasses import replace

import pytest

from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.launcher import GRPC
from doubloon_server.lines import pipes
from tests.server.lines.bots import faulty, launched_with, needs_perl, one_liner
from tests.server.sittings import GENEROUS, STRICT, play_sitting, seat_in

pytestmark = needs_perl

GAMES = 40
FORFEITS = {
    2: ("segfault", "crash", "killed by SIGSEGV", "Command: perl faulty_bot.pl"),
    3: ("exit", "crash", "exited with code 7", "giving up"),
    5: ("fail", "exception", "out of ideas"),
    6: ("empty", "illegal", "holds no move. The legal moves are: "),
    7: ("nonsense", "illegal", "'purple 99' is not a legal move. The legal moves are: "),
    9: ("debug", "protocol", "printed 'thinking hard', where `move 9:", "to standard error"),
    10: ("bare", "protocol", "Answer `go TAG` with `move TAG MOVE`"),
    11: ("other game", "protocol", "printed 'move 9999:1 ", "copying the tag"),
    12: ("done", "protocol", "printed 'done 12:", "where `move 12:"),
    13: ("garbage", "protocol", "\\x1b[31m\\x00"),
    14: ("huge", "protocol", "over 65536 bytes with no line feed"),
    15: ("blank flood", "protocol", "1000 lines in a row"),
    17: ("die catching up", "crash", "catching up", "exited with code 9"),
}
HARMLESS = {20: "twice", 21: "die at the end"}
RENEGING = range(25, 37)
READY = '$| = 1; print "ready 1 skull-king\\n";'


@pytest.fixture(scope="module")
def faultless():
    outcome = play_sitting(faulty(at_once=GAMES), GAMES)
    assert not outcome.fault_events
    return outcome


@pytest.fixture(scope="module")
def outcome():
    plan = {game: fault for game, (fault, *_) in FORFEITS.items()} | dict.fromkeys(RENEGING, "renege")
    return play_sitting(faulty(plan | HARMLESS, at_once=GAMES, log=1), GAMES)


def assert_others_unaffected(outcome, faultless):
    for game in outcome.records.keys() - outcome.faults.keys():
        assert outcome.records[game] == faultless.records[game]


def test_each_fault_lands_on_its_own_game_and_the_others_are_caught_up(outcome, faultless):
    kinds = {game: kind for game, kind in outcome.kinds.items() if game not in RENEGING}
    assert kinds == {game: kind for game, (_, kind, *_) in FORFEITS.items()}
    assert_others_unaffected(outcome, faultless)
    assert all(outcome.records[game].results[seat_in(game)].place == 2 for game in kinds)
    [late] = [event for event in outcome.fault_events if event.after_game_over]
    assert (late.game_id, late.fault.kind) == (21, "crash")


@pytest.mark.parametrize("game", FORFEITS, ids=[fault for fault, *_ in FORFEITS.values()])
def test_each_slip_has_its_own_message(outcome, game):
    message = outcome.faults[game].message
    assert all(fragment in message for fragment in FORFEITS[game][2:]), message
    assert "\x1b" not in message


def test_a_failure_to_follow_suit_names_the_card_the_rule_and_the_legal_cards(outcome):
    faults = [outcome.faults[game] for game in RENEGING if game in outcome.faults]
    assert faults
    for fault in faults:
        assert fault.kind == "illegal" and "follow" in fault.message
        assert len(set(re.findall(r"[a-z]+-\d+", fault.message))) >= 2, fault.message


def test_standard_error_is_filed_under_its_own_game_and_move(outcome):
    log = [entry for entry in outcome.report.bots[0].log if not entry.text.startswith("[referee]")]
    printed = [(tag, entry) for entry in log for tag in re.findall(r"^at (\d+:\d+)$", entry.text, re.M)]
    assert len(printed) > 5 * GAMES
    assert [(tag, entry) for tag, entry in printed if tag != f"{entry.game}:{entry.move}"] == []


def test_crlf_and_a_byte_order_mark_are_accepted(faultless):
    outcome = play_sitting(faulty(crlf=1), 1)
    assert outcome.records[1] == faultless.records[1]


@pytest.mark.slow
def test_a_late_answer_or_a_hang_is_charged_to_its_own_game_alone(faultless):
    # Together, the three answers that take 0.8 s would be late.
    plan = {1: "slow", 2: "slow", 3: "slow", 5: "hang"}
    outcome = play_sitting(faulty(plan, at_once=8, seconds=0.8), 8, clocks=STRICT)
    assert outcome.kinds == {5: "timeout"}
    assert "of processor time: it was waiting" in outcome.faults[5].message
    assert_others_unaffected(outcome, faultless)
    slowest = {game.game_id: game.thinking[seat_in(game.game_id)].slowest for game in outcome.report.games}
    assert min(slowest[game] for game in (1, 2, 3)) > max(slowest[game] for game in (4, 6, 7, 8))


@pytest.mark.slow
def test_a_late_answer_forfeits_its_game_and_the_process_goes_on():
    outcome = play_sitting(faulty({2: "slow"}, at_once=3, seconds=2.6), 3, clocks=STRICT)
    assert outcome.kinds == {2: "timeout"} and not outcome.faults[2].fatal
    assert "It took 2." in outcome.faults[2].message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "kind", "fragment"),
    [
        (faulty({1: "unflushed"}), "timeout", "only when its input was closed. Flush standard output"),
        (faulty({1: "no newline"}), "timeout", "with no line feed. End each line"),
        (faulty({1: "close"}), "protocol", "closed its standard output"),
        (one_liner(READY + "sleep 600"), "timeout", "It has not read its request"),
        (one_liner(READY + "1 while <STDIN>"), "timeout", "must print an answer to each `go` and `end`"),
    ],
    ids=["unflushed", "no line feed", "closed", "never reads", "never answers"],
)
def test_silence_is_explained(bot, kind, fragment):
    fault = play_sitting(bot, 1, clocks=replace(STRICT, move_time=0.5)).faults[1]
    assert fault.kind == kind and fragment in fault.message, fault.message


@pytest.mark.slow
def test_a_bot_that_answers_without_reading_cannot_block_the_referee():
    # The parameters alone are more than the pipe holds.
    setup = Setup.read("skull-king", 2, {"rounds": [1]})
    bot = launched_with(
        one_liner(READY + 'print "move 1:$_ 0\\n" for 1, 2; sleep 600'),
        params={f"p{number}": "x" * 4000 for number in range(20)},
    )
    fault = play_sitting(bot, 1, setup=setup, clocks=replace(STRICT, move_time=0.5)).faults[1]
    assert fault.kind == "timeout" and "It has not read its request" in fault.message


@pytest.mark.parametrize(
    ("code", "fragments"),
    [
        ('kill "SEGV", $$', ["killed by SIGSEGV", "Command: perl -e"]),
        ("require No::Such", ["exited with code", "Can't locate No/Such.pm"]),
        ("exit", ["exited with code 0", "prints `ready`"]),
        ('print "ready 1 skull-king"', ["with no line feed"]),
        ('print "loading\\n"', ["printed 'loading', where `ready 1 skull-king` was due", "standard error"]),
        ('print "ready\\n"', ["`ready 1 skull-king` was due", "the version"]),
        ('print "ready 2 skull-king\\n"', ["version 2 of the line protocol, and this referee version 1"]),
        ('print "ready 1 skull\\n"', ["The bot plays skull, but this table plays skull-king"]),
        ('print "option event\\n"', ["The options are `option events` and"]),
        ('print "option games_at_once 0\\n"', ["with N from 1"]),
        ('print "option events\\n" while 1', ["none was `ready`"]),
    ],
)
def test_a_bad_start_is_explained(code, fragments):
    fault = play_sitting(one_liner(code), 1).faults[1]
    assert fault.kind == "startup" and all(part in fault.message for part in fragments), fault.message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "fragment"),
    [
        ('print "ready 1 skull-king\\n"; 1 while <STDIN>', "only when its input was closed. Flush"),
        ("1 while <STDIN>", "must print `ready 1 skull-king` before it reads anything"),
        ("sleep 600", "Load less at start"),
    ],
)
def test_a_start_that_never_ends_is_explained(code, fragment):
    fault = play_sitting(one_liner(code), 1, clocks=Clocks(startup_time=0.5)).faults[1]
    assert fault.kind == "startup" and fragment in fault.message, fault.message


def test_a_bot_toml_that_lacks_the_protocol_is_told_so():
    fault = play_sitting(launched_with(faulty(), protocol=GRPC), 1).faults[1]
    assert 'protocol = "lines"' in fault.message


@pytest.mark.slow
def test_start_up_has_its_own_allowance():
    bot = faulty()
    bot = launched_with(bot, command=("perl", "-e", "sleep 3; exec @ARGV", *bot.launcher.command))
    assert not play_sitting(bot, 1, clocks=replace(STRICT, move_time=1)).fault_events


@pytest.mark.slow
def test_200_mb_on_standard_error_change_nothing_and_the_log_keeps_its_head_and_tail(faultless):
    outcome = play_sitting(faulty({1: "noisy"}, log=1), 1)
    assert outcome.records[1] == faultless.records[1]
    log = outcome.log()
    assert log.startswith("at 1:") and "are left out here" in log and "over in" in log[-30:]
    assert len(log) < 2 << 20


@pytest.mark.slow
def test_going_over_the_memory_limit_costs_that_game(faultless):
    outcome = play_sitting(launched_with(faulty({2: "memory"}, at_once=3), memory=64 << 20), 3)
    assert outcome.kinds == {2: "memory"}
    assert "limit of 64" in outcome.faults[2].message and "MyBot" not in outcome.faults[2].message
    assert_others_unaffected(outcome, faultless)


@pytest.mark.slow
def test_an_answer_that_was_waiting_while_the_referee_stalled_is_accepted(monkeypatch):
    real_wait, stalls = pipes._wait, [1.7]

    def stalling_wait(reading, writing, timeout):
        # Only a wait for an answer has a timeout this short.
        if 0.005 < timeout < 0.02 and stalls:
            time.sleep(stalls.pop())
        return real_wait(reading, writing, timeout)

    monkeypatch.setattr(pipes, "_wait", stalling_wait)
    assert not play_sitting(faulty(), 1, clocks=replace(STRICT, move_time=0.5)).fault_events
    assert not stalls


def test_a_bot_is_given_a_moment_to_finish_and_its_last_output_is_kept():
    assert play_sitting(faulty(farewell=1), 1, clocks=GENEROUS).log(None).endswith("farewell\n")


@pytest.mark.skipif(sys.platform == "win32", reason="On Windows no other process can read the pipe.")
def test_output_that_is_gone_by_the_time_it_is_read_does_not_block_the_referee(monkeypatch):
    monkeypatch.setattr(pipes, "_wait", lambda reading, writing, timeout: list(reading))
    with closing(pipes.Pipes(pytest.fail)) as empty:
        empty.exchange(0)
        assert empty.received == b"" and not empty.output_ended
