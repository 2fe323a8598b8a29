"""A process that breaks the protocol gets a fault that names what it did."""

from dataclasses import replace

import pytest

from tests.server.sittings import STRICT, module, play_sitting


@pytest.mark.parametrize(
    ("violation", "kind", "fragment"),
    [
        ("empty answer", "illegal", "asked to bid"),
        ("empty reply", "protocol", "It sent no answer"),
        ("other game", "protocol", "It answered game_id 99"),
        ("flood", "protocol", "only old answers"),
        ("garbage", "protocol", "not a BotMessage"),
        ("huge", "protocol", "2097152 bytes. The limit is 1048576"),
        ("giant", "protocol", "far over 1048576 bytes"),
        ("hang up", "protocol", "It closed its stream"),
        ("slow exit", "crash", "exited with code 7"),
        ("old", "startup", "version 0 of the protocol, and this referee version 1"),
    ],
)
def test_a_breach_of_the_protocol_is_a_named_fault(violation, kind, fragment):
    [fault] = play_sitting(module("protocol_breaker", violation=violation)).faults.values()
    assert fault.kind == kind
    assert fragment in fault.message


def test_an_answer_that_is_sent_again_is_dropped():
    assert not play_sitting(module("protocol_breaker", violation="twice")).fault_events


@pytest.mark.parametrize("violation", ["never read", "hide thinking time"])
def test_a_bot_that_never_reads_or_reports_no_thinking_still_loses_on_time(violation):
    outcome = play_sitting(
        module("protocol_breaker", violation=violation), clocks=replace(STRICT, move_time=0.08)
    )
    assert outcome.kinds == {1: "timeout"}
    assert outcome.faults[1].move <= 2
