from dataclasses import replace

import numpy
import pytest

from doubloon import skull_king
from doubloon.internal.events import Forfeited
from doubloon.internal.faults import FaultKind
from doubloon.skull import CardPlaced, RoundStarted
from doubloon_rules import IllegalMove
from doubloon_rules.game import first_deal
from doubloon_rules.playback import InvalidRecord, Playback
from doubloon_rules.record import Fault
from doubloon_rules.registry import GAMES, Setup
from doubloon_rules.table import Table
from tests.rules.skull.scripted import moves, play, scripted_table
from tests.rules.tables import played_at_random, usual_setup

SHORT = Setup.read("skull-king", 3, {"rounds": [1, 2]})


def events_for(table, seat):
    return list(map(table.setup.ruleset.wire.read_event, table.request(seat).events))


def test_a_request_holds_the_events_since_the_seats_last_move():
    table = scripted_table("F")
    assert events_for(table, 1) == events_for(table, 1) == [RoundStarted(1, 0), CardPlaced(0)]
    assert events_for(play(table, "F F F"), 1) == [CardPlaced(1), CardPlaced(2), CardPlaced(0)]
    assert not table.request(1, with_events=False).events


def test_a_forfeited_seat_is_sent_every_event_from_its_forfeit_on():
    table = scripted_table("F")
    table.forfeit(FaultKind.ILLEGAL, "No.")
    play(table, "F F F F")
    assert events_for(table, 1) == [Forfeited(1, "illegal", 2), *map(CardPlaced, [1, 2, 0, 1])]


def test_requests_are_numbered_and_only_a_seats_first_holds_its_seed():
    table = Table(SHORT, first_deal(1))
    assert (table.request(0).sequence, table.request(0).seed) == (1, first_deal(1).seat_seed(0))
    for _ in range(3):
        table.apply_move(0)
    assert table.request(0).sequence == 4
    assert not table.request(0).HasField("seed")


def test_a_seat_is_told_its_own_private_events_and_no_others():
    table = Table(SHORT, first_deal(1))
    assert events_for(table, 1)[1:] == [skull_king.HandDealt(1, table.game.view(1).hand)]


def test_a_record_keeps_the_rules_version_the_faults_and_a_tally_for_every_round():
    record = played_at_random(SHORT, seed=1, forfeits=[2]).record()
    assert (record.setup.rules_version, record.faults) == (
        1,
        {1: Fault(FaultKind.TIMEOUT, 2, "Too slow.", fatal=True)},
    )
    assert [line[0] for line in record.results[0].tally] == [1, 2]


def test_a_spectator_is_told_no_private_event():
    (event,) = Table(SHORT, first_deal(1)).public_events(0)
    assert SHORT.ruleset.wire.read_event(event) == skull_king.RoundStarted(1, 1, 0)


def test_a_record_has_results_only_once_the_game_is_over():
    assert scripted_table("F F").record().results == ()


@pytest.mark.parametrize("game", GAMES)
def test_no_move_is_taken_after_the_end(game):
    with pytest.raises(IllegalMove, match="The game is over"):
        played_at_random(usual_setup(game), seed=1).apply_move(0)


@pytest.mark.parametrize("game", GAMES)
def test_there_is_no_view_from_a_seat_that_does_not_exist(game):
    simulated = GAMES[game].game()
    for seat in -1, simulated.seats:
        with pytest.raises(ValueError, match=f"from 0 to {simulated.seats - 1}"):
            simulated.view(seat)


def test_an_equal_value_of_another_type_is_replaced_by_the_listed_move():
    game = GAMES["skull-king"].game(seats=3)
    for _ in range(3):
        game.apply(numpy.int64(1))
    assert [type(bid) for bid in game.view(0).bids] == [int] * 3


def test_the_bytes_that_stored_games_are_written_in_stay_as_they_are():
    codes = GAMES["skull"].move_code, GAMES["skull-king"].move_code
    assert list(map(codes[0], moves("F S -F -S pass @0 @7 1 32"))) == [1, 2, 5, 6, 8, 16, 23, 65, 96]
    assert list(map(codes[1], [skull_king.Card("yellow-1"), -1, 0, True, 20])) == [15, 127, 128, 129, 148]
    assert {ruleset.version for ruleset in GAMES.values()} == {1}


def test_playback_marks_the_forfeit_and_the_stand_ins_moves():
    record = played_at_random(SHORT, seed=1, forfeits=[2]).record()
    steps = list(Playback(record))
    assert [(step.number, step.fault) for step in steps if step.fault] == [(2, record.faults[1])]
    assert [step.by_stand_in for step in steps] == [step.seat == 1 for step in steps]
    later = list(Playback(played_at_random(SHORT, seed=1, forfeits=[5]).record()))
    assert [step.by_stand_in for step in later] == [step.seat == 1 and step.number >= 5 for step in later]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda record: {"moves": b"\x80\xff"}, "move 2 is not legal"),
        (lambda record: {"moves": record.moves + b"\x80"}, "move 16 is not legal"),
        (lambda record: {"shuffles": {1: record.shuffles[1]}}, "round 2 has no shuffle of 70 cards"),
        (lambda record: {"shuffles": {1: bytes(70)}}, "round 1 has no shuffle"),
        (lambda record: {"seeds": record.seeds[:2]}, "seat 2 has no seed"),
    ],
)
def test_a_damaged_record_is_refused_with_the_cause(damage, cause):
    record = played_at_random(SHORT, seed=1).record()
    with pytest.raises(InvalidRecord, match=cause):
        list(Playback(replace(record, **damage(record))))


def test_tables_share_the_messages_that_are_kept_for_spectators():
    [one], [other] = (Table(SHORT, first_deal(seed)).public_events(0) for seed in (1, 2))
    assert one is other
