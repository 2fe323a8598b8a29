"""Opening, playing and watching a standing referee's tables, and fetching their records."""

import math

import grpc
import pytest

from doubloon.v1 import referee_pb2 as pb, tables_pb2
from doubloon_rules.skull_king import Game
from doubloon_server.standing import hosted_table
from tests.server.standing.clients import play_out, refused, standing

PRIVATE = {"hand_dealt", "cards_drawn", "card_discarded", "undealt_seen", "lost_card_seen"}


@pytest.fixture(scope="module")
def organizer():
    with standing() as organizer:
        yield organizer


def kind(event):
    game = event.WhichOneof("event")
    return game if game == "forfeited" else getattr(event, game).WhichOneof("event")


def events_in(updates):
    return [event for message in updates for event in message.events]


def hands(record):
    return [list(event.skull_king.hand_dealt.cards) for event in record.events if kind(event) == "hand_dealt"]


@pytest.mark.parametrize("game", ["skull-king", "skull"])
def test_spectators_early_or_late_see_all_but_the_private_events(organizer, game):
    opened = organizer.open(game, seats=3, seed=1)
    spectator = organizer.with_token(opened.spectator_token)
    live = spectator.watch(opened.table.id)
    assert next(live).table.state == tables_pb2.TABLE_STATE_WAITING
    record = organizer.play(opened)
    updates = list(live)
    assert {kind(event) for event in record.events} & PRIVATE
    assert events_in(updates) == [event for event in record.events if kind(event) not in PRIVATE]
    assert events_in(spectator.watch(opened.table.id)) == events_in(updates)
    assert updates[-1].table == record.table
    assert record.table.state == tables_pb2.TABLE_STATE_FINISHED
    assert not any(seat.HasField("fault") for seat in record.seats)


def test_a_spectator_gets_updates_during_the_game(organizer):
    opened = organizer.open()
    seats = [organizer.connect_seat(token) for token in opened.seat_tokens]
    updates = next(message for message in organizer.watch(opened.table.id) if message.events)
    assert [kind(event) for event in updates.events] == ["round_started"]
    assert updates.table.state == tables_pb2.TABLE_STATE_PLAYING
    assert updates.table in organizer.list()
    with refused("FAILED_PRECONDITION", "has not finished"):
        organizer.record(opened.table.id)
    play_out(seats)


def test_the_record_holds_what_each_seat_was_told_and_answered(organizer):
    opened = organizer.open(seats=3)
    seats = [organizer.connect_seat(token) for token in opened.seat_tokens]
    play_out(seats)
    record = organizer.finished_record(opened)
    assert [shuffle.round for shuffle in record.shuffles] == [1]
    assert sorted(record.shuffles[0].order) == list(range(70))
    for number, seat in enumerate(seats):
        *asked, end = seat.requests
        assert {request.skull_king.seat for request in asked} == {number}
        recorded = [move.answer for move in record.moves if move.seat == number]
        assert [(answer.sequence, answer.skull_king) for answer in recorded] == [
            (request.sequence, seat.answer(request).skull_king) for request in asked
        ]
        assert hands(record)[number] == asked[0].skull_king.hand
        assert (record.seats[number].seed, record.seats[number].decisions) == (asked[0].seed, 3)
        assert (end.result.scores, end.result.places) == (record.table.scores, record.table.places)


def test_a_seed_fixes_the_cards_and_without_one_they_are_fresh(organizer):
    nobody_connects = {"rounds": [10], "clocks": {"startup_time": 0.001}}
    opened = [organizer.open(seed=seed, **nobody_connects) for seed in (0, None, None)]
    seeded, fresh, other = map(organizer.finished_record, opened)
    game = Game(seats=2, seed=0, rules={"rounds": [10]})
    assert hands(seeded)[0] == [card._code for card in game.view(0).hand]
    assert hands(fresh) != hands(other)
    assert (seeded.table.seeded, fresh.table.seeded) == (True, False)


def test_unset_rules_and_clocks_are_the_defaults(organizer):
    table = organizer.open("Skull King", seats=4, clocks={"time_bank": 0}).table
    assert (table.setup.game, table.setup.skull_king.rounds) == ("skull-king", list(range(1, 11)))
    assert table.clocks == tables_pb2.Clocks(move_time=0.1, time_bank=0, startup_time=30)


def test_only_the_seat_that_never_connects_forfeits_though_the_next_waited_longer_than_any_clock(organizer):
    clocks = {"startup_time": 2, "move_time": 1.5, "time_bank": 0}
    opened = organizer.open(clocks=clocks)
    organizer.connect_seat(opened.seat_tokens[1]).play()
    record = organizer.finished_record(opened)
    assert [seat.fault.kind for seat in record.seats] == [pb.FAULT_KIND_STARTUP, pb.FAULT_KIND_UNSPECIFIED]
    assert "did not connect" in record.seats[0].fault_message
    assert record.table.places == [2, 1]
    assert all(move.by_stand_in == (move.seat == 0) for move in record.moves)
    assert "did not connect" not in str(list(organizer.watch(opened.table.id)))


def test_a_silent_bot_runs_out_of_time(organizer):
    opened = organizer.open(clocks={"move_time": 0.001, "time_bank": 0, "startup_time": 60}, rounds=[1])
    silent = organizer.connect_seat(opened.seat_tokens[0])
    organizer.connect_seat(opened.seat_tokens[1]).play()
    with pytest.raises(grpc.RpcError):
        list(silent.stream)
    assert organizer.finished_record(opened).seats[0].fault.kind == pb.FAULT_KIND_TIMEOUT


def test_a_bot_that_connects_again_takes_its_seat_back(organizer):
    opened = organizer.open()
    first = organizer.connect_seat(opened.seat_tokens[0])
    assert next(first.stream).HasField("welcome")
    record = organizer.play(opened)
    assert not any(seat.HasField("fault") for seat in record.seats)
    # It may have been sent a batch, and gRPC gives the status only once that has been read.
    with pytest.raises(grpc.RpcError) as ended:
        list(first.stream)
    assert ended.value.code().name in ("ABORTED", "CANCELLED")


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ({"game": "skul"}, "Did you mean 'skull'?"),
        ({"game": ""}, "The choices are: skull-king, skull"),
        ({"seats": 9}, "2 to 8 seats"),
        ({"game": "skull", "seats": 3, "skull_king": {"kraken": True}}, "Use setup.skull."),
        ({"skull_king": {"scoring": 7}}, "SKULL_KING_SCORING_RASCAL"),
        ({"rounds": [0]}, "round"),
        ({"rounds": [1] * 20_000}, "round"),
        ({"clocks": {"move_time": 0}}, "clocks.move_time must be at least 0.001"),
        ({"clocks": {"time_bank": math.nan}}, "clocks.time_bank"),
        ({"clocks": {"startup_time": math.inf}}, "--idle-time"),
        ({"clocks": {"move_time": 301, "time_bank": 300}}, "at most 600 s"),
    ],
)
def test_a_table_that_cannot_be_played_is_refused_with_advice(organizer, asked, advice):
    with refused("INVALID_ARGUMENT", advice):
        organizer.open(**asked)


def test_an_error_in_the_referee_stops_one_table_and_frees_its_place(monkeypatch, caplog):
    with standing(open_tables=1) as organizer:
        with monkeypatch.context() as broken, refused("INTERNAL"):
            broken.setattr(hosted_table, "run_sitting", None)
            organizer.open()
        assert "Table 1 was stopped by an error in the referee" in caplog.text
        organizer.play(organizer.open())
        states = [table.state for table in organizer.list()]
        assert states == [tables_pb2.TABLE_STATE_STOPPED, tables_pb2.TABLE_STATE_FINISHED]
