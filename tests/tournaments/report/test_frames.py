"""Compares the viewer's frames with the game that they were built from."""

import json
import re
from random import Random

import pytest

from doubloon_rules.playback import Playback
from doubloon_rules.registry import Setup
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from tests.tournaments.report.stores import EVERY_VARIANT, PRIVATE, play

SETUPS = [
    Setup.read("skull-king", 2, {"pirate_abilities": True, "kraken": True}),
    Setup.read("skull-king", 4, {}),
    Setup.read("skull-king", 5, EVERY_VARIANT),
    Setup.read("skull-king", 8, EVERY_VARIANT),
    Setup.read("skull", 2, {}),
    Setup.read("skull", 8, {}),
]
every_setup = pytest.mark.parametrize("setup", SETUPS, ids=lambda setup: f"{setup.game}-{setup.seats}")


def record_and_frames(setup, seed=1, fault=None):
    record = play(setup, bytes([seed]) * 32, Random(seed), fault)
    return record, json.loads(json.dumps(PRESENTATIONS[setup.game].frame_builder(record).build_frames()))


def moments(data):
    table, own = {}, {}
    for frame in data["frames"]:
        table = table | frame["table"]
        own = own | {int(seat): own.get(int(seat), {}) | new for seat, new in frame["own"].items()}
        yield frame, table, own


def lines(data):
    return [line for frame in data["frames"] for line in frame["lines"]]


@every_setup
def test_before_each_move_the_frames_show_what_each_seat_sees(setup):
    record, data = record_and_frames(setup)
    after = {frame["move"]: (table, own) for frame, table, own in moments(data)}
    playback = Playback(record)
    for step in playback:
        table, own = after[step.number - 1]
        assert table["turn"] == step.seat
        for seat in range(setup.seats):
            view = playback.table.game.view(seat)
            assert own[seat]["hand"] == [str(card) for card in view.hand]
            assert (table["round"], table["scores"]) == (view.round, list(view.scores))
        if setup.game == "skull":
            assert (table["stacked"], table["owned"]) == (list(view.stack_sizes), list(view.cards_owned))
        else:
            assert table["bids"] == list(view.bids)
            assert table["taken"][: setup.seats] == list(view.tricks_taken)
            assert table["verdict"] or table["trick"] == [[seat, str(card)] for seat, card in view.trick]
    table, _ = after[len(record.moves)]
    assert table["scores"] == [result.score for result in record.results]
    assert table["places"] == [result.place for result in record.results]


def test_nothing_public_names_a_card_before_it_is_played_or_a_bid_before_all_are_in():
    _, data = record_and_frames(SETUPS[2])
    for frame, table, _ in moments(data):
        public = json.dumps([table, [line for line in frame["lines"] if "only" not in line]])
        named = set(re.findall(r"(green|yellow|purple|black)[- ](\d+)", public))
        assert {"-".join(card) for card in named} <= {card for _, card in table["trick"]}
    for line in lines(data):
        assert ("only" in line) == bool(re.search("^It is|draws|looks at", line["text"]))


def test_only_its_owner_is_told_what_a_face_down_or_lost_card_is():
    _, data = record_and_frames(SETUPS[-1])
    narration = lines(data)
    secrets = [index for index, line in enumerate(narration) if re.match("It (is|was) a", line["text"])]
    assert any("It was" in narration[index]["text"] for index in secrets)
    for index in secrets:
        assert narration[index - 1]["text"].startswith(f"{{{narration[index]['only']}}}")


def test_every_variant_is_narrated():
    text = " ".join(
        line["text"] for seed in range(4) for line in lines(record_and_frames(SETUPS[2], seed)[1])
    )
    for words in "Rosie,", "Bendt,", "the Rascal,", "Juanita,", "Harry,", "Cannonballs:", "Loot allies":
        assert words in text
    assert "Nobody takes the trick. The Kraken destroys the trick." in text
    assert "Under the White Whale the highest number wins" in text


def test_graybeard_has_a_frame_for_each_of_his_cards():
    _, data = record_and_frames(SETUPS[0])
    his = [frame for frame in data["frames"] if re.match(r"\{2\} (plays|leads)", frame["lines"][0]["text"])]
    assert (data["ghosts"], len(his)) == (["Graybeard"], 55)


@every_setup
def test_a_fault_shows_its_kind_at_its_move_and_never_its_message(setup):
    record, data = record_and_frames(setup, fault=4)
    [seat] = record.faults
    frame, table, _ = next(moment for moment in moments(data) if any(moment[1]["faults"]))
    assert (frame["move"], frame["lines"][0]["fault"], table["faults"][seat]) == (4, "timeout", "timeout")
    assert PRIVATE not in json.dumps(data)
