import json
import re
from dataclasses import replace

import pytest

from doubloon.skull_king import Card
from doubloon_common.errors import BadInput
from doubloon_rules.playback import Playback
from doubloon_rules.record import Record
from doubloon_rules.registry import Setup
from doubloon_rules.skull_king.deck import deck
from doubloon_tournaments.replay.transcript import find_seat, seat_as_json
from tests.tournaments.replay.recorded_games import (
    EVERYTHING,
    NAMES,
    SECRET,
    SETUPS,
    random_game,
    transcript_text,
)


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def one_round(hands, moves, **rules):
    """Returns one round of Skull King with these hands, played with these moves."""
    hands = [hand.split() for hand in hands]
    seats = len(hands)
    setup = Setup.read("skull-king", seats, {"rounds": [len(hands[0])], **rules})
    left = dict(enumerate(deck(setup.rules)))
    order = []
    for name in (name for hand in hands for name in hand):
        order.append(next(place for place, card in left.items() if card is Card(name)))
        del left[order[-1]]
    table = Playback(Record(setup, {1: bytes([*order, *left])}, (0,) * seats, b"", {}, ())).table
    for move in moves:
        table.apply_move(Card(move) if isinstance(move, str) else move)
    return replace(random_game("skull-king", seats, {"rounds": [1]}), record=table.record())


def single_spaced(text):
    return " ".join(text.split())


def test_a_trick_says_who_took_it_and_why_and_the_sheet_how_each_seat_scored():
    game = one_round(["pirate", "skull-king", "mermaid"], [1, 0, 1, "pirate", "skull-king", "mermaid"])
    text = single_spaced(transcript_text(game))
    assert "4 Trick 1 ann pirate 5 bob skull-king 6 cy mermaid" in text
    assert "cy takes it, with 40 bonus. A Mermaid captures the Skull King." in text
    assert re.search(r"ann 1 0 -10 -10 .* bob 0 0 10 \+10 .* cy 1 1 60 \+20 .* \+40 in bonuses", text)
    assert text.endswith("1 cy 60 2 bob 10 3 ann -10")


def test_a_destroyed_trick_has_no_taker():
    game = one_round(["green-2", "kraken", "green-9"], [0, 0, 0, "green-2", "kraken", "green-9"], kraken=True)
    assert "Nobody takes it. The Kraken destroys the trick." in single_spaced(transcript_text(game))


def test_a_seat_is_told_the_same_whatever_the_others_held_and_never_played():
    def with_discards(*undealt):
        hands = ["green-1 green-2", "pirate:bendt green-3", "green-4 green-5"]
        game = one_round(hands, [], pirate_abilities=True)
        order = game.record.shuffles[1]
        shuffles = {1: order[:6] + bytes(undealt) + bytes(n for n in order[6:] if n not in undealt)}
        table = Playback(replace(game.record, shuffles=shuffles)).table
        drawn = [deck(game.record.setup.rules)[place].name for place in undealt]
        for move in [0, 0, 0, "green-1", "pirate:bendt", "green-4", *drawn, "green-3", "green-5", "green-2"]:
            table.apply_move(Card(move) if isinstance(move, str) else move)
        return replace(game, record=table.record())

    one, other = with_discards(20, 21), with_discards(30, 31)
    assert transcript_text(one, 0) == transcript_text(other, 0)
    assert seat_as_json(one, 0) == seat_as_json(other, 0)
    assert "Bendt: bob draws yellow 7 8." in transcript_text(one, 1)
    assert "Bendt: bob draws purple 3 4." in transcript_text(other)


def test_a_seat_sees_its_own_hand_only_and_bids_only_once_all_are_in():
    game = random_game("skull-king", 4, {"rounds": [3]})
    assert re.findall(r"^ {6}(\w+) +[a-z]+[ ,]", transcript_text(game).partition(" bids ")[0], re.M)[:4] == [
        *NAMES[:4]
    ]
    before_its_bid = transcript_text(game, 2).partition("cy bids")[0].partition("leads")[2]
    assert re.findall("ann|bob|cy|dee", before_its_bid) == ["cy"]


def test_in_skull_a_seat_learns_only_its_own_placed_and_lost_cards():
    game = random_game("skull", 3, {})
    secrets = r"(\w+) places a (?:flower|skull)|as only (\w+) knows"
    assert {"".join(found) for found in re.findall(secrets, transcript_text(game))} == {"ann", "bob", "cy"}
    assert {"".join(found) for found in re.findall(secrets, transcript_text(game, 1))} == {"bob"}
    assert "places a card" not in transcript_text(game)


@pytest.mark.parametrize(("game", "seats", "rules"), SETUPS)
def test_every_variant_is_told_within_eighty_columns_with_every_move_numbered(game, seats, rules):
    recorded = random_game(game, seats, rules, names=[f"{name} of the very long name" for name in NAMES])
    whole = transcript_text(recorded)
    numbers = [int(number) for number in re.findall(r"^(?=[ \d]{3}\d  ) *(\d+)", whole, re.M)]
    assert numbers == list(range(1, len(recorded.record.moves) + 1))
    assert max(map(len, (whole + "\n" + transcript_text(recorded, seats - 1)).splitlines())) <= 80


def test_every_event_of_skull_king_is_described_and_the_amounts_add_up():
    texts = []
    for seed in range(6):
        game = random_game("skull-king", 4, EVERYTHING, seed)
        texts.append(transcript_text(game))
        amounts = re.findall(r"  ([+-]\d+)  (?:for|in|of) ", texts[-1])
        assert sum(map(int, amounts)) == sum(result.score for result in game.record.results)
    for sign in "Loot:", "Rosie:", "Bendt:", "The Rascal:", "Juanita:", "Harry:", "Cannonballs:", "Whale":
        assert any(sign in text for text in texts), sign


def test_a_fault_is_told_where_it_happened_and_its_message_only_to_its_own_seat():
    game = random_game("skull-king", 3, {"rounds": [2, 2]}, fault_at=5)
    for seat in None, 1:
        assert f"5 bob forfeits (exception). A stand-in plays on at random. | {SECRET}" in single_spaced(
            transcript_text(game, seat)
        )
    rival = transcript_text(game, 0)
    assert rival.count("bob forfeits (exception)") == 1
    assert SECRET not in rival + json.dumps(seat_as_json(game, 0))
    assert [request.get("answer", "end") for request in seat_as_json(game, 1)["requests"]][1:] == [
        None,
        "end",
    ]


def test_a_seat_is_found_by_number_or_by_name_in_any_case():
    game = random_game("skull", 3, {}, names=("Ann", "7", "0"))
    assert [find_seat(game, text) for text in ("2", "ANN", "7", "0")] == [2, 0, 1, 0]
    with pytest.raises(BadInput, match=r"no seat 3\. Seats: 0 Ann"):
        find_seat(game, "3")
    with pytest.raises(BadInput, match="Did you mean 'Ann'"):
        find_seat(game, "Anne")
